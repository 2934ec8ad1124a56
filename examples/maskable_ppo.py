"""Train SB3's stock MlpPolicy on the pencil game, and measure it: python examples/maskable_ppo.py [STEPS]"""

import sys

import gymnasium
import torch
from sb3_contrib import MaskablePPO

from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.training import SB3VecEnv

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
envs = SB3VecEnv(
    gymnasium.make_vec("BlackHole/Pencil-v0", 512)
)  # against a random opponent, in either seat
settings = {
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 2,
    "gamma": 1,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
}
network = {"net_arch": [128, 128], "activation_fn": torch.nn.ReLU}
model = MaskablePPO(
    "MlpPolicy", envs, lambda left: 2e-3 * max(left, 0), policy_kwargs=network, seed=0, **settings
)
model.learn(steps)

result = evaluate_pencil(model, against="random", games=1000, judge_from=16)
print(
    "Against random: {wins} wins, {draws} draws, {losses} losses, {illegal_moves} illegal moves".format(
        **result
    )
)
print(f"Best move found in {result['accuracy']['rate']:.1%} of solved positions")
