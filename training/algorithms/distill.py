"""Learning the pencil game from the solver, by action-value distillation.

It follows Ruoss et al., 2024, "Amortized planning with large-scale transformers", with exact labels, and departs from
it in three ways. Most positions are easy, so those that the network is unsure of are solved first (uncertainty
sampling; Lewis and Gale, 1994). Children of solved positions become examples too. And since solving costs about three
times as much with each further empty circle, the earliest positions are bootstrapped: labelled by the network itself,
looking one move ahead, which carries what it has learned back to the empty board.

Those labels hide confident mistakes. So with `opening_lines` the solver also judges the moves that the network itself
opens with, as the expert does in DAgger (Ross et al., 2011). One move costs far less to solve than all of them.
"""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from ...agents.pencil.learned import NetAgent
from ...core.arrays import Array
from ...core.checks import InputError
from ...envs.pencil.game import Pencil
from ...evaluation.pencil.holdout import kept_from_training
from ...evaluation.pencil.labelling import label, sample_positions
from ...networks.base import MAX_LAYERS, MAX_WIDTH, PolicyValueNetwork
from ...solvers.move_values import MOST_EMPTY
from ...solvers.pencil.solver import LOSS, Solver
from ..replay_buffer import Examples, ReplaySettings, ReplayTrainer
from ..settings import setting

_CHEAP_TO_SOLVE = 12  # empty circles; beyond this, positions are sampled ever more rarely
_LEAST_UNCERTAINTY = 0.03  # so that a confident mistake can still be found
_OPENING_COPIES = (
    4,
    4,
    1,
    1,
)  # of an example, for each of the first player's moves: the earliest should settle
_OPENING_FROM = (
    2 / 3
)  # of the run. The lines reinforce themselves, so the network must first know good ones


class DistillSettings(ReplaySettings):
    before: ClassVar[dict[str, Any]] = ReplaySettings.before | {"candidates": 1}

    steps: int = setting(360_000, 1, 10**12)  # solved positions
    checkpoint_every: int = setting(20_000, 1, 10**12)
    evaluation_games: int = setting(200, 2, 10**6)
    width: int = setting(64, 1, MAX_WIDTH)
    layers: int = setting(5, 1, MAX_LAYERS)
    buffer_size: int = setting(400_000, 1, 10**8)
    replay_ratio: float = setting(16.0, 0, 1000)
    positions: int = setting(2000, 1, 10**6)  # solved in an iteration
    candidates: int = setting(4, 1, 16)  # positions sampled, for each one that is solved
    most_empty: int = setting(14, 2, 21)  # circles, in a solved position
    early_share: float = setting(0.4, 0, 10)  # bootstrapped positions, for each solved one
    child_share: float = setting(
        0.1, 0, 1
    )  # of the children that were cheap to solve, those that may be kept
    opening_lines: int = setting(
        0, 0, 10_000
    )  # of the network's own, judged in each of the last iterations


class DistillTrainer(ReplayTrainer):
    settings_type = DistillSettings
    settings: DistillSettings

    def __init__(
        self, game: Pencil, settings: DistillSettings, network: PolicyValueNetwork
    ) -> None:
        super().__init__(game, settings, network)
        if settings.opening_lines and game.actions > MOST_EMPTY:
            raise InputError(
                f"opening_lines needs a board that can be solved from the start, not {game.rows} rows"
            )
        self._solver = Solver(
            game.rows
        )  # the same lines come again, and its table has their answers

    def train_iteration(self) -> dict[str, float]:
        states, uncertainty = self._choose_positions()
        q_values = np.array(list(label(self.game, states, self.workers)))
        solved = states, q_values, q_values.max(axis=1)
        examples = [solved, self._children(states, q_values, uncertainty), self._bootstrapped()]
        if self.settings.opening_lines and self.steps >= _OPENING_FROM * self.settings.steps:
            examples += self._own_openings()
        self.remember(examples)
        figures = self.learn(self.settings.positions)
        self.steps += self.settings.positions
        return figures

    def _choose_positions(self) -> tuple[Array, Array]:
        """Positions to solve, and how unsure the network is of each move, from 0 to 1."""
        settings, circles = self.settings, self.game.actions
        empty = np.arange(2, min(settings.most_empty, circles) + 1)
        weights = np.minimum((empty / _CHEAP_TO_SOLVE) ** 2, 0.35 ** (empty - _CHEAP_TO_SOLVE))
        states = self._sample(circles - empty, weights, settings.positions * settings.candidates)
        chances, legal = expit(self.network.predict(states)[0]), self.game.legal(states)
        uncertainty = np.maximum(4 * chances * (1 - chances), _LEAST_UNCERTAINTY) * legal
        priorities = (
            uncertainty.sum(axis=1)
            / legal.sum(axis=1)
            * ~kept_from_training(states, self.game.rows)
        )
        chosen = np.argsort(-priorities / self.rng.exponential(size=len(states)))[
            : settings.positions
        ]
        return states[chosen], uncertainty[chosen]

    def _children(self, states: Array, q_values: Array, uncertainty: Array) -> Examples:
        """The most expensive labels are used most."""
        expensive = self.game.legal(states).sum(axis=1, keepdims=True) >= _CHEAP_TO_SOLVE
        shares = np.where(expensive, 1, self.settings.child_share) * uncertainty
        parents, actions = (self.rng.random(shares.shape) < shares).nonzero()
        return self._values_only(
            self.game.step(states[parents], actions)[0], -q_values[parents, actions]
        )

    def _bootstrapped(self) -> Examples:
        plies = np.arange(max(self.game.actions - self.settings.most_empty, 0) + 1)
        states = self._sample(
            plies, (plies + 1) ** 2, int(self.settings.early_share * self.settings.positions)
        )
        q_values = NetAgent(self.network).scores(states).clip(-1, 1)
        return states, q_values, q_values.max(axis=1)

    def _own_openings(self) -> Iterator[Examples]:
        """The network moves first, against random replies. Each position, and the one that its move leads to."""
        game, agent, states = self.game, NetAgent(self.network), self.game.initial(1)
        for turn, copies in enumerate(_OPENING_COPIES[: game.actions // 2], 1):
            q_values = agent.scores(states).clip(-1, 1)
            moves = q_values.argmax(axis=1)
            afterstates = game.step(states, moves)[0]
            values = np.array(
                [self._solver.value(state, guess=LOSS) for state in afterstates], float
            )
            lines, replies = game.legal(afterstates).nonzero()
            replied = game.step(afterstates[lines], replies)[0]
            if (
                turn == 2
            ):  # many moves win here, so favour those after which it is sure of an answer to every reply
                hopes = (
                    -agent.scores(replied).max(axis=1).clip(-1, 1)
                )  # the opponent's, as are `values`
                np.maximum.at(values, lines, hopes)
            q_values[np.arange(len(states)), moves] = -values
            yield from [
                (states, q_values, q_values.max(axis=1)),
                self._values_only(afterstates, values),
            ] * copies
            states = self.rng.permutation(replied)[: self.settings.opening_lines]

    def _values_only(self, states: Array, values: Array) -> Examples:
        return states, np.full((len(states), self.game.actions), np.nan), values

    def _sample(self, plies: Array, weights: Array, count: int) -> Array:
        return sample_positions(
            self.game, self.rng.choice(plies, count, p=weights / weights.sum()), self.rng
        )

    def policy_loss(self, logits: Tensor, targets: Tensor, legal: Tensor) -> Tensor:
        """Each logit predicts its own move's result, so every label teaches something."""
        known = legal & ~targets.isnan()
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, (targets.nan_to_num() + 1) / 2, reduction="none"
        )
        return (losses * known).sum() / 3
