"""Agents that see a game in another encoding."""

from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.checks import InputError, brief
from ..envs.game import Game
from .base import Agent


def encoded_for(game: Game, observation_shape: Any) -> Game | None:
    """`game.standard` in the encoding whose observations have this shape, or None if there is none."""
    return next(
        (each for each in game.encodings() if observation_shape == (each.observation_size,)), None
    )


class EncodedAgent:
    """Makes an agent for an encoded `game` into one for `game.standard`, which evaluation and play use.

    It also plays in an env of any other encoding, since the size of an observation tells them apart.

    Args:
        agent: takes the observations and masks of `game`, and returns its actions.
        game: such as `make_game("solitaire", encoding="compact")`.
    """

    def __init__(self, agent: Agent, game: Game) -> None:
        self.agent, self.game, self._encoded = agent, game.standard, game
        if hasattr(
            agent, "start_game"
        ):  # only then, since having it means playing one game at a time
            self.start_game = agent.start_game

    def reseed(self, seed: int | None) -> None:
        if hasattr(self.agent, "reseed"):
            self.agent.reseed(seed)

    def act(self, observation: Array, action_mask: Array) -> int:
        return int(self.act_batch(np.asarray(observation)[None], np.asarray(action_mask)[None])[0])

    def act_batch(self, observations: Array, action_masks: Array) -> Array:
        shown = encoded_for(self.game, np.shape(observations)[1:]) or self.game
        states, encoded = shown.decode_visible(observations), self._encoded
        actions = np.asarray(self.agent.act_batch(*encoded.view(states)))
        if actions.shape != (len(states),) or actions.dtype.kind not in "iu":
            raise InputError(
                f"the agent must return a whole number for each game, not {brief(actions.tolist())}"
            )
        chosen = (np.arange(encoded.actions) == actions[:, None]) & encoded.legal(states)
        moves = (encoded.standard_actions(states) * chosen).sum(axis=1, keepdims=True)
        matching = (shown.standard_actions(states) == moves).argmax(axis=1)
        return np.where(
            chosen.any(axis=1), matching, np.argmin(action_masks, axis=1)
        )  # illegal stays illegal
