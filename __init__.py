"""Reinforcement learning for two games called Black Hole: a pencil game for two, and a solitaire.

Importing this package registers their environments:

    gymnasium.make("BlackHole/Solitaire-v0")
    gymnasium.make("BlackHole/Pencil-v0")              # one learner, against an opponent
    pettingzoo.make("aec", "BlackHole/Pencil-v0")      # both players

`gymnasium.make_vec` takes the same ids, and steps a whole batch of games in one array.
"""

import gymnasium
import pettingzoo

__version__ = "0.2.0"
__all__ = ["__version__"]

pettingzoo.register(
    "aec",
    "BlackHole/Pencil-v0",
    entry_point="blackhole_rl.envs.pencil.aec:PencilAECEnv",
)
gymnasium.register(
    "BlackHole/Pencil-v0",
    entry_point="blackhole_rl.envs.pencil.env:PencilEnv",
    vector_entry_point="blackhole_rl.envs.pencil.vector:PencilVectorEnv",
)
gymnasium.register(
    "BlackHole/Solitaire-v0",
    entry_point="blackhole_rl.envs.solitaire.env:SolitaireEnv",
    vector_entry_point="blackhole_rl.envs.solitaire.vector:SolitaireVectorEnv",
    # Each of these two wrappers would be a large share of a step. The env checks the order itself.
    order_enforce=False,
    disable_env_checker=True,
)
