"""Agents that see a game in another encoding."""

import numpy as np

from ..core.arrays import Actions, Mask, Masks, Observation, Observations
from ..core.checks import InputError, brief
from ..envs.game import Game
from .base import Agent, act_as_batch_of_one


def encoded_for(game: Game, observation_shape: tuple[int, ...]) -> Game | None:
    """`game.standard` in the encoding whose observations have this shape, or None if none has."""
    for encoded in game.encodings():
        if observation_shape == (encoded.observation_size,):
            return encoded
    return None


def action_of_letter(game: Game, letter: str, observation: Observation) -> int:
    """The action that a letter names, in the position that `decode(observation)` draws.

    Args:
        game: in the encoding of the observation, and of the action.
        letter: of a circle or a fan. If there is nothing to play, any text passes.
        observation: the one that the letter answers.

    Returns:
        The action. If the move is illegal, so is the action.

    Raises:
        InputError: if the text is not such a letter.
    """
    if len(game.seats) > 1:  # the pencil game has one encoding, and no pass
        return game.parse_move(letter)

    states = game.decode_visible(np.asarray(observation)[None])
    legal = game.legal(states)[0]
    if game.done(states)[0]:
        return int(legal.argmax())

    is_named = game.standard_actions(states)[0] == game.parse_move(letter)
    if is_named.any():
        return int(is_named.argmax())
    # The compact encoding has no action for a card that cannot be played.
    return int(legal.argmin())


class EncodedAgent:
    """Makes an agent for an encoded game into one for the standard game.

    Evaluation and play use the standard game. The result also plays in an env of any other
    encoding, since the size of an observation tells them apart.

    Args:
        agent: takes the observations and masks of `game`, and returns its actions.
        game: such as `make_game("solitaire", encoding="compact")`.
    """

    def __init__(self, agent: Agent, game: Game) -> None:
        self.agent = agent
        self.game = game.standard
        self._agents_game = game
        # Having `start_game` means playing one game at a time, so it is not offered otherwise.
        if hasattr(agent, "start_game"):
            self.start_game = agent.start_game

    def reseed(self, seed: int | None) -> None:
        if hasattr(self.agent, "reseed"):
            self.agent.reseed(seed)

    def act(self, observation: Observation, action_mask: Mask) -> int:
        return act_as_batch_of_one(self, observation, action_mask)

    def act_batch(self, observations: Observations, action_masks: Masks) -> Actions:
        """The agent's moves, as actions of the encoding that `observations` are in."""
        # Read the positions in the caller's encoding, and show them in the agent's.
        agents_game = self._agents_game
        callers_game = encoded_for(self.game, np.shape(observations)[1:]) or self.game
        states = callers_game.decode_visible(observations)
        agents_observations, agents_masks = agents_game.view(states)

        actions = np.asarray(self.agent.act_batch(agents_observations, agents_masks))
        if actions.shape != (len(states),) or actions.dtype.kind not in "iu":
            raise InputError(
                f"the agent must return a whole number for each game, not {brief(actions.tolist())}"
            )

        # Translate by way of the standard actions. An action may be out of range, so it picks its
        # column by comparison, and not as an index.
        is_chosen = np.arange(agents_game.actions) == actions[:, None]
        is_chosen &= agents_game.legal(states)
        standard = (agents_game.standard_actions(states) * is_chosen).sum(axis=1, keepdims=True)
        callers_actions = (callers_game.standard_actions(states) == standard).argmax(axis=1)

        # An illegal action stays illegal.
        was_legal = is_chosen.any(axis=1)
        some_illegal_action = np.argmin(action_masks, axis=1)
        return np.where(was_legal, callers_actions, some_illegal_action)
