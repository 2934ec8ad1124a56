"""Learning the pencil game from the solver, by action-value distillation.

It follows Ruoss et al., 2024, "Amortized planning with large-scale transformers", with exact
labels, and departs from it in three ways:

- Most positions are easy, so those that the network is unsure of are solved first (uncertainty
  sampling; Lewis and Gale, 1994).
- Children of solved positions become examples too.
- Solving costs about three times as much with each further empty circle. So the earliest positions
  are bootstrapped: the network labels them itself, looking one move ahead, which carries what it
  has learned back to the empty board.

Bootstrapped labels hide confident mistakes. So with `opening_lines` the solver also judges the
moves that the network itself opens with, as the expert does in DAgger (Ross et al., 2011). One move
costs far less to solve than all of them.
"""

from typing import Any

import numpy as np
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...agents.pencil.learned import NetAgent
from ...core.arrays import Floats, Integers, States
from ...core.checks import InputError
from ...envs.game import Game
from ...envs.pencil.game import Pencil
from ...evaluation.pencil.holdout import kept_from_training
from ...evaluation.pencil.labelling import label, sample_positions
from ...networks.base import PolicyValueNetwork
from ...solvers.move_values import MOST_EMPTY
from ...solvers.pencil.solver import LOSS, Solver
from ..settings import PRESETS, DistillSettings
from ..trainer import Metrics
from .replay import Examples, ReplayTrainer

_FEWEST_EMPTY = 2  # circles, in a position that still has a move
_CHEAP_TO_SOLVE = 12  # empty circles
_RARER_BY = 0.35  # for each empty circle beyond that, which about offsets the cost of solving
_LEAST_UNCERTAINTY = 0.03  # so that a confident mistake can still be found

# An example has a label for every move but only one value, so the policy's loss is scaled down.
_POLICY_LOSS_DIVISOR = 3

# The network's own openings reinforce themselves, so it must first know good ones. They are used
# from this share of the run on.
_OPENINGS_FROM = 2 / 3

# How many copies are kept of an opening example, by the first player's turn. The earliest moves
# should settle first.
_OPENING_COPIES = {1: 4, 2: 4, 3: 1, 4: 1}

# On this turn many moves win. Those are favoured after which the network is sure of its answer to
# every reply.
_CAUTIOUS_TURN = 2


class DistillTrainer(ReplayTrainer):
    """Learns the solver's value of every move. Each logit predicts its own move's result."""

    settings_type = DistillSettings
    settings: DistillSettings

    def __init__(
        self, game: Pencil, settings: DistillSettings, network: PolicyValueNetwork
    ) -> None:
        super().__init__(game, settings, network)
        if settings.opening_lines and game.actions > MOST_EMPTY:
            raise InputError(
                "opening_lines needs a board that can be solved from the start, "
                f"not {game.rows} rows"
            )
        # One solver for the whole run: the same openings come again, and its table has them.
        self._opening_solver = Solver(game.rows)

    @classmethod
    def graph_defaults(cls, game: Game) -> dict[str, Any]:
        return PRESETS["graph distill"]

    def train_iteration(self) -> Metrics:
        settings = self.settings
        states, uncertainty = self._choose_positions()
        # These are [positions, actions]. An illegal move is labelled as a loss.
        q_values = np.array(list(label(self.game, states, self.workers)))

        examples = [
            _with_q_values(states, q_values),
            self._children(states, q_values, uncertainty),
            self._bootstrapped_positions(),
        ]
        if settings.opening_lines and self.steps >= _OPENINGS_FROM * settings.steps:
            examples += self._own_openings()
        self.remember(examples)

        metrics = self.learn(settings.positions)
        self.steps += settings.positions
        return metrics

    def _choose_positions(self) -> tuple[States, Floats]:
        """Sample candidates, and choose which to solve, favouring those the network is unsure of.

        Returns:
            The states, and how unsure the network is of each move, [positions, actions] in 0 to 1.
        """
        settings = self.settings
        circles = self.game.actions

        # Earlier positions are harder, so they are sampled more, until they cost too much to solve.
        empty = np.arange(_FEWEST_EMPTY, min(settings.most_empty, circles) + 1)
        rising = (empty / _CHEAP_TO_SOLVE) ** 2
        falling = _RARER_BY ** (empty - _CHEAP_TO_SOLVE)
        states = self._sample_positions(
            plies=circles - empty,
            weights=np.minimum(rising, falling),
            count=settings.positions * settings.candidates,
        )

        logits, _ = self.network.predict(states)
        chances = expit(logits)
        legal = self.game.legal(states)
        variances = 4 * chances * (1 - chances)  # of a result of -1 or 1
        uncertainty = np.maximum(variances, _LEAST_UNCERTAINTY) * legal
        priorities = uncertainty.sum(axis=1) / legal.sum(axis=1)
        priorities[kept_from_training(states, self.game.rows)] = 0

        # Sorting by these keys samples by priority, without replacement.
        keys = -priorities / self.rng.exponential(size=len(states))
        chosen = np.argsort(keys)[: settings.positions]
        return states[chosen], uncertainty[chosen]

    def _children(self, states: States, q_values: Floats, uncertainty: Floats) -> Examples:
        """Some of the positions one move on from solved ones, whose values come at no more cost.

        A child is likelier to be kept if the network was unsure of its move, or if its parent was
        expensive to solve.
        """
        empty = self.game.legal(states).sum(axis=1, keepdims=True)
        shares = np.where(empty >= _CHEAP_TO_SOLVE, 1, self.settings.child_share)
        chances = shares * uncertainty
        parents, actions = np.nonzero(self.rng.random(chances.shape) < chances)

        children, _, _ = self.game.step(states[parents], actions)
        return self._with_values_only(children, -q_values[parents, actions])

    def _bootstrapped_positions(self) -> Examples:
        """Positions that are too early to solve, labelled by the network."""
        settings = self.settings
        first_solved_ply = max(self.game.actions - settings.most_empty, 0)
        plies = np.arange(first_solved_ply + 1)
        states = self._sample_positions(
            plies=plies,
            weights=(plies + 1) ** 2,
            count=int(settings.early_share * settings.positions),
        )
        return _with_q_values(states, self._look_ahead(states))

    def _own_openings(self) -> list[Examples]:
        """Let the network move first against random replies, and have the solver judge its moves.

        Returns:
            For each turn, its positions and those that the network's moves lead to.
        """
        game = self.game
        turns_in_a_game = game.actions // 2
        states = game.initial(1)
        examples = []
        for turn, copies in _OPENING_COPIES.items():
            if turn > turns_in_a_game:
                break

            # The network moves. The solver's values of the afterstates are the opponent's.
            q_values = self._look_ahead(states)
            moves = q_values.argmax(axis=1)
            afterstates, _, _ = game.step(states, moves)
            solved = [self._opening_solver.value(state, guess=LOSS) for state in afterstates]
            opponent_values = np.array(solved, float)

            # The opponent makes every reply.
            lines, replies = np.nonzero(game.legal(afterstates))
            replied, _, _ = game.step(afterstates[lines], replies)
            if turn == _CAUTIOUS_TURN:
                opponent_hopes = -self._look_ahead(replied).max(axis=1)
                np.maximum.at(opponent_values, lines, opponent_hopes)

            q_values[np.arange(len(states)), moves] = -opponent_values
            for _ in range(copies):
                examples.append(_with_q_values(states, q_values))
                examples.append(self._with_values_only(afterstates, opponent_values))
            states = self.rng.permutation(replied)[: self.settings.opening_lines]
        return examples

    def policy_loss(self, logits: Tensor, targets: Tensor, legal: Tensor) -> Tensor:
        """The cross-entropy of each labelled move's logit with that move's own result."""
        labelled = legal & ~targets.isnan()
        target_chances = (targets.nan_to_num() + 1) / 2
        losses = binary_cross_entropy_with_logits(logits, target_chances, reduction="none")
        return (losses * labelled).sum() / _POLICY_LOSS_DIVISOR

    def _sample_positions(self, plies: Integers, weights: Floats | Integers, count: int) -> States:
        """`count` positions, each at a ply that is drawn from `plies` by `weights`."""
        drawn = self.rng.choice(plies, count, p=weights / weights.sum())
        return sample_positions(self.game, drawn, self.rng)

    def _look_ahead(self, states: States) -> Floats:
        """The network's value of each move's afterstate, [games, actions]. Illegal moves are -1."""
        return NetAgent(self.network).scores(states).clip(-1, 1)

    def _with_values_only(self, states: States, values: Floats) -> Examples:
        """Examples whose moves have no labels."""
        return Examples(states, np.full((len(states), self.game.actions), np.nan), values)


def _with_q_values(states: States, q_values: Floats) -> Examples:
    """Examples with a label for every move. A position is worth as much as its best move."""
    return Examples(states, q_values, q_values.max(axis=1))
