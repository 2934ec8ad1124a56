"""A network of one's own: a plain torch module over observations.

    python examples/own_network.py
    blackhole train pencil --network examples/own_network.py:Residual --out runs/residual
    blackhole evaluate pencil runs/residual --network examples/own_network.py:Residual

Any of the algorithms can train it.
"""

from torch import nn

from blackhole_rl.agents import load
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.training import train


class Residual(nn.Module):
    """A policy and a value that share one residual block. `train` passes the first two sizes."""

    def __init__(self, observation_size, actions, width=128):
        super().__init__()
        self.stem = nn.Linear(observation_size, width)
        self.block = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, width),
        )
        self.policy = nn.Linear(width, actions)
        self.value = nn.Linear(width, 1)

    def forward(self, observations):
        """Map observations [batch, size] to logits [batch, actions] and values [batch].

        The logits need no mask, since illegal actions are masked for us.
        """
        hidden = self.stem(observations).relu()
        hidden = hidden + self.block(hidden)
        logits = self.policy(hidden)
        values = self.value(hidden).squeeze(1)
        return logits, values


if __name__ == "__main__":
    train("pencil", "ppo", network=Residual, steps=500_000, out="runs/residual", progress=True)

    # A checkpoint holds no code, so loading it needs the class again.
    agent = load("pencil", "runs/residual", network=Residual)
    result = evaluate_pencil(agent, against="heuristic", games=200)
    print(f"It finds a best move in {result['accuracy']['rate']:.1%} of the suite's positions.")
