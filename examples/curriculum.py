"""Teach SB3's stock MlpPolicy the solitaire: python examples/curriculum.py [STEPS] [CARDS]

With no CARDS it climbs from 18 cards to whole deals. With CARDS, such as `2000000 18`, it stays on that rung.
"""

import sys

import gymnasium
import torch
from sb3_contrib import MaskablePPO

from blackhole_rl.agents import load
from blackhole_rl.envs import make_game
from blackhole_rl.training import SB3VecEnv

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
cards = int(sys.argv[2]) if len(sys.argv) > 2 else None
ladder = (
    {0: cards} if cards else {0: 18, 0.03: 27, 0.08: 33, 0.15: 39, 0.25: 45, 0.37: 51, 0.5: None}
)  # by progress
envs = gymnasium.make_vec(
    "BlackHole/Solitaire-v0", 512, cards=ladder[0], encoding="compact", reward="shaped"
)


def climb(*_):
    envs.cards = ladder[max(start for start in ladder if start * steps <= model.num_timesteps)]
    return True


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
    "MlpPolicy",
    SB3VecEnv(envs),
    lambda left: 2e-3 * left,
    policy_kwargs=network,
    seed=0,
    **settings,
)
model.learn(steps - steps % (512 * 16), callback=climb)  # whole rollouts, so as not to overshoot

game, agent = make_game("solitaire", cards=cards), load("solitaire", model)
states, played = game.initial(10_000, seed=10**9), 0  # starts that training never met
while not game.done(states).all():
    states, rewards, _ = game.step(states, agent.act_batch(*game.view(states)))
    played += rewards
print(
    f"Won {(played == (cards or 51)).mean():.1%} of new games, with {played.mean():.1f} cards on average"
)
