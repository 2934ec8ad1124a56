"""Training agents."""

from .demo import run_demo
from .loop import train
from .sb3 import SB3VecEnv

__all__ = ["SB3VecEnv", "run_demo", "train"]
