"""Stable-Baselines3 models as agents. Each plays its best legal move, whether or not it knows about masks."""

import math
from collections import deque
from typing import Any

import numpy as np
import torch

from ..core.arrays import Array
from ..core.checks import InputError
from ..envs.game import Game
from ..networks.base import inference
from .adapters import SB3Parts
from .encoded import EncodedAgent


def sb3_agent(parts: SB3Parts, game: Game) -> Any:
    """The model's spaces say which encoding it was trained on, and how many frames it stacks."""
    shape, actions = (
        parts.policy.observation_space.shape or (),
        getattr(parts.policy.action_space, "n", None),
    )
    for encoded in game.encodings():
        frames, rest = divmod(math.prod(shape), encoded.observation_size)
        if actions == encoded.actions and frames and not rest:
            stateful = frames > 1 or hasattr(parts.policy, "lstm_actor")
            agent = StatefulSB3Agent(parts, frames) if stateful else SB3Agent(parts)
            return agent if encoded == game else EncodedAgent(agent, encoded)
    raise InputError(f"this model's observations and actions are not those of {game}")


class SB3Agent:
    def __init__(self, parts: SB3Parts) -> None:
        self.policy, self.normalizer = parts

    def act(self, observation: Array, action_mask: Array) -> int:
        return int(self.act_batch(np.asarray(observation)[None], np.asarray(action_mask)[None])[0])

    def act_batch(self, observations: Array, action_masks: Array) -> Array:
        self.policy.set_training_mode(False)
        with inference():
            seen, _ = self.policy.obs_to_tensor(self._inputs(observations))
            return np.where(action_masks, self._scores(seen).cpu().numpy(), -np.inf).argmax(axis=1)

    def _inputs(self, observations: Array) -> Array:
        return self._normalized(observations.reshape(-1, *self.policy.observation_space.shape))

    def _normalized(self, observations: Array) -> Array:
        """A normalizer may sit inside a frame stack or outside it, and its shape says which."""
        fits = (
            self.normalizer is not None
            and self.normalizer.observation_space.shape == observations.shape[1:]
        )
        return self.normalizer.normalize_obs(observations) if fits else observations

    def _scores(self, seen: torch.Tensor) -> torch.Tensor:
        if hasattr(self.policy, "q_net"):  # DQN
            return self.policy.q_net(seen)
        if hasattr(self.policy, "quantile_net"):  # QRDQN
            return self.policy.quantile_net(seen).mean(dim=1)
        if hasattr(self.policy, "get_distribution"):  # the actor-critics
            return self.policy.get_distribution(seen).distribution.logits
        return self.policy.action_net(
            self.policy.extract_features(seen, self.policy.features_extractor)
        )  # ARS


class StatefulSB3Agent(SB3Agent):
    """A recurrent or frame-stacked model, which must see one game's positions in order."""

    def __init__(self, parts: SB3Parts, frames: int) -> None:
        super().__init__(parts)
        self._frames: deque[Array] = deque(maxlen=frames)
        self._depth = frames
        self.start_game()

    def start_game(self) -> None:
        self._frames.clear()
        self._lstm_state: Any = None

    def _inputs(self, observations: Array) -> Array:
        if len(observations) != 1:
            raise InputError("a recurrent or frame-stacked model plays one game at a time")
        if self._depth == 1:
            return super()._inputs(observations)
        frame = self._normalized(observations)
        if (
            not self._frames
        ):  # SB3's stack is flat and starts with zeros; Gymnasium's repeats the first frame
            flat = len(self.policy.observation_space.shape) == 1
            self._frames.extend([np.zeros_like(frame) if flat else frame] * self._depth)
        self._frames.append(frame)
        return super()._inputs(np.concatenate(self._frames, axis=1))

    def _scores(self, seen: torch.Tensor) -> torch.Tensor:
        if not hasattr(self.policy, "lstm_actor"):
            return super()._scores(seen)
        blank = torch.zeros(self.policy.lstm_hidden_state_shape, device=seen.device)
        state, starts = self._lstm_state or (blank, blank), torch.zeros(1, device=seen.device)
        distribution, self._lstm_state = self.policy.get_distribution(seen, state, starts)
        return distribution.distribution.logits
