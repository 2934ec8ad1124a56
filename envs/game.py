"""`Game`, the forward model: a game's rules as pure functions of a batch of states."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Generic, Self, TypedDict, TypeVar

import numpy as np

from ..core.arrays import Actions, Booleans, Floats, Integers, Masks, Observations, Rngs, States
from ..core.checks import InputError, as_array, brief, whole_number
from ..core.rng import new_rngs
from .common import MAX_ENVS, IllegalMoveError
from .display import GameDisplay

STEPPED = -1  # what a game's `_step` returns if it refused nothing

Value = TypeVar("Value")


class Description(TypedDict):
    """A game as our files and results name it."""

    game: str
    rules: dict[str, Any]


class Derived(Generic[Value]):
    """As `property`, but a user's subclass may still set an attribute of the same name."""

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self._method = method
        self.__doc__ = method.__doc__

    def __get__(self, game: object, owner: type | None = None) -> Value:
        if game is None:  # else a subclass's field would take this for its default
            raise AttributeError(f"{self._method.__name__} belongs to a game, not to its class")
        return self._method(game)


@dataclass(frozen=True)
class Game(GameDisplay, ABC):
    """A game's rules, as pure functions of a batch of states. `make_game` makes one.

    A search needs six methods: `initial`, `legal`, `player`, `step`, `done` and `observe`. An
    agent is shown only observations, and `decode` takes it from those back to states.

    States are one NumPy array with a row for each game. So a copy is a clone, and any selection
    or concatenation of rows is a batch. What a row holds is private. No method changes its
    arguments, and each raises `ValueError` for an array that is not states.

    A `Game` holds only its rule options, so threads may share it, and it pickles.

    Example:
        >>> game = make_game("pencil")
        >>> states = game.initial(2)
        >>> while not game.done(states).all():
        ...     first_legal = game.legal(states).argmax(axis=1)
        ...     states, rewards, done = game.step(states, first_legal)

    Attributes:
        name: "pencil" or "solitaire".
        env_id: the id by which Gymnasium makes the game's env.
    """

    name: ClassVar[str]
    env_id: ClassVar[str]
    state_dtype: ClassVar[np.dtype[Any]]

    # Which game this is.

    @property
    @abstractmethod
    def actions(self) -> int:
        """The size of the action space."""

    @property
    @abstractmethod
    def observation_size(self) -> int:
        """The length of an observation."""

    @property
    @abstractmethod
    def state_size(self) -> int:
        """The length of a state."""

    @property
    def rules(self) -> dict[str, Any]:
        """The rule options, as `make_game` and the envs take them: a subclass's fields."""
        return asdict(self)

    @Derived
    def adjacency(self) -> Booleans:
        """Which circles touch, or which ranks may be played on which, as a square array."""
        raise NotImplementedError(f"{self} has no adjacency")

    @property
    def standard(self) -> Self:
        """The same rules with whole games and the default encoding, as agents are evaluated on."""
        return self

    def encodings(self) -> list[Self]:
        """The standard game in each encoding that it has, the default first."""
        return [self]

    def describe(self) -> Description:
        """The game's name and rule options, for storing as JSON."""
        return {"game": self.name, "rules": self.rules}

    # Playing.

    def initial(self, count: int = 1, seed: int | None = None) -> States:
        """Start new games: the same that a vector env has after `reset(seed=seed)`.

        Args:
            count: how many games to start.
            seed: game i is dealt by `seed + i`. None picks a seed at random.

        Returns:
            The states, [count, state size].
        """
        count = whole_number("count", count, 0, MAX_ENVS)
        return self._initial(new_rngs(seed, count))

    def legal(self, states: States) -> Booleans:
        """Find the legal actions.

        A finished pencil game has none. A finished solitaire has only the last action, "no move",
        as in the env.

        Args:
            states: [games, state size].

        Returns:
            The action masks, as booleans [games, actions].
        """
        _, masks = self._encode(self.checked(states))
        return masks.view(bool)

    def player(self, states: States) -> Integers:
        """Find who is to move.

        Args:
            states: [games, state size].

        Returns:
            The seats, [games]. Seat 0 moves first, and is the solitaire's only seat.
        """
        return self._player(self.checked(states))

    def done(self, states: States) -> Booleans:
        """Find the games that are over. A deal with no first move is over from the start.

        Args:
            states: [games, state size].

        Returns:
            Booleans [games].
        """
        return self._done(self.checked(states))

    def step(
        self, states: States, actions: Actions | Sequence[int]
    ) -> tuple[States, Floats, Booleans]:
        """Make one move in each game.

        A finished game ignores its action, stays as it is and earns nothing. So a batch can be
        stepped until its last game ends.

        Args:
            states: [games, state size].
            actions: integers [games].

        Returns:
            states: new states, [games, state size].
            rewards: the env's default reward for whoever moved, float32 [games]. The pencil game
                pays once, to the second player, who always moves last.
            done: whether each game is now over, [games].

        Raises:
            IllegalMoveError: if an action is illegal in a game that is not over.
            ValueError: if such an action is outside the action space.
        """
        next_states = self._shaped(states).copy()
        count = len(next_states)
        moves = as_array("actions", actions)
        are_integers = moves.dtype.kind in "iu" or count == 0  # an empty list makes floats
        if moves.shape != (count,) or not are_integers:
            raise InputError(
                f"actions must be {count} whole numbers, one for each game, not {brief(actions)}"
            )

        rewards = np.zeros(count, np.float32)
        done = np.empty(count, bool)
        refused = self._step(next_states, moves.astype(np.int64), rewards, done)
        if refused == STEPPED:
            return next_states, rewards, done

        # The kernel says only which game it refused. Find the cause: a bad state, an action
        # outside the space, or else an illegal one.
        self.checked(states)
        action = whole_number(f"the action for game {refused}", moves[refused], 0, self.actions - 1)
        raise IllegalMoveError(f"action {action} is illegal in game {refused}")

    # Between states and observations.

    def observe(self, states: States) -> Observations:
        """Show each game as the env shows it to the player to move.

        Args:
            states: [games, state size].

        Returns:
            The observations, float32 [games, observation size].
        """
        observations, _ = self._encode(self.checked(states))
        return observations

    def view(self, states: States) -> tuple[Observations, Masks]:
        """Make the two arguments of an agent's `act_batch`.

        Args:
            states: [games, state size].

        Returns:
            observations: float32 [games, observation size].
            masks: int8 [games, actions], 1 where an action is legal.
        """
        return self._encode(self.checked(states))

    def decode(self, observations: Observations, seed: int | None = None) -> States:
        """Make states that show these observations, for a search to start from.

        Face-down cards are determinized: drawn uniformly from the cards not yet seen. Each row has
        its own draw, so repeat an observation to get many samples of it.

        Args:
            observations: [games, observation size].
            seed: the seed of the draws. None picks one at random.

        Returns:
            The states, [games, state size].

        Raises:
            ValueError: if these are not observations of this game.
        """
        states = self.decode_visible(observations)

        # Row i draws from its seed + i. So the seed is hashed first, or a search that counts its
        # seeds up would repeat its draws.
        if seed is not None:
            seed = whole_number("seed", seed, 0)
        hashed_seed = int(np.random.default_rng(seed).integers(2**63))
        self._determinize(states, new_rngs(hashed_seed, len(states)))
        return states

    def decode_visible(self, observations: object) -> States:
        """As `decode`, but cards stay face down. Such states are for our networks and searches."""
        try:
            if isinstance(observations, Mapping):  # as PettingZoo gives
                batch = np.ascontiguousarray(observations["observation"], np.float32)
            else:
                batch = np.ascontiguousarray(observations, np.float32)
        except (KeyError, OverflowError, TypeError, ValueError):  # it does not convert to floats
            raise InputError(f"{brief(observations)} is not a batch of observations") from None

        if batch.shape[1:] != (self.observation_size,):
            raise InputError(
                f"observations of {self} are [games, {self.observation_size}], "
                f"not {list(batch.shape)}"
            )
        return self._decode(batch)

    # Other questions about states.

    def key(self, states: States) -> Integers:
        """Hash each position, for a transposition table.

        Positions that are alike by symmetry share a key. They have one value, but their actions
        may be numbered differently.

        Args:
            states: [games, state size].

        Returns:
            The hashes, int64 [games].
        """
        return self._key(self.checked(states))

    def random_symmetry(self, states: States, seed: int | None = None) -> tuple[States, Integers]:
        """Give each position one of the game's symmetries, drawn uniformly, to augment a batch.

        The pencil game has the triangle's six. The solitaire has any order of the fans, the
        ranks' mirror image and, with wrap, their rotations.

        Args:
            states: [games, state size].
            seed: the seed of the draws. None picks one at random.

        Returns:
            images: new states, [games, state size], each with the value of its original.
            actions: int64 [games, actions]. Action a of `states[i]` is `actions[i, a]` of
                `images[i]`. Each row is a permutation, so illegal actions stay illegal.
        """
        if seed is not None:
            seed = whole_number("seed", seed, 0)
        return self._random_images(self.checked(states), np.random.default_rng(seed))

    def standard_actions(self, states: States) -> Integers:
        """Translate this encoding's actions into those of the `standard` game.

        Args:
            states: [games, state size].

        Returns:
            The standard action that each action stands for, [games, actions]. An illegal action
            stands for an illegal one.
        """
        count = len(self.checked(states))
        return np.tile(np.arange(self.actions), (count, 1))

    def checked(self, states: object) -> States:
        """Return `states` once they are known to be safe for kernels, which check nothing."""
        batch = self._shaped(states)
        invalid_row = self._first_invalid(batch)
        if invalid_row >= 0:
            raise InputError(f"row {invalid_row} of the states is not a position of {self}")
        return batch

    def _shaped(self, states: object) -> States:
        """Check the dtype and shape of `states`, though not what they hold."""
        if not isinstance(states, np.ndarray):
            found = brief(states)
        elif states.dtype != self.state_dtype or states.shape[1:] != (self.state_size,):
            found = f"{states.dtype} {list(states.shape)}"
        else:
            return np.ascontiguousarray(states)

        wanted = f"{self.state_dtype} [games, {self.state_size}]"
        raise InputError(f"states of {self} are an array of {wanted}, not {found}")

    # What each game provides. The public methods above have checked the arguments.

    @abstractmethod
    def _first_invalid(self, states: States) -> int:
        """The index of the first row that is no position, or -1."""

    @abstractmethod
    def _initial(self, rngs: Rngs) -> States:
        """A new game for each RNG."""

    @abstractmethod
    def _player(self, states: States) -> Integers:
        """The seats to move."""

    @abstractmethod
    def _done(self, states: States) -> Booleans:
        """Which games are over."""

    @abstractmethod
    def _step(self, states: States, actions: Actions, rewards: Floats, done: Booleans) -> int:
        """Step `states` in place, and fill in `rewards`, which start as zeros, and `done`.

        Only shapes have been checked: to save a pass, this checks each game as it goes.

        Returns:
            The index of the first game with a bad state or action, or `STEPPED`.
        """

    @abstractmethod
    def _encode(self, states: States) -> tuple[Observations, Masks]:
        """The observations and the int8 masks."""

    @abstractmethod
    def _decode(self, observations: Observations) -> States:
        """The states that observations show. Raises `InputError` if one shows no position."""

    def _determinize(self, states: States, rngs: Rngs) -> None:
        """Fill in, in place, whatever the observations left out. By default nothing is hidden."""

    def _random_images(self, states: States, rng: np.random.Generator) -> tuple[States, Integers]:
        """Do `random_symmetry`. By default a game's only symmetry is to change nothing."""
        return states.copy(), np.tile(np.arange(self.actions), (len(states), 1))

    @abstractmethod
    def _key(self, states: States) -> Integers:
        """The hashes of the positions."""
