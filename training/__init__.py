"""Training agents.

To follow a run, read loop.py, trainer.py, and then one file in algorithms/.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .demo import run_demo
    from .loop import train
    from .sb3 import SB3VecEnv
    from .seeds import train_seeds
    from .settings import Settings
    from .trainer import Trainer

__all__ = ["SB3VecEnv", "Settings", "Trainer", "run_demo", "train", "train_seeds"]

_MODULES = {
    "SB3VecEnv": ".sb3",
    "Settings": ".settings",
    "Trainer": ".trainer",
    "run_demo": ".demo",
    "train": ".loop",
    "train_seeds": ".seeds",
}


def __getattr__(name: str) -> object:
    """Import a name on first use, so that `train --help` can read the settings without torch."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
