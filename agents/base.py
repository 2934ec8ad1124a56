"""The Agent protocol, and what the built-in agents share."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar, runtime_checkable

import numpy as np

from ..core.arrays import Actions, Booleans, Floats, Mask, Masks, Observation, Observations, States
from ..core.checks import InputError, whole_number
from ..core.rng import new_rngs
from ..envs.game import Game

SomeGame = TypeVar("SomeGame", bound=Game)
Value = TypeVar("Value")


@runtime_checkable
class Agent(Protocol):
    """A player. It sees only an observation and a mask, so it fits any loop and cannot peek.

    An agent that uses chance may also have `reseed(seed)`, which envs and evaluations call to make
    games repeatable.
    """

    def act(self, observation: Observation, action_mask: Mask) -> int:
        """Choose a move in one game.

        Args:
            observation: float32 [observation size].
            action_mask: [actions], with 1 where the action is legal.

        Returns:
            The action.
        """

    def act_batch(self, observations: Observations, action_masks: Masks) -> Actions:
        """Choose a move in each of many games.

        Args:
            observations: float32 [games, observation size].
            action_masks: [games, actions], with 1 where the action is legal.

        Returns:
            Integer actions [games].
        """


class BaseAgent(ABC, Generic[SomeGame]):
    """A built-in agent. It checks what it is shown, and a subclass's `_choose` picks the moves."""

    def __init__(self, game: SomeGame) -> None:
        self.game = game
        self.reseed(None)

    def reseed(self, seed: int | None) -> None:
        """Start the agent's random choices afresh. With None they cannot be repeated."""
        if seed is not None:
            seed = whole_number("seed", seed, 0)
        self._rng = np.random.default_rng(seed)
        self._kernel_rngs = new_rngs(int(self._rng.integers(2**63)))

    def act(self, observation: Observation | Mapping[str, Observation], action_mask: Mask) -> int:
        """As `Agent.act`. The observation may also be in a dict, as PettingZoo gives it."""
        if isinstance(observation, Mapping):
            observation = observation["observation"]
        return act_as_batch_of_one(self, observation, action_mask)

    def act_batch(self, observations: Observations, action_masks: Masks) -> Actions:
        """As `Agent.act_batch`.

        Raises:
            InputError: if the arrays are not this game's, or a mask allows no action.
        """
        observations = np.ascontiguousarray(observations, np.float32)
        masks = np.asarray(action_masks) != 0

        size = self.game.observation_size
        actions = self.game.actions
        if observations.shape[1:] != (size,) or masks.shape != (len(observations), actions):
            raise InputError(
                f"this agent plays {self.game}: each observation has {size} numbers and each mask "
                f"{actions}, not {observations.shape[1:]} and {masks.shape[1:]}"
            )
        if not masks.any(axis=1).all():
            raise InputError(
                "the mask allows no action: the game is over, or it is the other player's turn"
            )
        return self._choose(observations, masks)

    @abstractmethod
    def _choose(self, observations: Observations, masks: Booleans) -> Actions:
        """As `act_batch`, for arrays that have been checked."""

    def _best(self, scores: Floats, masks: Booleans) -> Actions:
        """The allowed action with the highest of `scores` [games, actions]. Ties fall at random."""
        scores = np.where(masks, np.nan_to_num(scores), -np.inf)
        is_best = scores == scores.max(axis=1, keepdims=True)
        tie_break = self._rng.random(masks.shape) / 2  # too small to lift any other action
        return (is_best + tie_break).argmax(axis=1)


class RandomAgent(BaseAgent[Game]):
    """Plays any legal move."""

    def _choose(self, observations: Observations, masks: Booleans) -> Actions:
        return self._best(np.zeros(masks.shape), masks)


class ScoringAgent(BaseAgent[SomeGame]):
    """Plays the move that a subclass's `scores` puts highest."""

    @abstractmethod
    def scores(self, states: States) -> Floats:
        """Score every action.

        Args:
            states: [games, state size], each with more than one legal move.

        Returns:
            [games, actions], where higher is better. The scores of illegal actions are ignored.
        """

    def _choose(self, observations: Observations, masks: Booleans) -> Actions:
        states = self.game.decode_visible(observations)
        has_choice = (masks.sum(axis=1) > 1) & ~self.game.done(states)
        scores = np.zeros(masks.shape)
        if has_choice.any():
            scores[has_choice] = self.scores(states[has_choice])
        return self._best(scores, masks)


def act_as_batch_of_one(agent: Agent, observation: Observation, action_mask: Mask) -> int:
    """An agent's `act`, by way of its `act_batch`."""
    observations = np.asarray(observation)[None]
    action_masks = np.asarray(action_mask)[None]
    return int(agent.act_batch(observations, action_masks)[0])


def one_hot(actions: Actions | Sequence[int], action_count: int) -> Floats:
    """Scores [games, actions] for moves that are already chosen: 1 for those, and 0 for others."""
    return np.eye(action_count)[actions]


class PerThread(threading.local, Generic[Value]):
    """Working memory for an agent that threads may share.

    Each thread has its own `value`, made on first use. A copy or a pickle starts afresh.
    """

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make

    @cached_property
    def value(self) -> Value:
        return self._make()

    def __reduce__(self) -> tuple[object, ...]:
        return PerThread, (self._make,)
