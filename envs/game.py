"""What evaluation, training, play and users' own searches know of a game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self, TypedDict

import numpy as np

from ..core.arrays import Array
from ..core.checks import InputError, brief, whole_number
from ..core.rng import new_rngs
from .common import MAX_ENVS, IllegalMoveError, place_name

STEPPED = -1  # what a game's `_step` returns if it refused nothing


class Description(TypedDict):
    """A game as our files and results name it."""

    game: str
    rules: dict[str, Any]


@dataclass(frozen=True)
class Game(ABC):
    """A game's rules, as pure functions of a batch of states. A subclass's fields are its rule options.

    States are one array with a row for each game, so a copy is a clone and any selection of rows is a batch. What a row
    holds is private. No method changes its arguments, and each raises ValueError for an array that is not states.
    """

    name: ClassVar[str]
    env_id: ClassVar[str]
    seats: ClassVar[tuple[str, ...]]  # what people call the players, in the order of play
    place_noun: ClassVar[str]  # what a move names
    state_dtype: ClassVar[np.dtype[Any]]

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
        """The rule options, as `make_game` and the envs take them."""
        return asdict(self)

    @property
    def standard(self) -> Self:
        """The same rules with whole games and the default encoding. Agents are loaded and evaluated for it."""
        return self

    def encodings(self) -> list[Self]:
        """The standard game in each encoding that it has, the default first."""
        return [self]

    def describe(self) -> Description:
        """The game's name and rule options, as JSON."""
        return {"game": self.name, "rules": self.rules}

    def initial(self, count: int = 1, seed: int | None = None) -> Array:
        """Start `count` games, as a vector env does after `reset(seed=seed)`. Returns states [count, state size]."""
        return self._initial(new_rngs(seed, whole_number("count", count, 0, MAX_ENVS)))

    def legal(self, states: Array) -> Array:
        """The action masks of `states`, as booleans [games, actions].

        A finished pencil game has no legal action. A finished solitaire has only the last, "no move", as in the env.
        """
        return self._encode(self.checked(states))[1].view(bool)

    def player(self, states: Array) -> Array:
        """The seat to move in each of `states`, as integers [games]. The first seat is 0."""
        return self._player(self.checked(states))

    def done(self, states: Array) -> Array:
        """Whether each of `states` is a finished game, as booleans [games]."""
        return self._done(self.checked(states))

    def step(self, states: Array, actions: Array | Sequence[int]) -> tuple[Array, Array, Array]:
        """Make one move in each game. A finished game ignores its action, stays as it is and earns nothing.

        Args:
            states: [games, state size].
            actions: integers [games]. An illegal one raises `IllegalMoveError`.

        Returns:
            New states; the env's default reward for whoever moved, [games]; and whether each game is over, [games].
        """
        after, moves = self._shaped(states).copy(), np.asarray(actions)
        count = len(after)
        if moves.shape != (count,) or (count and moves.dtype.kind not in "iu"):
            raise InputError(
                f"actions must be {count} whole numbers, one for each game, not {brief(actions)}"
            )
        rewards, done = np.zeros(count, np.float32), np.empty(count, bool)
        refused = self._step(after, moves.astype(np.int64), rewards, done)
        if refused != STEPPED:
            self.checked(states)
            action = whole_number(
                f"the action for game {refused}", moves[refused], 0, self.actions - 1
            )
            raise IllegalMoveError(f"action {action} is illegal in game {refused}")
        return after, rewards, done

    def observe(self, states: Array) -> Array:
        """What the env shows the player to move in each of `states`, as float32 [games, observation size]."""
        return self._encode(self.checked(states))[0]

    def view(self, states: Array) -> tuple[Array, Array]:
        """The observations and the int8 masks of `states`, as an agent's `act_batch` takes them."""
        return self._encode(self.checked(states))

    def decode(self, observations: Array, seed: int | None = None) -> Array:
        """States that look like `observations` [games, observation size].

        Face-down cards are determinized: drawn uniformly, by `seed`, from the cards not yet seen. Each row has its own
        draw, so repeat an observation to get many. Returns states [games, state size].
        """
        states = self.decode_visible(observations)
        # Row i draws from seed + i, so the seed is hashed, or a search that counts its seeds up would repeat its draws.
        hashed = np.random.default_rng(
            seed if seed is None else whole_number("seed", seed, 0)
        ).integers(2**63)
        self._determinize(states, new_rngs(int(hashed), len(states)))
        return states

    def decode_visible(self, observations: Any) -> Array:
        """As `decode`, but cards stay face down. Such states are for our own networks and searches."""
        try:
            seen = (
                observations["observation"] if isinstance(observations, Mapping) else observations
            )
            seen = np.ascontiguousarray(seen, np.float32)
        except (KeyError, OverflowError, TypeError, ValueError):
            raise InputError(f"{brief(observations)} is not a batch of observations") from None
        if seen.shape[1:] != (self.observation_size,):
            raise InputError(
                f"observations of {self} are [games, {self.observation_size}], not {list(seen.shape)}"
            )
        return self._decode(seen)

    def key(self, states: Array) -> Array:
        """A 64-bit hash of each of `states`, as int64 [games]. Positions that are alike by symmetry share one."""
        return self._key(self.checked(states))

    def standard_actions(self, states: Array) -> Array:
        """The action of `standard` that each action stands for in each of `states`, as integers [games, actions].

        An illegal action stands for an illegal one.
        """
        return np.tile(np.arange(self.actions), (len(self.checked(states)), 1))

    def checked(self, states: Any) -> Array:
        """The states, once they are known to be safe for kernels, which check nothing."""
        states = self._shaped(states)
        if (index := self._first_invalid(states)) >= 0:
            raise InputError(f"row {index} of the states is not a position of {self}")
        return states

    def _shaped(self, states: Any) -> Array:
        if (
            isinstance(states, np.ndarray)
            and states.dtype == self.state_dtype
            and states.shape[1:] == (self.state_size,)
        ):
            return np.ascontiguousarray(states)
        found = (
            f"{states.dtype} {list(states.shape)}"
            if isinstance(states, np.ndarray)
            else brief(states)
        )
        raise InputError(
            f"states of {self} are an array of {self.state_dtype} [games, {self.state_size}], not {found}"
        )

    # The rules, for states that have been checked.

    @abstractmethod
    def _first_invalid(self, states: Array) -> int:
        """The index of the first row that is no position, or -1."""

    @abstractmethod
    def _initial(self, rngs: Array) -> Array: ...

    @abstractmethod
    def _player(self, states: Array) -> Array: ...

    @abstractmethod
    def _done(self, states: Array) -> Array: ...

    @abstractmethod
    def _step(self, states: Array, actions: Array, rewards: Array, done: Array) -> int:
        """Step in place, checking on the way. Returns the first game with a bad state or action, or `STEPPED`."""

    @abstractmethod
    def _encode(self, states: Array) -> tuple[Array, Array]:
        """Observations and int8 masks."""

    @abstractmethod
    def _decode(self, observations: Array) -> Array: ...

    def _determinize(self, states: Array, rngs: Array) -> None:  # noqa: B027 (most games hide nothing)
        """Fill in, in place, whatever the observations left out."""

    @abstractmethod
    def _key(self, states: Array) -> Array: ...

    # The game in people's terms, for records, reports and play. A position is a `Position` or a `Board`, and a move is
    # an action of the standard game.

    @abstractmethod
    def positions(self, moves: Sequence[int], start: Any = None) -> list[Any]:
        """The position at `start`, and after each move. An illegal move raises `IllegalMoveError`."""

    @abstractmethod
    def render(self, position: Any, mode: str | None, highlight: Sequence[int] = ()) -> Any:
        """The position as its player sees it, in one of the envs' render modes, with `highlight`'s places marked."""

    def text(self, position: Any, highlight: Sequence[int] = ()) -> str:
        """The position as its player sees it, with the places in `highlight` marked."""
        return self.render(position, "ansi", highlight)

    def picture(self, position: Any, highlight: Sequence[int] = ()) -> Array:
        """As `text`, but an RGB picture [height, width, 3]."""
        return self.render(position, "rgb_array", highlight)

    @abstractmethod
    def parse_move(self, word: str) -> int:
        """The action that a letter names."""

    @abstractmethod
    def describe_move(self, position: Any, move: int) -> str:
        """Such as "7 in circle k" or "Q♦ from fan c"."""

    def describe_place(self, move: int) -> str:
        """Such as "circle k" or "fan c"."""
        return f"{self.place_noun} {place_name(move)}"
