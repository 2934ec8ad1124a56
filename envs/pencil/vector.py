"""A batch of pencil games in which the caller plays one seat, against an opponent."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import (
    Actions,
    Booleans,
    Floats,
    Integers,
    Masks,
    Observations,
    Rngs,
    State,
    States,
)
from ...core.checks import InputError, UserCodeError, as_array, brief, one_of
from ...core.jit import inline, kernel
from ...core.rng import below, pick_bit
from ..common import IllegalMoveError
from ..vector import BatchStep, Group, Info, Seeds
from . import observation, rules
from .position import read_start
from .selfplay import PencilSelfPlayEnv

_RANDOM_SEAT = -1
_SEATS = {"first": 0, "second": 1, 0: 0, 1: 1, "random": _RANDOM_SEAT}
_NO_REPLY = -1


class _Opponent(NamedTuple):
    """The opponent in some of a batch's games."""

    games: Group  # its value is the user's own agent if they gave one, and else the loaded one
    agent: Any  # as `load` made it, or None for random replies
    is_ours: bool  # whether it was made here, and not by the user


class PencilVectorEnv(PencilSelfPlayEnv):
    """A Gymnasium vector env of pencil games, in which a step is a move and the opponent's reply.

    This is what `gymnasium.make_vec("BlackHole/Pencil-v0")` makes. Each game runs as a `PencilEnv`
    does, and every observation and reward is the learner's.

    Args:
        num_envs: how many games.
        opponent: an agent, or whatever `agents.load` takes. None plays at random. All games share
            it, unless it is a list with one for each. An agent with `start_game` remembers its
            game, so it cannot be shared.
        seat: the learner's seat: "first", "second", or "random" for a new draw in each game.
        network: if the opponent is a checkpoint of your own network, its class or a list of them.
        **options: `rows`, `reward`, `on_illegal`, `autoreset_mode` and `render_mode`, as for
            `PencilSelfPlayEnv`.
    """

    _options_of_each = ("opponent",)

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Any = None,
        seat: int | str = "random",
        *,
        network: object = None,
        **options: Any,
    ) -> None:
        super().__init__(num_envs, **options)
        self._network = network
        self.opponent = opponent
        self._seat = _SEATS[one_of("seat", seat, _SEATS)]

    @property
    def opponent(self) -> Any:
        """The agent that replies, or None for random replies. It can be changed between steps."""
        return self._ungrouped([opponent.games for opponent in self._opponents])

    @opponent.setter
    def opponent(self, spec: Any) -> None:
        groups = self._grouped("opponent", spec)
        self._opponents = [_load_opponent(group, self.rows, self._network) for group in groups]
        self._replies_at_random = all(opponent.agent is None for opponent in self._opponents)
        self._seeded(on_purpose=False)  # so that a seeded env stays repeatable

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        """As `BatchedEnv.reset`. Where the opponent is to move first, it does so here."""
        with self._undone_on_error():
            return super().reset(seed=seed, options=options)

    def step(self, actions: Actions) -> BatchStep:
        """As `BatchedEnv.step`, with the opponent's replies. If it raises, no game changes."""
        if self._replies_at_random:  # nothing can fail once the actions are checked
            return super().step(actions)
        with self._undone_on_error():
            return super().step(actions)

    def forfeit(self) -> None:
        """Make the next step end every game as the learner's illegal move does."""
        if self._raises:
            raise IllegalMoveError("illegal move: the player named no empty circle")
        self._states[:, rules.FORFEIT] = 1 + self._seats

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        """Put the games back if the opponent raises, in a reply or in a new game's first move."""
        states = self._states.copy()
        seats = self._seats.copy()
        rngs = self._rngs.copy()
        masks = self._masks.copy()
        try:
            yield
        except BaseException:
            self._states = states
            self._seats = seats
            self._rngs = rngs
            self._masks = masks
            raise

    def _seeded(self, on_purpose: bool) -> None:
        # An agent that the user made may have a seed of its own, which a random one must not undo.
        for games, agent, is_ours in self._opponents:
            may_reseed = on_purpose or is_ours
            if may_reseed and hasattr(agent, "reseed"):
                agent.reseed(int(self._rngs[games.envs[0]]))

    def _read_start(self, options: Mapping[str, Any]) -> State:
        # The last move is the second player's, so a learner who may be first needs two to be left.
        is_always_second = self._seat == 1
        return read_start(options, self.rows, moves_needed=1 if is_always_second else 2)

    def _restart(self, chosen: Booleans, start: State | None = None) -> None:
        super()._restart(chosen, start)
        _take_seats(self._seats, self._rngs, chosen, self._seat)
        for games, agent, _ in self._opponents:
            if hasattr(agent, "start_game") and games.among(chosen).any():
                agent.start_game()
        self._reply(chosen)

    def _advance(self, actions: Actions, live: Booleans) -> tuple[Floats, Booleans, Booleans]:
        illegal = self._play(actions, live)
        self._reply(live)
        rewards, ended = self._score(live)
        return rewards, ended, illegal

    def _results(self) -> Info:
        results = super()._results()
        # A forfeit is stored as 1 + the seat, and the opponent's seat is 1 - the learner's.
        opponents_forfeit = 2 - self._seats
        results["opponent_illegal_move"] = self._states[:, rules.FORFEIT] == opponents_forfeit
        return results

    def _reply(self, chosen: Booleans) -> None:
        """Let the opponents move in those of the chosen games where it is their turn."""
        for games, agent, _ in self._opponents:
            self._reply_with(agent, games.among(chosen))

    def _reply_with(self, agent: Any, chosen: Booleans) -> None:
        circles = np.zeros(self.num_envs, np.int64)
        if agent is None:
            _reply_at_random(
                self._states, self._neighbours, self._seats, chosen, self._rngs, circles
            )
            return

        waiting = np.empty(self.num_envs, bool)
        _find_waiting(self._states, self._seats, chosen, waiting)
        if not waiting.any():
            return

        observations, masks = observation.encode(self._states[waiting])
        circles[waiting] = _ask_opponent(agent, observations, masks)
        illegal = self._play(circles, waiting)
        if self._raises and illegal.any():
            raise IllegalMoveError(
                "illegal move: the opponent chose a circle that is already filled"
            )


def _ask_opponent(agent: Any, observations: Observations, masks: Masks) -> Actions:
    """The opponent's replies, checked to be circles, though not to be empty ones."""
    replies = as_array("the opponent's replies", agent.act_batch(observations, masks))
    games, circles = masks.shape
    are_integers = replies.shape == (games,) and replies.dtype.kind in "iu"
    if not are_integers or replies.min() < 0 or replies.max() >= circles:
        raise InputError(
            f"the opponent must choose circles from 0 to {circles - 1}, "
            f"not {brief(replies.tolist())}"
        )
    return replies


def _load_opponent(games: Group, rows: int, network: object) -> _Opponent:
    """Load the opponent that is the value of a group of games."""
    spec = games.value
    if spec is None:
        return _Opponent(games, agent=None, is_ours=True)

    # Agents are built on envs and not the other way round, so these are found by name, as
    # Gymnasium finds envs.
    load = resolve_name("blackhole_rl.agents:load")
    has_act = resolve_name("blackhole_rl.agents.adapters:has_act")
    try:
        agent = load("pencil", spec, network=network, rows=rows)
    except UserCodeError as error:
        raise UserCodeError(f"opponent: {error}") from error.__cause__
    except InputError as error:
        raise InputError(f"opponent: {error}") from error

    if hasattr(agent, "start_game") and len(games.envs) > 1:
        raise InputError(
            f"opponent {brief(spec)} remembers its game, "
            f"so it cannot play {len(games.envs)} at once"
        )
    if has_act(spec):
        return _Opponent(games, agent, is_ours=False)
    return _Opponent(Group(agent, games.envs), agent, is_ours=True)


@kernel
def _take_seats(seats: Integers, rngs: Rngs, chosen: Booleans, seat: int) -> None:
    """Give the learner `seat` in the chosen games, or draw one for each."""
    for index in range(len(seats)):
        if chosen[index]:
            seats[index] = below(rngs, index, 2) if seat == _RANDOM_SEAT else seat


@inline
def _is_waiting(state: State, learners_seat: int, chosen: bool) -> bool:
    """Whether a game is chosen, and waits for the opponent's move."""
    return chosen and rules.mover(state) != learners_seat and not rules.is_over(state)


@kernel
def _find_waiting(states: States, seats: Integers, chosen: Booleans, waiting: Booleans) -> None:
    for index in range(len(states)):
        waiting[index] = _is_waiting(states[index], seats[index], chosen[index])


@kernel
def _reply_at_random(
    states: States,
    neighbours: Integers,
    seats: Integers,
    chosen: Booleans,
    rngs: Rngs,
    scratch: Integers,
) -> None:
    """Make a random move in each waiting game. `scratch` is working space, [games]."""
    # Three loops, so that the costly middle one compiles to SIMD instructions.
    for index in range(len(states)):
        waiting = _is_waiting(states[index], seats[index], chosen[index])
        scratch[index] = rules.empty_bits(states[index]) if waiting else 0

    for index in range(len(states)):
        empty_bits = scratch[index]
        scratch[index] = pick_bit(rngs, index, empty_bits) if empty_bits else _NO_REPLY

    for index in range(len(states)):
        circle = scratch[index]
        if circle >= 0:
            rules.play(states[index], neighbours, circle)
