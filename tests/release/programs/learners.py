"""A network and an algorithm."""

import torch
from torch import nn

from blackhole_rl.training import Settings, Trainer


class Normalized(nn.Module):
    """Has buffers as well as weights, and behaves differently while it is trained."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(observation_size, 6, bias=False), nn.BatchNorm1d(6), nn.Tanh()
        )
        self.policy = nn.Linear(6, actions)
        self.value = nn.Linear(6, 1)

    def forward(self, observations):
        hidden = self.body(observations)
        return self.policy(hidden), self.value(hidden).squeeze(1)


class ReinforceSettings(Settings):
    games: int = 4
    learning_rate: float = 0.01


class Reinforce(Trainer):
    """REINFORCE for the solitaire, with a running baseline that it carries over checkpoints."""

    settings_type = ReinforceSettings

    def __init__(self, game, settings, network):
        super().__init__(game, settings, network)
        self.optimizer = torch.optim.Adam(network.module.parameters(), settings.learning_rate)
        self.baseline = torch.zeros(())

    def memory(self):
        return {"baseline": self.baseline}

    def restore_memory(self, memory):
        self.baseline = memory["baseline"]

    def begin_interval(self, rng):
        super().begin_interval(rng)
        self.iterations = 0

    def train_iteration(self):
        states = self.initial(self.settings.games)
        _, first_values = self.network.predict(states)

        log_probs = 0
        cards = 0
        while not self.game.done(states).all():
            self.steps += (~self.game.done(states)).sum()
            logits, _ = self.network(states)
            legal = self.network.tensor(self.game.legal(states))
            policy = torch.distributions.Categorical(logits=logits.masked_fill(~legal, -torch.inf))
            actions = policy.sample()
            states, rewards, _ = self.game.step(states, actions.numpy())
            log_probs = log_probs + policy.log_prob(actions)
            cards = cards + rewards

        returns = self.network.tensor(cards)
        loss = -(log_probs * (returns - self.baseline)).mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()

        self.baseline = self.baseline.lerp(returns.mean(), 0.5)
        self.iterations += 1
        return {
            "baseline": self.baseline.item(),
            "first_value": first_values.mean(),
            "iterations": self.iterations,
            "draw": self.rng.random(),
        }
