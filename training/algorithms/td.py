"""Afterstate TD(λ) for the solitaire (Sutton, 1988; Tesauro, 1995, "Temporal difference learning and TD-Gammon").

The player takes the move whose position is valued highest, and that value is what the previous position should have
had. Unlike TD-Gammon it explores, and learns from batches of truncated λ-returns with a cross-entropy loss. It also
spends the network only where it matters: a game is dropped once counting shows it lost, a forced move in the open game
is not evaluated, and examples are importance-sampled by their TD error (as in Schaul et al., 2016, "Prioritized
experience replay").
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch

from ...agents.solitaire.values import (
    as_seen,
    best_moves,
    candidates,
    settled_values,
    value_if_stuck,
)
from ...core.arrays import Array
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import CARDS
from ...envs.solitaire.vector import step_batch
from ...networks.base import MAX_LAYERS, MAX_WIDTH
from ...networks.solitaire.network import PositionValue
from ..settings import Settings, setting
from ..soap import OPTIMIZERS, OptimizerName
from ..trainer import Trainer

_LEAST_KEPT = 0.1  # an example's chance of being learned from, however small its error


class TDSettings(Settings):
    before: ClassVar[dict[str, Any]] = {"optimizer": "adam"}

    steps: int = setting(3_000_000, 1, 10**12)
    checkpoint_every: int = setting(500_000, 1, 10**12)
    evaluation_games: int = setting(4000, 2, 10**6)
    width: int = setting(128, 1, MAX_WIDTH)
    layers: int = setting(1, 1, MAX_LAYERS)
    envs: int = setting(512, 1, 65_536)
    rollout_steps: int = setting(16, 1, 4096)  # in each env, between updates
    batch_size: int = setting(384, 1, 2**20)
    optimizer: OptimizerName = "soap"
    learning_rate: float = setting(4e-3, 0, 1)  # falls linearly to zero
    td_lambda: float = setting(0.6, 0, 1)
    exploration: float = setting(0.1, 0, 100)  # Gumbel noise on the log of each move's value


class _Transition(NamedTuple):
    """One move in each env."""

    afterstates: Array  # of those moves that are `estimated`
    estimated: Array  # the network valued the move, and its game goes on
    forced: (
        Array  # the game goes on, but nothing was valued: both values are placeholders, and equal
    )
    chosen_values: Array
    best_values: Array


class TDTrainer(Trainer):
    settings_type = TDSettings
    acts_by = "value"
    plain_defaults: ClassVar[dict[str, Any]] = {"layers": 2}
    game: Solitaire
    settings: TDSettings

    def __init__(self, game: Solitaire, settings: TDSettings, network: PositionValue) -> None:
        super().__init__(game, settings, network)
        self.optimizer = OPTIMIZERS[settings.optimizer](network.parameters(), weight_decay=0.0)

    @classmethod
    def defaults(cls, game: Solitaire) -> TDSettings:
        if game.hidden:  # luck makes its targets and its evaluation noisier
            return TDSettings(
                steps=12_000_000,
                checkpoint_every=2_000_000,
                evaluation_games=10_000,
                envs=1024,
                batch_size=1024,
                learning_rate=2e-3,
                td_lambda=0.4,
            )
        return TDSettings()

    def begin_interval(self, rng: np.random.Generator) -> None:
        super().begin_interval(rng)
        self.states = self.initial(self.settings.envs)
        # The first games are cut short at random, or all envs would stay at one stage, and so would each batch.
        self._moves_allowed = rng.integers(1, CARDS + 1, self.settings.envs)

    def train_iteration(self) -> dict[str, float]:
        figures = self._learn(*self._gather())
        self.steps += self.settings.envs * self.settings.rollout_steps
        return figures

    def _gather(self) -> tuple[Array, Array, Array]:
        """Afterstates that the network valued, their λ-returns, and their TD errors."""
        transitions = [self._step() for _ in range(self.settings.rollout_steps)]
        returns = self._step(bootstrap=True).best_values
        examples = []
        for step in reversed(transitions):
            errors = returns - step.chosen_values
            examples.append(
                (step.afterstates, returns[step.estimated].clip(0, 1), errors[step.estimated])
            )
            # Only the TD error is passed back, so that an exploring move does not count against what came before.
            returns = (
                step.best_values + (self.settings.td_lambda * step.estimated + step.forced) * errors
            )
        afterstates, targets, errors = map(np.concatenate, zip(*examples, strict=True))
        return afterstates, targets, errors

    def _step(self, bootstrap: bool = False) -> _Transition:
        """Move in each env. To `bootstrap`, forced moves are valued too, and nothing is played."""
        envs, wrap = len(self.states), self.game.wrap
        after = candidates(as_seen(self.states, self.game.hidden), wrap)
        values = settled_values(after.states, wrap)
        unsettled, choices = (
            np.isnan(values),
            np.bincount(after.parents[values != 0], minlength=envs),
        )
        # With cards face down, a return through forced moves would gather the luck of each card that they uncover.
        forced = (choices == 1) & (not bootstrap and not self.game.hidden)
        asked = unsettled & ~forced[after.parents]
        values[unsettled] = 1
        values[asked] = self.network.predict(after.states[asked])

        best = best_moves(after, values, envs)
        chosen = best_moves(
            after,
            values * np.exp(self.settings.exploration * self.rng.gumbel(size=len(values))),
            envs,
        )
        values, unsettled = (
            np.append(values, 0),
            np.append(unsettled, False),
        )  # a game with no move chose -1
        best_values = np.where(best >= 0, values[best], value_if_stuck(self.states, wrap))
        going_on = unsettled[chosen] & (values[chosen] > 0) & (forced | (self._moves_allowed > 0))
        if not bootstrap:
            step_batch(self.states, np.append(after.fans, 0)[chosen], going_on, wrap, False)
            self.states[~going_on] = self.initial(int((~going_on).sum()))
            self._moves_allowed = np.where(going_on, self._moves_allowed - 1, CARDS)
        estimated = going_on & ~forced
        return _Transition(
            after.states[chosen[estimated]],
            estimated,
            going_on & forced,
            values[chosen],
            best_values,
        )

    def _learn(self, afterstates: Array, targets: Array, errors: Array) -> dict[str, float]:
        settings, losses = self.settings, []
        if not len(targets):
            return {"value_loss": np.nan, "mean_value": np.nan}
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * max(
            1 - self.steps / settings.steps, 0
        )
        chances = (abs(errors) / (abs(errors).mean() + 1e-9)).clip(_LEAST_KEPT, 1)
        kept = self.rng.permutation(np.flatnonzero(self.rng.random(len(chances)) < chances))
        for batch in np.array_split(kept, max(round(len(kept) / settings.batch_size), 1)):
            weights = chances.mean() / chances[batch]
            labels = (
                self.network.tensor(each.astype(np.float32)) for each in (targets[batch], weights)
            )
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                self.network(afterstates[batch]), *labels
            )
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            losses.append(loss.item())
        return {"value_loss": float(np.mean(losses)), "mean_value": float(targets.mean())}
