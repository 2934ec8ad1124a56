"""An algorithm of one's own: masked double DQN (van Hasselt et al., 2016), which learns the 18-card solitaire.

    python examples/dqn.py
    blackhole train solitaire --algo examples/dqn.py:DQN --network mlp --encoding compact --cards 18

The network's logits serve as Q-values. `train` adds the run folder, the evaluation, the logs and resuming.
"""

import copy

import numpy as np
import torch

from blackhole_rl.training import Settings, Trainer, train


class DQNSettings(Settings):
    steps: int = 400_000
    envs: int = 256
    rollout_steps: int = 8  # in an iteration, after which the target network catches up
    buffer_size: int = 100_000
    batch_size: int = 256
    updates: int = 32  # in an iteration
    learning_rate: float = 2e-3
    epsilon: float = 0.1


class DQN(Trainer):
    settings_type = DQNSettings

    def __init__(self, game, settings, network):
        super().__init__(game, settings, network)
        self.optimizer = torch.optim.Adam(network.parameters(), fused=True)
        # The game is a pure function, so a state and an action are a whole transition.
        self.buffer = {"states": game.initial(0), "actions": np.empty(0, np.int64)}

    def begin_interval(self, rng):
        super().begin_interval(rng)
        self.states = self.initial(self.settings.envs)

    def train_iteration(self):
        settings, target = self.settings, copy.deepcopy(self.network)
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (
            1 - self.steps / settings.steps
        )
        for _ in range(settings.rollout_steps):
            self.play_one_step()
        return {"loss": np.mean([self.update(target) for _ in range(settings.updates)])}

    def best_actions(self, states):
        q_values, _ = self.network.predict(states)
        return np.where(self.game.legal(states), q_values, -np.inf).argmax(axis=1)

    def play_one_step(self):
        legal = self.game.legal(self.states)
        random_actions = (legal + self.rng.random(legal.shape)).argmax(axis=1)
        exploring = self.rng.random(len(legal)) < self.settings.epsilon
        actions = np.where(exploring, random_actions, self.best_actions(self.states))
        for name, new in ("states", self.states), ("actions", actions):
            self.buffer[name] = np.concatenate([self.buffer[name], new])[
                -self.settings.buffer_size :
            ]
        self.states, _, done = self.game.step(self.states, actions)
        self.states[done] = self.initial(done.sum())
        self.steps += len(actions)

    def update(self, target):
        batch = self.rng.integers(len(self.buffer["actions"]), size=self.settings.batch_size)
        states, actions, rows = (
            self.buffer["states"][batch],
            self.buffer["actions"][batch],
            np.arange(len(batch)),
        )
        after, cards, done = self.game.step(states, actions)
        future = target.predict(after)[0][rows, self.best_actions(after)]
        wanted = self.network.tensor(cards / 10 + np.where(done, 0, future))
        loss = torch.nn.functional.smooth_l1_loss(self.network(states)[0][rows, actions], wanted)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    # With the buffer saved, a resumed run is exactly the run that was interrupted.

    def memory(self):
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
