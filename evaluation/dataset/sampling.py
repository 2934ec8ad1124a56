"""Drawing a data set's positions from the games of a policy."""

import re
from dataclasses import dataclass

import numpy as np

from ...agents.base import Agent
from ...agents.loading import load_for, name_of
from ...core.arrays import Actions, Masks, Observations, State, States
from ...core.checks import InputError, UserCodeError, brief
from ...envs.game import Game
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
        policy: The agent that plays, as `load` takes it.
        epsilon: The share of its moves that are replaced by random ones.
        seed: The data set's seed.
    """

    game: Game
    split: Split
    plies: range
    policy: object
    epsilon: float
    seed: int

    def sample(self, chunk: range) -> States:
        """Draw a state for each number in the chunk, evenly from the positions that may be kept.

        A chunk has its own generator, so its states do not depend on which worker draws them.
        """
        rng = np.random.default_rng([self.seed, self.split.side, chunk.start])
        agent = load_for(self.game.standard, self.policy, int(rng.integers(2**32)))

        found: list[State] = []
        for _ in range(_MOST_BATCHES):
            visited = self._play_batch(agent, rng)
            admitted = visited[self.split.admits(visited)]
            found.extend(rng.permutation(admitted))
            if len(found) >= len(chunk):
                return np.array(found[: len(chunk)])

        raise InputError(
            f"{name_of(self.policy)} reaches too few of this split's positions at stage "
            f"{stage_text(self.plies)}: choose a stronger policy, or a wider or earlier stage"
        )

    def _play_batch(self, agent: Agent, rng: np.random.Generator) -> States:
        """Play a batch of epsilon-greedy games. Returns every unfinished position of the stage."""
        game = self.game.standard
        states = self.split.starts(_GAMES_A_BATCH, rng)
        visited = [states[:0]]  # empty, for when no game reaches the stage

        while True:
            going_on = ~game.done(states) & (self.split.ply(states) < self.plies.stop)
            states = states[going_on]
            if len(states) == 0:
                return np.concatenate(visited)
            visited.append(states[self.split.ply(states) >= self.plies.start])

            observations, masks = game.view(states)
            chosen = self._ask(agent, observations, masks)
            random_actions = (masks + rng.random(masks.shape)).argmax(axis=1)
            exploring = rng.random(len(states)) < self.epsilon
            states, _, _ = game.step(states, np.where(exploring, random_actions, chosen))

    def _ask(self, agent: Agent, observations: Observations, masks: Masks) -> Actions:
        name = name_of(self.policy)
        try:
            actions = np.asarray(agent.act_batch(observations, masks.copy()))
        except InputError as error:
            raise InputError(f"{name} failed: {error}") from error
        except Exception as error:
            raise UserCodeError(f"{name} failed: {type(error).__name__}: {error}") from error

        if actions.shape != (len(masks),):
            raise InputError(f"{name} must give one action for each game, not {brief(actions)}")
        return actions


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
