"""A network of one's own: a plain torch module over observations, which any of the algorithms can train.

python examples/own_network.py
blackhole train pencil --network examples/own_network.py:Residual --out runs/residual
blackhole evaluate pencil runs/residual --network examples/own_network.py:Residual
"""

from torch import nn

from blackhole_rl.agents import load
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.training import train


class Residual(nn.Module):
    def __init__(self, observation_size, actions, width=128):
        super().__init__()
        self.stem = nn.Linear(observation_size, width)
        self.block = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.policy, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def forward(self, observations):
        """Logits [batch, actions], which need no mask, and values [batch]."""
        hidden = self.stem(observations).relu()
        hidden = hidden + self.block(hidden)
        return self.policy(hidden), self.value(hidden).squeeze(1)


if __name__ == "__main__":
    train("pencil", "ppo", network=Residual, steps=500_000, out="runs/residual", progress=True)
    result = evaluate_pencil(
        load("pencil", "runs/residual", network=Residual), "heuristic", games=200
    )
    print(f"It finds a best move in {result['accuracy']['rate']:.1%} of the suite's positions.")
