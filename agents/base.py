"""The Agent protocol, and what the built-in agents share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

import numpy as np

from ..core.arrays import Array
from ..core.checks import InputError, whole_number
from ..core.rng import new_rngs
from ..envs.game import Game

SomeGame = TypeVar("SomeGame", bound=Game)


@runtime_checkable
class Agent(Protocol):
    """Sees only an observation and a mask, so it fits any loop and cannot peek.

    An agent that uses chance may also have `reseed(seed)`, which envs and evaluations call to make games repeatable.
    """

    def act(self, observation: Array, action_mask: Array) -> int:
        """The action for one float32 observation [observation size], and its mask [actions] with 1 where legal."""

    def act_batch(self, observations: Array, action_masks: Array) -> Array:
        """Integer actions [games], for observations [games, observation size] and masks [games, actions]."""


class BaseAgent(ABC, Generic[SomeGame]):
    """Checks what it is shown, and makes one move a batch of one."""

    def __init__(self, game: SomeGame) -> None:
        self.game = game
        self.reseed(None)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed if seed is None else whole_number("seed", seed, 0))
        self._rng_state = new_rngs(int(self._rng.integers(2**63)))

    def act(self, observation: Any, action_mask: Array) -> int:
        if isinstance(observation, Mapping):  # as PettingZoo gives it
            observation = observation["observation"]
        return int(self.act_batch(np.asarray(observation)[None], np.asarray(action_mask)[None])[0])

    def act_batch(self, observations: Array, action_masks: Array) -> Array:
        observations, masks = (
            np.ascontiguousarray(observations, np.float32),
            np.asarray(action_masks) != 0,
        )
        size, actions = self.game.observation_size, self.game.actions
        if observations.shape[1:] != (size,) or masks.shape != (len(observations), actions):
            raise InputError(
                f"this agent plays {self.game}: each observation has {size} numbers and each mask {actions}, "
                f"not {observations.shape[1:]} and {masks.shape[1:]}"
            )
        if not masks.any(axis=1).all():
            raise InputError(
                "the mask allows no action: the game is over, or it is the other player's turn"
            )
        return self._choose(observations, masks)

    @abstractmethod
    def _choose(self, observations: Array, masks: Array) -> Array: ...

    def _best(self, scores: Array, masks: Array) -> Array:
        """The allowed action with the highest score, with ties broken at random."""
        scores = np.where(masks, np.nan_to_num(scores), -np.inf)
        tied = scores == scores.max(axis=1, keepdims=True)
        return (tied + self._rng.random(masks.shape) / 2).argmax(axis=1)


class RandomAgent(BaseAgent[Game]):
    def _choose(self, observations: Array, masks: Array) -> Array:
        return self._best(np.zeros(masks.shape), masks)


class ScoringAgent(BaseAgent[SomeGame]):
    """Plays the move that it scores highest."""

    @abstractmethod
    def scores(self, states: Array) -> Array:
        """A score for each action of each state, in which there is a choice to make. Illegal ones are ignored."""

    def _choose(self, observations: Array, masks: Array) -> Array:
        states = self.game.decode_visible(observations)
        choosing = (masks.sum(axis=1) > 1) & ~self.game.done(states)
        scores = np.zeros(masks.shape)
        if choosing.any():
            scores[choosing] = self.scores(states[choosing])
        return self._best(scores, masks)
