"""Reinforcement learning for the two Black Hole games. Importing this package registers the environments."""

import gymnasium
import pettingzoo

__version__ = "0.2.0"
__all__ = ["__version__"]

pettingzoo.register(
    "aec", "BlackHole/Pencil-v0", entry_point="blackhole_rl.envs.pencil.aec:PencilAECEnv"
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
    order_enforce=False,  # the env checks the order itself, and each wrapper is a large share of a step
    disable_env_checker=True,
)
