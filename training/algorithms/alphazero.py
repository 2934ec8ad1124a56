"""AlphaZero for the pencil game: search improves on the network, which learns from the search.

It is Gumbel AlphaZero (Danihelka et al., 2022, "Policy improvement by planning with Gumbel"). It
departs from the paper in these ways, and `agents/search/gumbel.py` gives the search's own.

- Games open with random moves.
- The value target is a λ-return over the search's values, and not the result alone.
- The value loss is a cross-entropy, and not a squared error. Through a tanh, its gradient does not
  fade when the network is sure and wrong.
- Examples are augmented by symmetry only on request, since the built-in networks are the same
  under all six.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...agents.search import gumbel
from ...core.arrays import Booleans, Floats, States
from ...envs.game import Game
from ..settings import PRESETS, AlphaZeroSettings
from ..trainer import Metrics
from .replay import Examples, ReplayTrainer


class _SearchedPly(NamedTuple):
    """One ply of the games that were past their random openings."""

    searched: Booleans  # [games], which games those were
    states: States  # [searched games, state size]
    policies: Floats  # [searched games, actions], the search's improved policy
    values: Floats  # [searched games], the search's value of the move that it chose


class AlphaZeroTrainer(ReplayTrainer):
    """Plays whole games against itself by search, and learns the search's policies and values."""

    settings_type = AlphaZeroSettings
    settings: AlphaZeroSettings

    @classmethod
    def graph_defaults(cls, game: Game) -> dict[str, Any]:
        return PRESETS["graph alphazero"]

    def train_iteration(self) -> Metrics:
        plies, results = self._play_games()
        self.remember(self._make_examples(plies, results))

        searched_moves = sum(len(ply.states) for ply in plies)
        metrics = self.learn(searched_moves)
        self.steps += searched_moves
        return metrics

    def _play_games(self) -> tuple[list[_SearchedPly], Floats]:
        """Play `games` games side by side.

        Returns:
            The plies that were searched, in order, and each game's result for its last mover.
        """
        game = self.game
        settings = self.settings
        game_length = game.actions - 1  # every circle is filled but one
        states = self.initial(settings.games)
        opening_shares = self.rng.random(settings.games) * settings.random_opening
        opening_lengths = (opening_shares * game_length).astype(int)

        plies = []
        for ply in range(game_length):
            # The noise alone picks a uniformly random move. In a search, it samples the policy.
            noise = self.rng.gumbel(size=(settings.games, game.actions))
            actions = np.where(game.legal(states), noise, -np.inf).argmax(axis=1)

            searched = opening_lengths <= ply
            if searched.any():
                roots = states[searched]
                output = gumbel.search(
                    self.network, roots, settings.simulations, settings.considered, noise[searched]
                )
                actions[searched] = output.actions
                plies.append(_SearchedPly(searched, roots, output.policies, output.values))
            states, rewards, _ = game.step(states, actions)
        return plies, rewards

    def _make_examples(self, plies: list[_SearchedPly], results: Floats) -> list[Examples]:
        """Label each searched position with the search's policy and a λ-return, last ply first."""
        td_lambda = self.settings.td_lambda
        returns = results.copy()
        examples = []
        for ply in reversed(plies):
            returns[ply.searched] = td_lambda * returns[ply.searched] + (1 - td_lambda) * ply.values
            examples.append(Examples(ply.states, ply.policies, returns[ply.searched]))
            returns = -returns  # the ply before was the other player's
        return examples

    def policy_loss(self, logits: Tensor, targets: Tensor, legal: Tensor) -> Tensor:
        """The cross-entropy with the search's policy, over the legal moves."""
        log_probs = logits.masked_fill(~legal, -torch.inf).log_softmax(1)
        log_probs = log_probs.masked_fill(~legal, 0)  # as 0 times -inf is NaN
        return -(targets * log_probs).sum()
