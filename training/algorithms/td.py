"""Afterstate TD(λ) for the solitaire.

From Sutton, 1988, and Tesauro, 1995, "Temporal difference learning and TD-Gammon". The player takes
the move whose position is valued highest, and that value is what the previous position should have
had. Unlike TD-Gammon it explores, and learns from batches of truncated λ-returns with a
cross-entropy loss. It also spends the network only where it matters:

- A game is dropped once counting shows it lost.
- A forced move in the open game is not evaluated.
- Examples are importance-sampled by their TD error (as in Schaul et al., 2016, "Prioritized
  experience replay").
"""

import math
from typing import Any, NamedTuple

import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits

from ...agents.solitaire.values import best_moves, candidates, settled_values, value_if_stuck
from ...core.arrays import Actions, Array, Booleans, Floats, Integers, States
from ...envs.game import Game
from ...envs.solitaire.determinize import as_seen
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import CARDS
from ...envs.solitaire.vector import step_batch
from ...networks.base import Network, ValueNetwork
from ...networks.solitaire.network import PositionValue
from ...networks.solitaire.ring import RingValue
from ..settings import PRESETS, Settings, TDSettings
from ..soap import make_optimizer
from ..trainer import Metrics, Trainer, annealed_learning_rate, draw_seed, not_finite

_NETWORKS = {"position": PositionValue, "ring": RingValue}  # by the `architecture` setting
_LEAST_CHANCE = 0.1  # that an example is learned from, however small its error
_EPSILON = 1e-9  # for when every error is zero

# The value of a forced move that the network is not asked about. It is both the chosen value and
# the best one, so it cancels out of the return.
_PLACEHOLDER_VALUE = 1


class _Choice(NamedTuple):
    """The move chosen in each env. Every field has a row for each env."""

    fans: Actions
    afterstates: States
    is_open: Booleans  # there is a move, and the game after it is neither won nor known to be lost
    is_forced: Booleans  # the network was not asked, as there is no other move worth making
    chosen_values: Floats
    best_values: Floats  # higher than the chosen value where the move explores


class _Transition(NamedTuple):
    """A move made in each env."""

    choice: _Choice
    goes_on: Booleans  # [envs], false where the game was dropped for a new one


class _Examples(NamedTuple):
    afterstates: States
    targets: Floats  # [examples], the λ-returns
    errors: Floats  # [examples], those less the network's values


class TDTrainer(Trainer):
    """Learns the chance of winning from each afterstate, by playing greedily on it with noise."""

    settings_type = TDSettings
    acts_by = "value"
    plain_defaults = PRESETS["plain td"]
    game: Solitaire
    settings: TDSettings
    network: ValueNetwork

    def __init__(self, game: Solitaire, settings: TDSettings, network: ValueNetwork) -> None:
        super().__init__(game, settings, network)
        self.optimizer = make_optimizer(settings.optimizer, network.parameters())

    @classmethod
    def defaults(cls, game: Game) -> TDSettings:
        if game.rules["hidden"]:
            return TDSettings(**PRESETS["hidden td"])
        return TDSettings()

    @classmethod
    def graph_defaults(cls, game: Game) -> dict[str, Any]:
        return PRESETS["graph hidden td" if game.rules["hidden"] else "graph td"]

    @classmethod
    def built_in_network(cls, game: Game, settings: Settings) -> Network:
        assert isinstance(game, Solitaire) and isinstance(settings, TDSettings)
        return _NETWORKS[settings.architecture](game, settings.width, settings.layers)

    def begin_interval(self, rng: np.random.Generator) -> None:
        super().begin_interval(rng)
        self.states = self.initial(self.settings.envs)
        # The first games are cut short at random. Otherwise all envs would stay at one stage of
        # the game, and so would each batch.
        self._moves_allowed = rng.integers(1, CARDS + 1, self.settings.envs)

    def train_iteration(self) -> Metrics:
        examples = self.gather()
        metrics = self._learn(examples)
        self.steps += self.settings.envs * self.settings.rollout_steps
        return metrics

    def gather(self) -> _Examples:
        """Play a rollout, and label each afterstate that the network valued with its λ-return."""
        # With cards face down, a return through forced moves would gather the luck of each card
        # that they uncover. So there they are valued like any other.
        skip_forced = not self.game.hidden
        transitions = []
        for _ in range(self.settings.rollout_steps):
            choice = self._choose_moves(skip_forced)
            transitions.append(self._play(choice))

        # Walk back from the network's values of where the rollout stopped.
        returns = self._choose_moves(skip_forced=False).best_values
        afterstates = []
        targets = []
        errors = []
        for choice, goes_on in reversed(transitions):
            td_errors = returns - choice.chosen_values
            estimated = goes_on & ~choice.is_forced
            afterstates.append(choice.afterstates[estimated])
            targets.append(returns[estimated].clip(0, 1))
            errors.append(td_errors[estimated])

            # Only the error is passed back, so that an exploring move does not count against what
            # came before. A forced move passes back all of it, and a game's last move none.
            share_passed_back = np.where(choice.is_forced, 1, self.settings.td_lambda) * goes_on
            returns = choice.best_values + share_passed_back * td_errors
        return _Examples(
            np.concatenate(afterstates), np.concatenate(targets), np.concatenate(errors)
        )

    def _choose_moves(self, skip_forced: bool) -> _Choice:
        """Value the moves in each env, and choose one with some noise."""
        envs = len(self.states)
        wrap = self.game.wrap

        # Counting settles the values of some moves. These arrays have a row for each move.
        moves = candidates(as_seen(self.states, self.game.hidden), wrap)
        values = settled_values(moves.states, wrap)
        unsettled = np.isnan(values)

        # The network values the rest, unless they are forced.
        is_forced = np.zeros(envs, bool)
        if skip_forced:
            # A move is hopeful unless it is known to lose. Those that are still NaN count.
            hopeful_moves = np.bincount(moves.parents[values != 0], minlength=envs)
            is_forced = hopeful_moves == 1
        asked = unsettled & ~is_forced[moves.parents]
        values[unsettled] = _PLACEHOLDER_VALUE
        values[asked] = self.network.predict(moves.states[asked])
        if np.isnan(values).any():
            raise not_finite(self.network)

        # These index the moves, with -1 for an env that has none. Multiplying by the noise is
        # adding Gumbel noise to the log of each value.
        noise = np.exp(self.settings.exploration * self.rng.gumbel(size=len(values)))
        chosen = best_moves(moves, values * noise, envs)
        best = best_moves(moves, values, envs)

        chosen_values = _rows(values, chosen)
        return _Choice(
            fans=_rows(moves.fans, chosen),
            afterstates=_rows(moves.states, chosen),
            is_open=_rows(unsettled, chosen) & (chosen_values > 0),
            is_forced=is_forced,
            chosen_values=chosen_values,
            best_values=np.where(best >= 0, _rows(values, best), value_if_stuck(self.states, wrap)),
        )

    def _play(self, choice: _Choice) -> _Transition:
        """Make the chosen moves, and start a new game wherever one is decided or cut short."""
        # A game is not cut short at a forced move, which has no value to end the return with.
        goes_on = choice.is_open & (choice.is_forced | (self._moves_allowed > 0))
        # This changes `self.states` in place, and only where the game goes on.
        step_batch(self.states, choice.fans, goes_on, self.game.wrap, per_card=0.0)

        dropped = ~goes_on
        self.states[dropped] = self.initial(int(dropped.sum()))
        self._moves_allowed = np.where(goes_on, self._moves_allowed - 1, CARDS)
        return _Transition(choice, goes_on)

    def _learn(self, examples: _Examples) -> Metrics:
        """Make one pass over a sample of the examples that favours large errors."""
        if len(examples.targets) == 0:
            return {"value_loss": math.nan, "mean_value": math.nan}
        self.optimizer.param_groups[0]["lr"] = annealed_learning_rate(self)

        error_sizes = np.abs(examples.errors)
        chances = (error_sizes / (error_sizes.mean() + _EPSILON)).clip(_LEAST_CHANCE, 1)
        sampled = np.flatnonzero(self.rng.random(len(chances)) < chances)
        sampled = self.rng.permutation(sampled)
        importance = chances.mean() / chances  # undoes the bias of that sampling

        updates = max(round(len(sampled) / self.settings.batch_size), 1)
        losses = []
        for batch in np.array_split(sampled, updates):
            afterstates = examples.afterstates[batch]
            if self.settings.augment:
                afterstates, _ = self.game.random_symmetry(afterstates, draw_seed(self.rng))
            logits = self.network(afterstates)
            targets = self.network.tensor(examples.targets[batch].astype(np.float32))
            weights = self.network.tensor(importance[batch].astype(np.float32))
            loss = binary_cross_entropy_with_logits(logits, targets, weights)
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            losses.append(loss.item())
        return {"value_loss": float(np.mean(losses)), "mean_value": float(examples.targets.mean())}


def _rows(array: Array, indices: Integers) -> Array:
    """`array[indices]`, but zeros for an index of -1, which is the choice where no move is left."""
    zeros = np.zeros((1, *array.shape[1:]), array.dtype)
    return np.concatenate([array, zeros])[indices]
