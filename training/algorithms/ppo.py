"""PPO (Schulman et al., 2017) with invalid action masking (Huang and Ontañón, 2022).

The rollouts and the update are those of sb3-contrib's MaskablePPO. What is ours is the network, the
opponents in the pencil game, and the solitaire's reward.
"""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Space
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvStepReturn
from torch import Tensor

from ...agents.base import Agent
from ...agents.learned import PolicyAgent
from ...agents.loading import load_for
from ...core.arrays import Booleans, Masks, States
from ...core.checks import UserCodeError
from ...envs.game import Game
from ...envs.pencil.game import Pencil
from ...envs.solitaire.rules import CARDS
from ...evaluation.pencil.holdout import kept_from_training
from ...networks.base import PolicyValueNetwork
from ...networks.module_state import copy_module
from ..legacy import OPPONENT_POOL_KEY
from ..sb3 import SB3VecEnv
from ..settings import PRESETS, PPOSettings
from ..symmetric_views import SymmetricViews
from ..trainer import Metrics, Trainer, annealed_learning_rate, draw_seed, not_finite

_BASELINE_OPPONENTS = ("random", "greedy", "heuristic", "heuristic")  # the best, twice as often
_POOL_SHARE = 0.5  # of the rollouts against a network, those against an earlier checkpoint
_WIN_BONUS = 1.0
_ADAM_EPSILON = 1e-5  # as in SB3's own policies
_SB3_METRICS = (
    "policy_gradient_loss",
    "value_loss",
    "approx_kl",
    "clip_fraction",
    "explained_variance",
)


class PPOTrainer(Trainer):
    """What both games' PPO share. An iteration is one rollout, and the update on it."""

    settings_type = PPOSettings
    settings: PPOSettings
    network: PolicyValueNetwork
    vec_env_type = SB3VecEnv

    def __init__(self, game: Game, settings: PPOSettings, network: PolicyValueNetwork) -> None:
        super().__init__(game, settings, network)
        envs = gymnasium.make_vec(game.env_id, settings.envs, on_illegal="raise", **game.rules)
        self.env: VecEnv = self.vec_env_type(envs)
        if settings.augment:
            self.env = SymmetricViews(self.env, game.standard, lambda: draw_seed(self.rng))
        self.model = MaskablePPO(
            NetworkPolicy,
            self.env,
            # SB3's own measure of progress would start again with each iteration.
            learning_rate=lambda _progress: annealed_learning_rate(self),
            n_steps=settings.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.entropy_weight,
            policy_kwargs={"network": network, "held_out": self.held_out},
            device=network.device,
        )
        self.model.set_logger(Logger(folder=None, output_formats=[]))
        self.optimizer = self.model.policy.optimizer

    def held_out(self, states: States) -> Booleans:
        """Which of `states` are kept for testing, [games]. Games pass through them unlearned."""
        return np.zeros(len(states), bool)

    def begin_interval(self, rng: np.random.Generator) -> None:
        super().begin_interval(rng)
        self.env.seed(draw_seed(rng))
        self.model.set_env(self.env, force_reset=True)

    def train_iteration(self) -> Metrics:
        steps = self.settings.envs * self.settings.rollout_steps
        self.model.learn(steps, reset_num_timesteps=False)
        self.steps += steps

        logged = self.model.logger.name_to_value
        metrics = {name: logged[f"train/{name}"] for name in _SB3_METRICS}
        metrics["entropy"] = -logged["train/entropy_loss"]
        return metrics


class PencilPPOTrainer(PPOTrainer):
    """PPO against a new opponent in each rollout: a baseline, an earlier checkpoint, or itself.

    The learner takes a random seat and the env plays the other, so every step and reward that PPO
    sees is the learner's own. Feeding it both players' moves as one stream would credit the last
    mover's reward to both, and teach the first player to lose.
    """

    plain_defaults = PRESETS["plain pencil ppo"]
    game: Pencil

    def __init__(self, game: Pencil, settings: PPOSettings, network: PolicyValueNetwork) -> None:
        super().__init__(game, settings, network)
        self.pool: list[Tensor] = []  # the latest checkpoints' weights, each as one vector
        try:
            copy_module(network)
        except Exception as error:
            raise UserCodeError(
                "pencil PPO plays against copies of the network, and this one cannot be copied: "
                f"{type(error).__name__}: {error}"
            ) from error

    @classmethod
    def graph_defaults(cls, game: Game) -> dict[str, Any]:
        return PRESETS["graph pencil ppo"]

    def held_out(self, states: States) -> Booleans:
        return kept_from_training(states, self.game.rows)

    def begin_interval(self, rng: np.random.Generator) -> None:
        self.pool.append(_as_vector(self.network))
        self.pool = self.pool[-self.settings.opponent_pool :]
        super().begin_interval(rng)

    def train_iteration(self) -> Metrics:
        self.env.set_attr("opponent", self._draw_opponent())
        return super().train_iteration()

    def _draw_opponent(self) -> Agent:
        seed = draw_seed(self.rng)
        if self.rng.random() < self.settings.baseline_share:
            baseline = str(self.rng.choice(_BASELINE_OPPONENTS))
            return load_for(self.game, baseline, seed)

        network = copy_module(self.network)
        if self.rng.random() < _POOL_SHARE:
            weights = self.pool[self.rng.integers(len(self.pool))]
            _set_weights(network, weights)
        return load_for(self.game, PolicyAgent(network, sample=True), seed)

    def memory(self) -> dict[str, Tensor]:
        return {OPPONENT_POOL_KEY: torch.stack(self.pool)}

    def restore_memory(self, memory: dict[str, Tensor]) -> None:
        device = self.model.device
        self.pool = [weights.to(device, copy=True) for weights in memory[OPPONENT_POOL_KEY]]


# Torch's own pair of these functions needs weights of one dtype, in the default memory format.


def _as_vector(network: PolicyValueNetwork) -> Tensor:
    return torch.cat([weights.detach().reshape(-1) for weights in network.parameters()])


@torch.no_grad()
def _set_weights(network: PolicyValueNetwork, vector: Tensor) -> None:
    parameters = list(network.parameters())
    pieces = vector.split([weights.numel() for weights in parameters])
    for weights, piece in zip(parameters, pieces, strict=True):
        weights.copy_(piece.view(weights.shape))


class _ShapedRewards(SB3VecEnv):
    """The solitaire, in which a game's cards share a reward of 1, and a win earns a bonus.

    Cards show the way before the first win. The bonus then makes winning matter more than getting
    close.
    """

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = super().step_wait()
        (short_start,) = self.get_attr("cards", indices=0)
        rewards /= CARDS if short_start is None else short_start

        bonuses = [_WIN_BONUS * infos[index]["is_success"] for index in np.flatnonzero(dones)]
        rewards[dones] += bonuses
        return observations, rewards, dones, infos


class SolitairePPOTrainer(PPOTrainer):
    """PPO on the solitaire, with shaped rewards."""

    plain_defaults = PRESETS["plain solitaire ppo"]
    vec_env_type = _ShapedRewards

    @classmethod
    def defaults(cls, game: Game) -> PPOSettings:
        return PPOSettings(**PRESETS["solitaire ppo"])

    @classmethod
    def graph_defaults(cls, game: Game) -> dict[str, Any]:
        return PRESETS["graph solitaire ppo"]

    def train_iteration(self) -> Metrics:
        # Follow the curriculum, in the games that start from now on.
        self.env.set_attr("cards", self.game.rules.get("cards"))
        self.env.set_attr("uniform", self.game.rules.get("uniform", False))
        return super().train_iteration()


class NetworkPolicy(MaskableActorCriticPolicy):
    """One of our networks, which are called on states, as an SB3 policy.

    Args:
        observation_space, action_space, lr_schedule: as for any SB3 policy.
        network: gives the logits and the values.
        held_out: says which states are to give no gradient.
    """

    def __init__(
        self,
        observation_space: Space[object],
        action_space: Space[object],
        lr_schedule: Schedule,
        network: PolicyValueNetwork,
        held_out: Callable[[States], Booleans],
    ) -> None:
        super().__init__(observation_space, action_space, lr_schedule, net_arch=[])
        del self.action_net, self.value_net  # SB3's heads; the network has its own
        self.network = network
        self.held_out = held_out
        self.optimizer = torch.optim.Adam(network.parameters(), eps=_ADAM_EPSILON, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Masks | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Act in a rollout. Returns actions [batch], values [batch, 1] and log-probs [batch]."""
        log_probs, values = self._log_probs_and_values(self._decode(obs), action_masks)
        if deterministic:
            actions = log_probs.argmax(1, keepdim=True)
        else:
            actions = log_probs.exp().multinomial(1)
        return actions.squeeze(1), values, log_probs.gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For an update. Returns values [batch, 1], log-probs [batch] and entropies [batch]."""
        states = self._decode(obs)
        log_probs, values = self._log_probs_and_values(states, action_masks)

        held_out = self.network.tensor(self.held_out(states))[:, None]
        log_probs = torch.where(held_out, log_probs.detach(), log_probs)
        values = torch.where(held_out, values.detach(), values)

        entropies = -(log_probs.exp() * log_probs.nan_to_num(neginf=0)).sum(1)
        return values, log_probs.gather(1, actions[:, None]).squeeze(1), entropies

    def predict_values(self, obs: PyTorchObs) -> Tensor:
        """The values [batch, 1] at the end of a rollout."""
        assert isinstance(obs, Tensor)
        _, values = self._log_probs_and_values(self._decode(obs), masks=None)
        return values

    def _decode(self, observations: Tensor) -> States:
        """SB3 holds observations [batch, observation size], and our networks read states."""
        return self.network.game.decode_visible(observations.cpu().numpy())

    def _log_probs_and_values(
        self, states: States, masks: Masks | Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The policy's log-probabilities [batch, actions], and the values [batch, 1]."""
        logits, values = self.network(states)
        if masks is not None:
            # With any finite stand-in for -inf, a low enough legal logit would lose to it.
            illegal = torch.as_tensor(masks, device=logits.device) == 0
            logits = logits.masked_fill(illegal, -torch.inf)
        log_probs = logits.log_softmax(1)
        if log_probs.isnan().any() or values.isnan().any():
            raise not_finite(self.network)
        return log_probs, values[:, None]
