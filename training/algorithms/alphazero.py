"""AlphaZero-style self-play for the pencil game: search improves on the network, and the network learns from search.

It is Gumbel AlphaZero (Danihelka et al., 2022, "Policy improvement by planning with Gumbel"). It departs from the paper
in that games open with random moves, and the value target is a λ-return over the search's values, not the result alone.
Examples are not augmented by symmetry, since the built-in network is the same under all six.
"""

import numpy as np
from torch import Tensor

from ...agents.search import gumbel
from ..replay_buffer import Examples, ReplaySettings, ReplayTrainer
from ..settings import setting


class AlphaZeroSettings(ReplaySettings):
    steps: int = setting(200_000, 1, 10**12)  # searched moves
    evaluation_games: int = setting(400, 2, 10**6)
    buffer_size: int = setting(50_000, 1, 10**8)
    games: int = setting(128, 1, 65_536)  # played in an iteration
    simulations: int = setting(18, 1, 10_000)
    considered: int = setting(8, 2, 64)  # moves drawn at the root
    random_opening: float = setting(
        0.5, 0, 1
    )  # each game opens at random, for up to this share of its length
    td_lambda: float = setting(
        0.6, 0, 1
    )  # value targets: 0 is the search's value, 1 the game's result


class AlphaZeroTrainer(ReplayTrainer):
    settings_type = AlphaZeroSettings
    settings: AlphaZeroSettings

    def train_iteration(self) -> dict[str, float]:
        examples = self._play_games()
        self.remember(examples)
        searched = sum(len(states) for states, _, _ in examples)
        figures = self.learn(searched)
        self.steps += searched
        return figures

    def _play_games(self) -> list[Examples]:
        settings, game, length = self.settings, self.game, self.game.actions - 1
        states = self.initial(settings.games)
        openings = (self.rng.random(settings.games) * settings.random_opening * length).astype(int)
        history = []
        for ply in range(length):
            noise, searching = self.rng.gumbel(size=(settings.games, game.actions)), openings <= ply
            actions = np.where(game.legal(states), noise, -np.inf).argmax(axis=1)
            if searching.any():
                roots = states[searching]
                output = gumbel.search(
                    self.network, roots, settings.simulations, settings.considered, noise[searching]
                )
                actions[searching] = output.actions
                history.append((searching, roots, output))
            states, returns, _ = game.step(states, actions)

        # The last reward is the last mover's. Walking back from the end, the sign turns at each ply.
        examples = []
        for searching, roots, output in reversed(history):
            returns[searching] = (
                settings.td_lambda * returns[searching] + (1 - settings.td_lambda) * output.values
            )
            examples.append((roots, output.policies, returns[searching]))
            returns = -returns
        return examples

    def policy_loss(self, logits: Tensor, targets: Tensor, legal: Tensor) -> Tensor:
        return -(
            targets * logits.masked_fill(~legal, -np.inf).log_softmax(1).masked_fill(~legal, 0)
        ).sum()
