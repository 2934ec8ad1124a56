"""Batches of pencil games: one where the caller plays both seats, and one against an opponent."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from ...core.arrays import Array
from ...core.checks import InputError, brief, one_of
from ...core.jit import inline, kernel
from ...core.rng import below, pick_bit
from ..common import IllegalMoveError, draw
from ..vector import BatchedEnv, Info, Seeds
from . import observation, rules
from .position import Position, read_start

_SEATS = {"first": 0, "second": 1, 0: 0, 1: 1, "random": -1}


class PencilSelfPlayEnv(BatchedEnv):
    """A batch of pencil games in which each step is one move, by whoever is to move.

    Observations are for the player to move next (`info["seat"]`), and the reward is for the player who just moved.
    So a learner must negate values and returns from one step to the next.

    Args:
        num_envs: how many games. Observations are float32 [games, 5 * circles + 2], and actions are circles [games].
        rows, reward, on_illegal, render_mode: as for `PencilAECEnv`.
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
    """

    def __init__(
        self,
        num_envs: int = 1,
        rows: int = 6,
        reward: str = "outcome",
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        self.rows = one_of("rows", rows, rules.ROWS)
        circles = rules.circle_count(self.rows)
        super().__init__(
            num_envs, observation.space(self.rows), circles, on_illegal, autoreset_mode, render_mode
        )
        self._by_margin = one_of("reward", reward, ("outcome", "margin")) == "margin"
        self._neighbours = rules.neighbour_table(self.rows)
        self._forfeit_margin = rules.forfeit_margin(self.rows)
        self._empty_board = rules.new_states(self.rows, 1)[0]
        self._states = rules.new_states(self.rows, self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)  # whose view each observation is
        self._margins = np.zeros(self.num_envs, np.int64)

    def _read_start(self, options: Mapping[str, Any]) -> Array:
        return read_start(options, self.rows)

    def _restart(self, chosen: Array, start: Array | None = None) -> None:
        _restart(self._states, self._seats, chosen, self._empty_board if start is None else start)

    def _advance(self, actions: Array, live: Array) -> tuple[Array, Array, Array]:
        illegal = self._play(actions, live)
        rewards, ended = self._score(live)
        self._seats ^= 1
        return rewards, ended, illegal

    def _play(self, circles: Array, chosen: Array) -> Array:
        illegal = np.zeros(self.num_envs, bool)
        rules.play_batch(self._states, self._neighbours, circles, chosen, illegal)
        return illegal

    def _score(self, live: Array) -> tuple[Array, Array]:
        count = self.num_envs
        rewards, ended, self._margins = (
            np.zeros(count, np.float32),
            np.zeros(count, bool),
            np.zeros(count, np.int64),
        )
        _score(
            self._states,
            self._seats,
            live,
            self._forfeit_margin,
            self._by_margin,
            rewards,
            ended,
            self._margins,
        )
        return rewards, ended

    def _observe(self) -> tuple[Array, Info]:
        observations = np.empty(self._states.shape, np.float32)
        observation.observe_batch(self._states, self._seats, observations, self._masks)
        return observations, {"seat": self._seats.copy()}

    def _results(self) -> Info:
        return {"margin": self._margins, "is_success": self._margins > 0}

    def _draw(self, index: int) -> Any:
        return draw("pencil", Position.from_state(self._states[index]), self.render_mode)


class PencilVectorEnv(PencilSelfPlayEnv):
    """A batch of pencil games in which each step is the learner's move and the opponent's reply.

    Args:
        num_envs: how many games.
        opponent: who replies in all of them: an agent, or whatever `agents.load` takes. None plays at random.
        seat: the learner's: "first", "second", or "random" for a new draw in each game.
        options: as for `PencilSelfPlayEnv`.
    """

    def __init__(
        self, num_envs: int = 1, opponent: Any = None, seat: int | str = "random", **options: Any
    ) -> None:
        super().__init__(num_envs, **options)
        self.opponent = opponent
        self._seat = _SEATS[one_of("seat", seat, _SEATS)]

    @property
    def opponent(self) -> Any:
        """The agent that replies. It can be changed between steps."""
        return self._opponent

    @opponent.setter
    def opponent(self, spec: Any) -> None:
        is_agent = callable(getattr(spec, "act", None)) and not isinstance(spec, type)
        agent = spec
        if spec is not None and not is_agent:
            try:  # by name, as Gymnasium finds envs, since agents are built on envs and not the other way round
                agent = resolve_name("blackhole_rl.agents:load")("pencil", spec, rows=self.rows)
            except ValueError as error:
                raise InputError(f"opponent: {error}") from error
        if hasattr(agent, "start_game") and self.num_envs > 1:
            raise InputError(
                f"opponent {brief(spec)} remembers its game, so it cannot play {self.num_envs} at once"
            )
        self._opponent, self._owns_opponent = agent, not is_agent
        self._seeded(on_purpose=False)  # so that a seeded env stays repeatable

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        with self._undone_on_error():
            return super().reset(seed=seed, options=options)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        if self.opponent is None:  # nothing can fail once the actions are checked
            return super().step(actions)
        with self._undone_on_error():
            return super().step(actions)

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        """An opponent may raise in a reply or in a new game's first move. Either leaves the games as they were."""
        before = self._states.copy(), self._seats.copy(), self._rngs.copy(), self._masks.copy()
        try:
            yield
        except BaseException:
            self._states, self._seats, self._rngs, self._masks = before
            raise

    def _seeded(self, on_purpose: bool) -> None:
        # An agent that the user made may have a seed of its own, which a random one must not replace.
        if (on_purpose or self._owns_opponent) and hasattr(self.opponent, "reseed"):
            self.opponent.reseed(int(self._rngs[0]))

    def _read_start(self, options: Mapping[str, Any]) -> Array:
        # The last move is the second player's, so a learner who may be first needs two to be left.
        return read_start(options, self.rows, moves_needed=1 if self._seat == 1 else 2)

    def _restart(self, chosen: Array, start: Array | None = None) -> None:
        super()._restart(chosen, start)
        _take_seats(self._seats, self._rngs, chosen, self._seat)
        if hasattr(self.opponent, "start_game") and chosen.any():
            self.opponent.start_game()
        self._reply(chosen)

    def _advance(self, actions: Array, live: Array) -> tuple[Array, Array, Array]:
        illegal = self._play(actions, live)
        self._reply(live)
        return *self._score(live), illegal

    def _results(self) -> Info:
        return super()._results() | {
            "opponent_illegal_move": self._states[:, rules.FORFEIT] == 2 - self._seats
        }

    def _reply(self, chosen: Array) -> None:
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
        circles[waiting] = self._ask_opponent(*observation.encode(self._states[waiting]))
        if self._play(circles, waiting).any() and self._raises:
            raise IllegalMoveError(
                "illegal move: the opponent chose a circle that is already filled"
            )

    def _ask_opponent(self, observations: Array, masks: Array) -> Array:
        if hasattr(self.opponent, "act_batch"):
            replies = np.asarray(self.opponent.act_batch(observations, masks))
        else:
            replies = np.array(
                [self.opponent.act(*view) for view in zip(observations, masks, strict=True)]
            )
        circles = masks.shape[1]
        if (
            replies.shape != (len(masks),)
            or replies.dtype.kind not in "iu"
            or replies.min() < 0
            or replies.max() >= circles
        ):
            raise InputError(
                f"the opponent must choose circles from 0 to {circles - 1}, not {brief(replies.tolist())}"
            )
        return replies


@kernel
def _restart(states: Array, seats: Array, chosen: Array, start: Array) -> None:
    for index in range(len(states)):
        if chosen[index]:
            for entry in range(len(start)):
                states[index, entry] = start[entry]
            seats[index] = rules.mover(start)


@kernel
def _score(
    states: Array,
    seats: Array,
    live: Array,
    forfeit: int,
    by_margin: bool,
    rewards: Array,
    ended: Array,
    margins: Array,
) -> None:
    for index in range(len(states)):
        if rules.is_over(states[index]) and live[index]:
            margin = rules.margin(states[index], seats[index], forfeit)
            rewards[index], ended[index], margins[index] = (
                margin if by_margin else np.sign(margin),
                True,
                margin,
            )


@kernel
def _take_seats(seats: Array, rngs: Array, chosen: Array, seat: int) -> None:
    for index in range(len(seats)):
        if chosen[index]:
            seats[index] = below(rngs, index, 2) if seat < 0 else seat


@inline
def _is_waiting(state: Array, seat: int, chosen: bool) -> bool:
    return chosen and rules.mover(state) != seat and not rules.is_over(state)


@kernel
def _find_waiting(states: Array, seats: Array, chosen: Array, waiting: Array) -> None:
    for index in range(len(states)):
        waiting[index] = _is_waiting(states[index], seats[index], chosen[index])


@kernel
def _reply_at_random(
    states: Array, neighbours: Array, seats: Array, chosen: Array, rngs: Array, circles: Array
) -> None:
    # Three loops, so that the costly middle one becomes SIMD instructions.
    for index in range(len(states)):
        waiting = _is_waiting(states[index], seats[index], chosen[index])
        circles[index] = rules.empty_bits(states[index]) if waiting else 0
    for index in range(len(states)):
        circles[index] = pick_bit(rngs, index, circles[index]) if circles[index] else -1
    for index in range(len(states)):
        if circles[index] >= 0:
            rules.play(states[index], neighbours, circles[index])
