"""PPO (Schulman et al., 2017) with invalid action masking (Huang and Ontañón, 2022), on sb3-contrib's MaskablePPO.

The update is the library's. What is ours is the network, the opponents in the pencil game, and the solitaire's reward.
"""

import copy
from collections.abc import Callable
from typing import Any, Self

import gymnasium
import numpy as np
import torch
from pydantic import model_validator
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from ...agents.base import Agent
from ...agents.learned import PolicyAgent
from ...agents.loading import load_for
from ...core.arrays import Array
from ...core.checks import InputError
from ...envs.game import Game
from ...envs.solitaire.rules import CARDS
from ...evaluation.pencil.holdout import kept_from_training
from ...networks.base import MAX_WIDTH, PolicyValueNetwork
from ..sb3 import SB3VecEnv
from ..settings import Settings, setting
from ..trainer import DIVERGED, Trainer

_BASELINE_OPPONENTS = ("random", "greedy", "heuristic", "heuristic")
_WIN_BONUS = 1.0
_PLAIN_DEFAULTS = {"width": 128, "envs": 512, "batch_size": 1024}


class PPOSettings(Settings):
    width: int = setting(32, 1, MAX_WIDTH)
    envs: int = setting(256, 2, 65_536)
    rollout_steps: int = setting(16, 1, 4096)  # in each env, between updates
    batch_size: int = setting(512, 2, 2**20)
    epochs: int = setting(2, 1, 1000)
    learning_rate: float = setting(2e-3, 0, 1)  # falls linearly to zero
    gamma: float = setting(1.0, 0, 1)
    gae_lambda: float = setting(0.8, 0, 1)
    clip_range: float = setting(0.2, 0, 10)
    entropy_weight: float = setting(0.01, 0, 10)
    baseline_share: float = setting(0.4, 0, 1)  # pencil: the share of rollouts against baselines
    opponent_pool: int = setting(8, 1, 1000)  # pencil: how many checkpoints stay on as opponents

    @model_validator(mode="after")
    def _no_batch_of_one(self) -> Self:
        if self.envs * self.rollout_steps % self.batch_size == 1:
            raise InputError(
                f"batch_size {self.batch_size} leaves a last batch of one step out of {self.envs} envs x "
                f"{self.rollout_steps} rollout_steps, and PPO cannot normalize its advantage: choose another size"
            )
        return self


class NetworkPolicy(MaskableActorCriticPolicy):
    """A network that is called on states, as an SB3 policy. States that `left_out` picks give no gradient."""

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        schedule: Any,
        network: PolicyValueNetwork,
        left_out: Callable[[Array], Array],
    ) -> None:
        super().__init__(observation_space, action_space, schedule, net_arch=[])
        del self.action_net, self.value_net
        self.network, self.left_out = network, left_out
        self.optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Array | None = None
    ) -> Any:
        log_probs, values = self._read(self._states(obs), action_masks)
        actions = log_probs.argmax(1, True) if deterministic else log_probs.exp().multinomial(1)
        return actions.squeeze(1), values, log_probs.gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> Any:
        states = self._states(obs)
        left_out = self.network.tensor(self.left_out(states))[:, None]
        log_probs, values = (
            torch.where(left_out, each.detach(), each) for each in self._read(states, action_masks)
        )
        entropy = -(log_probs.exp() * log_probs.nan_to_num(neginf=0)).sum(1)
        return values, log_probs.gather(1, actions[:, None]).squeeze(1), entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self._read(self._states(obs), None)[1]

    def _states(self, observations: Tensor) -> Array:
        return self.network.game.decode_visible(observations.cpu().numpy())

    def _read(self, states: Array, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(states)
        if masks is not None:  # with any finite stand-in, a low enough legal logit would lose to it
            logits = logits.masked_fill(
                torch.as_tensor(masks, device=logits.device) == 0, -torch.inf
            )
        log_probs = logits.log_softmax(1)
        if log_probs.isnan().any():
            raise InputError(DIVERGED)
        return log_probs, values[:, None]


class PPOTrainer(Trainer):
    settings_type = PPOSettings
    settings: PPOSettings
    vec_env_type = SB3VecEnv

    def __init__(self, game: Game, settings: PPOSettings, network: PolicyValueNetwork) -> None:
        super().__init__(game, settings, network)
        self.env = self.vec_env_type(
            gymnasium.make_vec(game.env_id, settings.envs, on_illegal="raise", **game.rules)
        )
        self.model = MaskablePPO(
            NetworkPolicy,
            self.env,
            learning_rate=lambda _: (
                settings.learning_rate * max(1 - self.steps / settings.steps, 0)
            ),
            n_steps=settings.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.entropy_weight,
            policy_kwargs={"network": network, "left_out": self.left_out},
            device=next(network.parameters()).device,
        )
        self.model.set_logger(Logger(None, []))
        self.optimizer = self.model.policy.optimizer

    def left_out(self, states: Array) -> Array:
        """Which of `states` are kept for testing, as booleans [games]. Games pass through them unlearned."""
        return np.zeros(len(states), bool)

    def begin_interval(self, rng: np.random.Generator) -> None:
        super().begin_interval(rng)
        self.env.seed(int(rng.integers(2**62)))
        self.model.set_env(self.env, force_reset=True)

    def train_iteration(self) -> dict[str, float]:
        steps = self.settings.envs * self.settings.rollout_steps
        self.model.learn(steps, reset_num_timesteps=False)
        self.steps += steps
        logged = self.model.logger.name_to_value
        names = (
            "policy_gradient_loss",
            "value_loss",
            "approx_kl",
            "clip_fraction",
            "explained_variance",
        )
        return {name: logged[f"train/{name}"] for name in names} | {
            "entropy": -logged["train/entropy_loss"]
        }


class PencilPPOTrainer(PPOTrainer):
    """The learner takes a random seat, and each rollout meets a new opponent: a baseline, a checkpoint or itself.

    Every step and reward that PPO sees is then the learner's own. Feeding it both players' moves as one stream would
    credit the last mover's reward to both, and teach the first player to lose.
    """

    plain_defaults = _PLAIN_DEFAULTS | {"steps": 1_000_000, "checkpoint_every": 100_000}
    pool: tuple[Tensor, ...] = ()  # the weights of the latest checkpoints

    def left_out(self, states: Array) -> Array:
        return kept_from_training(states, self.game.rules["rows"])

    def begin_interval(self, rng: np.random.Generator) -> None:
        weights = parameters_to_vector(self.network.parameters()).detach()
        self.pool = (*self.pool, weights)[-self.settings.opponent_pool :]
        super().begin_interval(rng)

    def train_iteration(self) -> dict[str, float]:
        self.env.set_attr("opponent", self._draw_opponent())
        return super().train_iteration()

    def _draw_opponent(self) -> Agent:
        seed = int(self.rng.integers(2**62))
        if self.rng.random() < self.settings.baseline_share:
            return load_for(self.game, str(self.rng.choice(_BASELINE_OPPONENTS)), seed)
        network = copy.deepcopy(self.network)
        if self.rng.random() < 0.5:
            vector_to_parameters(self.pool[self.rng.integers(len(self.pool))], network.parameters())
        return load_for(self.game, PolicyAgent(network, sample=True), seed)

    def memory(self) -> dict[str, Tensor]:
        return {"past_selves": torch.stack(self.pool)}

    def restore_memory(self, memory: dict[str, Tensor]) -> None:
        self.pool = tuple(
            weights.to(self.model.device, copy=True) for weights in memory["past_selves"]
        )


class _ShapedRewards(SB3VecEnv):
    """Cards show the way before the first win; the bonus then makes winning matter more than getting close."""

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = super().step_wait()
        rewards /= self.get_attr("cards", 0)[0] or CARDS
        rewards[dones] += [
            _WIN_BONUS * infos[index]["is_success"] for index in np.flatnonzero(dones)
        ]
        return observations, rewards, dones, infos


class SolitairePPOTrainer(PPOTrainer):
    vec_env_type = _ShapedRewards
    plain_defaults = _PLAIN_DEFAULTS | {"steps": 3_000_000, "checkpoint_every": 300_000}

    @classmethod
    def defaults(cls, game: Game) -> PPOSettings:
        return PPOSettings(
            steps=1_500_000, checkpoint_every=150_000, width=128, envs=512, batch_size=1024
        )

    def train_iteration(self) -> dict[str, float]:
        self.env.set_attr(
            "cards", self.game.rules.get("cards")
        )  # for the games that start from now on
        return super().train_iteration()
