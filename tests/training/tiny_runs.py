"""What the training tests share: settings for runs of a moment, and readers of their folders."""

import csv
from pathlib import Path

ROOT = Path(__file__).parents[2]
FORMATS = ROOT / "tests/fixtures/formats"

# Three checkpoints. Every test that can uses this `evaluation_games` and board, since the
# validation positions are solved once for each pair.
TINY = {
    "steps": 96,
    "checkpoint_every": 32,
    "evaluation_games": 2,
    "width": 8,
    "layers": 1,
    "batch_size": 16,
}
TINY_ROLLOUTS = TINY | {"envs": 4, "rollout_steps": 4}
TINY_PENCIL_PPO = TINY_ROLLOUTS | {"rows": 5}
TINY_ALPHAZERO = TINY | {"rows": 5, "games": 2, "simulations": 4, "replay_ratio": 2}
TINY_DISTILL = TINY | {"rows": 5, "positions": 16, "most_empty": 6, "replay_ratio": 2}


def weights(folder):
    """The bytes of a run's last checkpoint."""
    return Path(folder, "latest.safetensors").read_bytes()


def log(folder):
    """A run's progress.csv, as text, without the times."""
    with Path(folder, "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        del row["seconds"]
    return rows
