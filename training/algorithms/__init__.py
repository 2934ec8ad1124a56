"""The built-in training algorithms, one to a file. Their settings are in ../settings.py."""

from ..trainer import Trainer
from .alphazero import AlphaZeroTrainer
from .distill import DistillTrainer
from .ppo import PencilPPOTrainer, SolitairePPOTrainer
from .td import TDTrainer

# By game and then by name. "selfplay" is each game's way of learning from its own play alone.
ALGORITHMS: dict[str, dict[str, type[Trainer]]] = {
    "pencil": {
        "ppo": PencilPPOTrainer,
        "alphazero": AlphaZeroTrainer,
        "selfplay": AlphaZeroTrainer,
        "distill": DistillTrainer,
    },
    "solitaire": {
        "ppo": SolitairePPOTrainer,
        "td": TDTrainer,
        "selfplay": TDTrainer,
    },
}


def is_built_in(trainer_type: type[Trainer]) -> bool:
    """Whether this is one of the classes above, and not a user's."""
    return any(trainer_type in by_name.values() for by_name in ALGORITHMS.values())
