"""Train SB3's stock MlpPolicy on the pencil game, and measure it.

    python examples/maskable_ppo.py [STEPS]

The env plays a random opponent, and gives the learner either seat.
"""

import sys

import gymnasium
import torch
from sb3_contrib import MaskablePPO

from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.training import SB3VecEnv

ENVS = 512
LEARNING_RATE = 2e-3


def falling_learning_rate(share_left):
    """Fall linearly to 0. The last rollout may overshoot, which leaves a share below 0."""
    return LEARNING_RATE * max(share_left, 0)


steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000

envs = gymnasium.make_vec("BlackHole/Pencil-v0", ENVS)
model = MaskablePPO(
    "MlpPolicy",
    SB3VecEnv(envs),
    learning_rate=falling_learning_rate,
    n_steps=16,
    batch_size=1024,
    n_epochs=2,
    gamma=1,
    gae_lambda=0.8,
    ent_coef=0.01,
    policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
    seed=0,
)
model.learn(steps)

result = evaluate_pencil(model, against="random", games=1000, judge_from=16)
print(
    f"Against random: {result['wins']} wins, {result['draws']} draws, {result['losses']} losses, "
    f"{result['illegal_moves']} illegal moves"
)
print(f"Best move found in {result['accuracy']['rate']:.1%} of solved positions")
