"""Teach SB3's stock MlpPolicy the solitaire, on starts that grow longer as it learns.

    python examples/curriculum.py [STEPS] [CARDS]

With no CARDS it climbs from 18 cards to whole deals. With CARDS, as in `2000000 18`, it stays on
that rung.
"""

import sys

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO

from blackhole_rl.agents import load
from blackhole_rl.envs import make_game
from blackhole_rl.training import SB3VecEnv

# From each share of the training on, the cards in a start. Any start with a number can be won.
# None is a shuffled deal, which may not be.
LADDER = {0: 18, 0.03: 27, 0.08: 33, 0.15: 39, 0.25: 45, 0.37: 51, 0.5: None}
CARDS_IN_A_DEAL = 51

ENVS = 512
ROLLOUT_STEPS = 16  # in each env, between updates
LEARNING_RATE = 2e-3

TEST_GAMES = 10_000
TEST_SEED = 10**9  # far from training's seeds, so that these starts are new

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
cards = int(sys.argv[2]) if len(sys.argv) > 2 else None
ladder = {0: cards} if cards else LADDER


def falling_learning_rate(share_left):
    return LEARNING_RATE * share_left


def climb(_locals, _globals):
    """Give new games the highest rung that training has reached. SB3 calls this at every step."""
    for share, rung in ladder.items():
        if model.num_timesteps >= share * steps:
            highest_rung = rung
    envs.cards = highest_rung
    return True  # go on training


# Train.
envs = gymnasium.make_vec(
    "BlackHole/Solitaire-v0", ENVS, cards=ladder[0], encoding="compact", reward="shaped"
)
model = MaskablePPO(
    "MlpPolicy",
    SB3VecEnv(envs),
    learning_rate=falling_learning_rate,
    n_steps=ROLLOUT_STEPS,
    batch_size=1024,
    n_epochs=2,
    gamma=1,
    gae_lambda=0.8,
    ent_coef=0.01,
    policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
    seed=0,
)
# SB3 finishes any rollout that it begins, so round down to keep within the steps.
steps_in_a_rollout = ENVS * ROLLOUT_STEPS
rollouts = steps // steps_in_a_rollout
model.learn(rollouts * steps_in_a_rollout, callback=climb)

# Play new games of the last rung, all at once.
game = make_game("solitaire", cards=cards)
agent = load("solitaire", model)
states = game.initial(TEST_GAMES, seed=TEST_SEED)
cards_played = np.zeros(TEST_GAMES)
while not game.done(states).all():
    observations, masks = game.view(states)
    actions = agent.act_batch(observations, masks)
    states, rewards, _ = game.step(states, actions)
    cards_played += rewards

won = cards_played == (cards or CARDS_IN_A_DEAL)
print(f"Won {won.mean():.1%} of new games, with {cards_played.mean():.1f} cards on average")
