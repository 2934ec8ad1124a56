"""Stable-Baselines3 models as agents.

Each plays its best legal move, whether or not it knows about masks.
"""

import logging
import math
from collections import deque
from typing import Any
from weakref import WeakSet

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Actions, Floats, Mask, Masks, Observation, Observations
from ..core.checks import InputError
from ..envs.decoding import decode
from ..envs.game import Game
from ..networks.base import inference
from .base import Agent, act_as_batch_of_one
from .encoded import EncodedAgent

# SB3's policies share no method that scores the actions, so they are told apart by their members.
Policy = Any
Normalizer = Any  # a VecNormalize, or None
Model = Any

_log = logging.getLogger("blackhole_rl")
_warned_of: WeakSet[Model] = WeakSet()  # a contest loads a model again for each chunk


def sb3_agent(policy: Policy, normalizer: Normalizer, game: Game) -> Agent:
    """Make an agent of a model's policy.

    The policy's spaces say which encoding it was trained on, and how many frames it stacks.

    Args:
        policy: the model's.
        normalizer: the VecNormalize through which the policy sees, or None.
        game: the standard game that it is to play.

    Returns:
        An agent for `game`.

    Raises:
        InputError: if its spaces fit no encoding of the game.
    """
    input_size = math.prod(policy.observation_space.shape or ())
    action_count = getattr(policy.action_space, "n", None)

    for encoded in game.encodings():
        frame_count, left_over = divmod(input_size, encoded.observation_size)
        if action_count != encoded.actions or frame_count == 0 or left_over:
            continue

        agent: Agent
        if frame_count > 1 or _is_recurrent(policy):
            agent = StatefulSB3Agent(policy, normalizer, encoded, frame_count)
        else:
            agent = SB3Agent(policy, normalizer, encoded)
        return agent if encoded == game else EncodedAgent(agent, encoded)

    raise InputError(f"this model's observations and actions are not those of {game}")


def warn_of_lost_normalizer(model: Model, game: Game) -> None:
    """Warn if a model was trained on normalized observations, and has lost their statistics.

    SB3 keeps those out of a model's file. It is no error, since the signs of it are not proof.
    """
    if model.get_vec_normalize_env() is not None or model in _warned_of:
        return
    if _was_normalized(model, game):
        _warned_of.add(model)
        _log.warning(
            "this %(name)s model seems to have been trained on normalized observations, and "
            "without their statistics it will play worse. Give them back with "
            "%(name)s.load(MODEL_FILE, env=VecNormalize.load(STATISTICS_FILE, env))",
            {"name": type(model).__name__},
        )


def _was_normalized(model: Model, game: Game) -> bool:
    """Judge by the last observations of its training, which a model's file keeps."""
    last_seen = getattr(model, "_last_obs", None)
    if last_seen is None:  # SB3 drops them from a model that is loaded with an env
        # It keeps the raw ones only under VecNormalize, or for a replay buffer.
        kept_raw_ones = getattr(model, "_last_original_obs", None) is not None
        return kept_raw_ones and not hasattr(model, "replay_buffer")

    sizes = {encoded.actions: encoded.observation_size for encoded in game.encodings()}
    size = sizes[model.policy.action_space.n]
    newest_frame = np.ravel(last_seen)[-size:]
    try:
        decode(newest_frame)
    except InputError:
        return True
    return False


class SB3Agent:
    """A model that chooses by the present observation alone."""

    def __init__(self, policy: Policy, normalizer: Normalizer, encoded: Game) -> None:
        self.policy = policy
        self.normalizer = normalizer
        self.encoded = encoded  # the game, in the encoding that the policy reads

    def act(self, observation: Observation, action_mask: Mask) -> int:
        return act_as_batch_of_one(self, observation, action_mask)

    def act_batch(self, observations: Observations, action_masks: Masks) -> Actions:
        self.policy.set_training_mode(False)
        with inference():
            inputs, _ = self.policy.obs_to_tensor(self._inputs(observations))
            scores = self._scores(inputs).cpu().numpy()
        return np.where(action_masks, scores, -np.inf).argmax(axis=1)

    def outputs(self, observations: Observations) -> tuple[Floats, Floats]:
        """The policy's logits or Q-values [games, actions], and its values [games]."""
        self.policy.set_training_mode(False)
        with inference():
            inputs, _ = self.policy.obs_to_tensor(self._inputs(observations))
            scores = self._scores(inputs).cpu().numpy()
            if hasattr(self.policy, "predict_values"):  # the actor-critics
                return scores, self.policy.predict_values(inputs).cpu().numpy().ravel()

        if not hasattr(self.policy, "q_net") and not hasattr(self.policy, "quantile_net"):
            raise InputError("this model has no values")
        legal = self.encoded.legal(self.encoded.decode_visible(observations))
        return scores, np.where(legal, scores, -np.inf).max(axis=1)

    def _inputs(self, observations: Floats) -> Floats:
        """The observations as the policy was shown them in training."""
        shaped = observations.reshape(-1, *self.policy.observation_space.shape)
        return self._normalized(shaped)

    def _normalized(self, observations: Floats) -> Floats:
        """The observations, normalized if the normalizer is for their shape.

        A normalizer may sit inside a frame stack or outside it, and its shape says which.
        """
        if self.normalizer is None:
            return observations
        if self.normalizer.observation_space.shape != observations.shape[1:]:
            return observations
        return self.normalizer.normalize_obs(observations)

    def _scores(self, inputs: Tensor) -> Tensor:
        """The policy's logits or Q-values, [games, actions]."""
        policy = self.policy
        if hasattr(policy, "q_net"):  # DQN
            return policy.q_net(inputs)
        if hasattr(policy, "quantile_net"):  # QRDQN
            return policy.quantile_net(inputs).mean(dim=1)
        if hasattr(policy, "get_distribution"):  # the actor-critics
            return policy.get_distribution(inputs).distribution.logits
        features = policy.extract_features(inputs, policy.features_extractor)  # ARS
        return policy.action_net(features)


class StatefulSB3Agent(SB3Agent):
    """A recurrent or frame-stacked model, which must see one game's positions in order."""

    def __init__(
        self, policy: Policy, normalizer: Normalizer, encoded: Game, frame_count: int
    ) -> None:
        super().__init__(policy, normalizer, encoded)
        self._frame_count = frame_count
        self._frames: deque[Floats] = deque(maxlen=frame_count)
        self._lstm_state: tuple[Tensor, Tensor] | None = None

    def start_game(self) -> None:
        """Forget the last game."""
        self._frames.clear()
        self._lstm_state = None

    def outputs(self, observations: Observations) -> tuple[Floats, Floats]:
        raise InputError(
            "a recurrent or frame-stacked model's outputs depend on the game so far, "
            "so they cannot be read for a batch of observations"
        )

    def _inputs(self, observations: Floats) -> Floats:
        if len(observations) != 1:
            raise InputError("a recurrent or frame-stacked model plays one game at a time")
        if self._frame_count == 1:
            return super()._inputs(observations)

        frame = self._normalized(observations)
        if not self._frames:
            # SB3's stack is flat, and starts with zeros. Gymnasium's repeats the first frame.
            is_flat = len(self.policy.observation_space.shape) == 1
            padding = np.zeros_like(frame) if is_flat else frame
            self._frames.extend([padding] * self._frame_count)
        self._frames.append(frame)
        return super()._inputs(np.concatenate(self._frames, axis=1))

    def _scores(self, inputs: Tensor) -> Tensor:
        if not _is_recurrent(self.policy):
            return super()._scores(inputs)

        if self._lstm_state is None:
            blank = torch.zeros(self.policy.lstm_hidden_state_shape, device=inputs.device)
            self._lstm_state = (blank, blank)
        episode_starts = torch.zeros(1, device=inputs.device)  # `start_game` does the resetting
        distribution, self._lstm_state = self.policy.get_distribution(
            inputs, self._lstm_state, episode_starts
        )
        return distribution.distribution.logits


def _is_recurrent(policy: Policy) -> bool:
    return hasattr(policy, "lstm_actor")
