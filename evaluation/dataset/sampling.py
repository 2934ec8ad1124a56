"""Drawing a data set's positions from the games of a policy."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...core.arrays import Actions, State, States
from ...core.checks import InputError, brief
from ...core.global_rngs import borrowed_globals
from ...entrants.entrant import SEED_LIMIT, Entrant
from ...entrants.replies import Fault
from ...envs.game import Game
from ..contest import error_for
from ..lineup import Lineup
from .selection import Selection
from .splits import Split

_GAMES_A_BATCH = 100
_MOST_BATCHES = 100  # for one chunk, before the stage is taken to be out of the policy's reach
_STAGE = re.compile(r"\s*(?P<first>\d{1,9})\s*(?:-\s*(?P<last>\d{1,9})\s*)?")


@dataclass(frozen=True)
class Sampler:
    """All that decides which positions a data set holds. It is sent to each worker.

    Attributes:
        game: The game, with the encoding that the file will have.
        split: Where games start, and which positions may be kept.
        plies: The numbers of moves made at which positions are kept.
        lineup: Holds one agent, the policy, which plays every seat.
        epsilon: The share of its moves that are replaced by random ones.
        seed: The data set's seed.
        selects: Whether a `Selection` chooses among the positions.
        decisive: Whether that keeps only those in which some move is worse than another.
    """

    game: Game
    split: Split
    plies: range
    lineup: Lineup
    epsilon: float
    seed: int
    selects: bool
    decisive: bool

    def sample(self, chunk: range) -> States:
        """Draw a state for each number in the chunk, evenly from the positions that may be kept.

        A chunk has its own generator, so its states do not depend on which worker draws them.
        """
        rng = np.random.default_rng([self.seed, self.split.side, chunk.start])
        seed = int(rng.integers(SEED_LIMIT))
        with borrowed_globals(0):  # as in a process of its own, what it draws as it is made repeats
            policy = self.lineup.entrant_from_seed(0, seed)

        with borrowed_globals(seed):
            policy.reseed(seed, global_seed=seed)
            return self._draw(policy, len(chunk), rng)

    def _draw(self, policy: Entrant, count: int, rng: np.random.Generator) -> States:
        found: list[State] = []
        selection = Selection(self.game.standard, self.decisive)
        for _ in range(_MOST_BATCHES):
            starts = self.split.starts(_GAMES_A_BATCH, rng)
            # A policy with a memory is given one game at a time.
            batches = np.split(starts, len(starts)) if policy.stateful else [starts]
            visited = np.concatenate([self._play(policy, batch, rng) for batch in batches])

            admitted = visited[self.split.admits(visited)]
            admitted = rng.permutation(admitted)
            if self.selects:
                found.extend(islice(selection.among(admitted), count - len(found)))
            else:
                found.extend(admitted)
            if len(found) >= count:
                return np.array(found[:count])

        kind = "decisive positions" if self.decisive else "positions"
        raise InputError(
            f"{policy.entry.name} reaches too few of this split's {kind} at stage "
            f"{stage_text(self.plies)}: choose a stronger policy, or a wider or earlier stage"
        )

    def _play(self, policy: Entrant, states: States, rng: np.random.Generator) -> States:
        """Play epsilon-greedy games on from some starts. Returns their positions of the stage."""
        game = self.game.standard
        visited = [states[:0]]  # empty, for when no game reaches the stage
        earlier: list[States] = []

        while True:
            going_on = ~game.done(states) & (self.split.ply(states) < self.plies.stop)
            states = states[going_on]
            if len(states) == 0:
                return np.concatenate(visited)
            visited.append(states[self.split.ply(states) >= self.plies.start])

            if policy.stateful:
                _catch_up(policy, earlier)
                earlier.append(states)
            chosen = _ask(policy, states)

            masks = game.legal(states)
            random_actions = (masks + rng.random(masks.shape)).argmax(axis=1)
            exploring = rng.random(len(states)) < self.epsilon
            states, _, _ = game.step(states, np.where(exploring, random_actions, chosen))


def _catch_up(policy: Entrant, earlier: list[States]) -> None:
    """Make a policy remember the earlier turns of the seat to move, and nothing else.

    It plays both seats of the pencil game, so there it starts again before each move.
    """
    seats = len(policy.game.seats)
    if seats == 1 and earlier:
        return
    policy.start_game()
    for states in earlier[len(earlier) % seats :: seats]:
        _ask(policy, states)


def _ask(policy: Entrant, states: States) -> Actions:
    """The policy's legal moves. Any fault ends the job, since a data set has no forfeits."""
    actions, faults = policy.choose(*policy.game.view(states))
    if faults:
        raise _failure(policy, faults[min(faults)])
    return actions


def _failure(policy: Entrant, fault: Fault) -> InputError:
    message = f"{policy.entry.name} failed: {fault.message}"
    # An agent in a process of its own has had its traceback logged already.
    if policy.entry.code:
        return InputError(message)
    return error_for(fault, message)


def parse_stage(stage: object, allowed: range) -> range:
    """The plies that a stage names.

    Args:
        stage: A number, a range, or text such as "6-12", which includes both ends.
        allowed: The plies that it must lie within.
    """
    plies = stage
    match = _STAGE.fullmatch(str(stage))
    if match:
        first = int(match["first"])
        last = int(match["last"] or first)
        plies = range(first, last + 1)

    if isinstance(plies, range) and _lies_within(plies, allowed):
        return plies
    raise InputError(
        "stage must be a number of moves made, or a range of them, "
        f"within {stage_text(allowed)}, not {brief(stage)}"
    )


def _lies_within(plies: range, allowed: range) -> bool:
    return plies.step == 1 and allowed.start <= plies.start < plies.stop <= allowed.stop


def stage_text(plies: range) -> str:
    return f"{plies[0]}-{plies[-1]}"
