"""An algorithm of one's own: masked double DQN, which learns the 18-card solitaire.

    python examples/dqn.py
    blackhole train solitaire --algo examples/dqn.py:DQN --network mlp --encoding compact --cards 18

Double DQN is that of van Hasselt et al. (2016). The network's logits serve as Q-values. `train`
adds the run folder, the evaluation, the logs and resuming.
"""

import copy

import numpy as np
import torch

from blackhole_rl.training import Settings, Trainer, train

CARDS_IN_A_UNIT = 10  # Q-values count cards in tens, which keeps them near 1


class DQNSettings(Settings):
    """What a user may set, as a keyword of `train` or with `--set name=value`."""

    steps: int = 400_000
    envs: int = 256
    rollout_steps: int = 8  # in an iteration, after which the target network catches up
    buffer_size: int = 100_000
    batch_size: int = 256
    updates: int = 32  # in an iteration
    learning_rate: float = 2e-3
    epsilon: float = 0.1  # the share of moves that are random


class DQN(Trainer):
    """Learns the cards that each legal action leads to, from a buffer of its own recent moves."""

    settings_type = DQNSettings

    def __init__(self, game, settings, network):
        super().__init__(game, settings, network)
        self.optimizer = torch.optim.Adam(network.parameters(), fused=True)
        # The game is a pure function, so a state and an action are a whole transition.
        self.buffer = {"states": game.initial(0), "actions": np.empty(0, np.int64)}

    def begin_interval(self, rng):
        """Start new games after each checkpoint, so that none in progress need be saved."""
        super().begin_interval(rng)
        self.states = self.initial(self.settings.envs)

    def train_iteration(self):
        """Play a few moves in every game, and then learn from the buffer."""
        settings = self.settings
        share_left = 1 - self.steps / settings.steps
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * share_left

        for _ in range(settings.rollout_steps):
            self.play_one_step()

        target_network = copy.deepcopy(self.network)
        losses = []
        for _ in range(settings.updates):
            losses.append(self.update(target_network))
        return {"loss": np.mean(losses)}

    def best_actions(self, states):
        """For states [games, state size], the legal actions [games] of the highest Q-value."""
        q_values, _ = self.network.predict(states)
        legal = self.game.legal(states)
        return np.where(legal, q_values, -np.inf).argmax(axis=1)

    def play_one_step(self):
        """Make an epsilon-greedy move in every game, and replace the games that it ends."""
        legal = self.game.legal(self.states)
        # The noise is below 1, so the highest sum is always that of a legal action.
        noise = self.rng.random(legal.shape)
        random_actions = (legal + noise).argmax(axis=1)
        exploring = self.rng.random(len(legal)) < self.settings.epsilon
        actions = np.where(exploring, random_actions, self.best_actions(self.states))

        self.remember("states", self.states)
        self.remember("actions", actions)

        self.states, _, done = self.game.step(self.states, actions)
        self.states[done] = self.initial(done.sum())
        self.steps += len(actions)

    def remember(self, name, rows):
        """Add rows to one of the buffer's arrays, and drop the oldest if it is full."""
        joined = np.concatenate([self.buffer[name], rows])
        self.buffer[name] = joined[-self.settings.buffer_size :]

    def update(self, target_network):
        """Take one gradient step on a sample of the buffer. Returns the loss."""
        batch = self.rng.integers(len(self.buffer["actions"]), size=self.settings.batch_size)
        states = self.buffer["states"][batch]
        actions = self.buffer["actions"][batch]
        rows = np.arange(len(batch))
        next_states, cards, done = self.game.step(states, actions)

        # What makes it double: one network chooses the next action, and the other values it.
        next_q_values, _ = target_network.predict(next_states)
        next_actions = self.best_actions(next_states)
        future = np.where(done, 0, next_q_values[rows, next_actions])
        targets = self.network.tensor(cards / CARDS_IN_A_UNIT + future)

        q_values, _ = self.network(states)
        loss = torch.nn.functional.smooth_l1_loss(q_values[rows, actions], targets)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    def memory(self):
        """Save the buffer with each checkpoint, so that a run resumes exactly."""
        return {name: torch.from_numpy(array) for name, array in self.buffer.items()}

    def restore_memory(self, memory):
        self.buffer = {name: tensor.numpy() for name, tensor in memory.items()}


if __name__ == "__main__":
    train(
        "solitaire",
        DQN,
        network="mlp",
        encoding="compact",
        cards=18,
        out="runs/dqn",
        callback=print,
    )
