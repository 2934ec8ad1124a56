"""A batch of pencil games in which the caller plays one seat, against an opponent."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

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
from ...core.checks import InputError, UserCodeError, brief, one_of
from ...core.jit import inline, kernel
from ...core.rng import below, pick_bit
from ..common import IllegalMoveError
from ..vector import BatchStep, Info, Seeds
from . import observation, rules
from .position import read_start
from .selfplay import PencilSelfPlayEnv

_RANDOM_SEAT = -1
_SEATS = {"first": 0, "second": 1, 0: 0, 1: 1, "random": _RANDOM_SEAT}
_NO_REPLY = -1


class PencilVectorEnv(PencilSelfPlayEnv):
    """A Gymnasium vector env of pencil games, in which a step is a move and the opponent's reply.

    This is what `gymnasium.make_vec("BlackHole/Pencil-v0")` makes. Each game runs as a `PencilEnv`
    does, and every observation and reward is the learner's. All games share the one opponent.

    Args:
        num_envs: how many games.
        opponent: an agent, or whatever `agents.load` takes. None plays at random. An agent with
            `start_game` remembers its game, so it can play only in a batch of one.
        seat: the learner's seat: "first", "second", or "random" for a new draw in each game.
        **options: `rows`, `reward`, `on_illegal`, `autoreset_mode` and `render_mode`, as for
            `PencilSelfPlayEnv`.
    """

    def __init__(
        self, num_envs: int = 1, opponent: Any = None, seat: int | str = "random", **options: Any
    ) -> None:
        super().__init__(num_envs, **options)
        self.opponent = opponent
        self._seat = _SEATS[one_of("seat", seat, _SEATS)]

    @property
    def opponent(self) -> Any:
        """The agent that replies, or None for random replies. It can be changed between steps."""
        return self._opponent

    @opponent.setter
    def opponent(self, spec: Any) -> None:
        is_agent = callable(getattr(spec, "act", None)) and not isinstance(spec, type)
        agent = spec if is_agent or spec is None else _load_opponent(spec, self.rows)
        if hasattr(agent, "start_game") and self.num_envs > 1:
            raise InputError(
                f"opponent {brief(spec)} remembers its game, "
                f"so it cannot play {self.num_envs} at once"
            )
        self._opponent = agent
        self._owns_opponent = not is_agent
        self._seeded(on_purpose=False)  # so that a seeded env stays repeatable

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        """As `BatchedEnv.reset`. Where the opponent is to move first, it does so here."""
        with self._undone_on_error():
            return super().reset(seed=seed, options=options)

    def step(self, actions: Actions) -> BatchStep:
        """As `BatchedEnv.step`, with the opponent's replies. If it raises, no game changes."""
        if self.opponent is None:  # nothing can fail once the actions are checked
            return super().step(actions)
        with self._undone_on_error():
            return super().step(actions)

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
        may_reseed = on_purpose or self._owns_opponent
        if may_reseed and hasattr(self.opponent, "reseed"):
            self.opponent.reseed(int(self._rngs[0]))

    def _read_start(self, options: Mapping[str, Any]) -> State:
        # The last move is the second player's, so a learner who may be first needs two to be left.
        is_always_second = self._seat == 1
        return read_start(options, self.rows, moves_needed=1 if is_always_second else 2)

    def _restart(self, chosen: Booleans, start: State | None = None) -> None:
        super()._restart(chosen, start)
        _take_seats(self._seats, self._rngs, chosen, self._seat)
        if hasattr(self.opponent, "start_game") and chosen.any():
            self.opponent.start_game()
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
        """Let the opponent move in those of the chosen games where it is its turn."""
        circles = np.zeros(self.num_envs, np.int64)
        if self.opponent is None:
            _reply_at_random(
                self._states, self._neighbours, self._seats, chosen, self._rngs, circles
            )
            return

        waiting = np.empty(self.num_envs, bool)
        _find_waiting(self._states, self._seats, chosen, waiting)
        if not waiting.any():
            return

        observations, masks = observation.encode(self._states[waiting])
        circles[waiting] = self._ask_opponent(observations, masks)
        illegal = self._play(circles, waiting)
        if self._raises and illegal.any():
            raise IllegalMoveError(
                "illegal move: the opponent chose a circle that is already filled"
            )

    def _ask_opponent(self, observations: Observations, masks: Masks) -> Actions:
        """The opponent's replies, checked to be circles, though not to be empty ones."""
        if hasattr(self.opponent, "act_batch"):
            replies = np.asarray(self.opponent.act_batch(observations, masks))
        else:
            views = zip(observations, masks, strict=True)
            replies = np.array([self.opponent.act(seen, mask) for seen, mask in views])

        games, circles = masks.shape
        are_integers = replies.shape == (games,) and replies.dtype.kind in "iu"
        if not are_integers or replies.min() < 0 or replies.max() >= circles:
            raise InputError(
                f"the opponent must choose circles from 0 to {circles - 1}, "
                f"not {brief(replies.tolist())}"
            )
        return replies


def _load_opponent(spec: object, rows: int) -> object:
    # Agents are built on envs and not the other way round, so `load` is found by name, as
    # Gymnasium finds envs.
    load = resolve_name("blackhole_rl.agents:load")
    try:
        return load("pencil", spec, rows=rows)
    except UserCodeError as error:
        raise UserCodeError(f"opponent: {error}") from error.__cause__
    except InputError as error:
        raise InputError(f"opponent: {error}") from error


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
