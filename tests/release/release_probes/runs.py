"""Tiny training runs, which load and resume from their folders."""

import csv
import json
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import llvmlite.binding
import numpy as np
from safetensors import safe_open

from blackhole_rl.agents import load
from blackhole_rl.envs import Board, Position
from blackhole_rl.training import train, train_seeds

from .answers import stable

SEED = 1
TINY = {"width": 8, "layers": 1, "evaluation_games": 2, "steps": 64, "checkpoint_every": 32}
ROLLOUTS = {"batch_size": 16, "envs": 4, "rollout_steps": 8}
SEARCHES = {"batch_size": 16, "rows": 5, "games": 3, "simulations": 4}
LABELS = {"batch_size": 16, "rows": 5, "positions": 16, "most_empty": 6}
ADAM = {"optimizer": "adam"}
USERS_NETWORK = "learners.py:Normalized"
USERS_TRAINER = "learners.py:Reinforce"

PENCIL_POSITIONS = ("b", "b g", "b g f", "h c d j", "j b e a h")
DEALS = range(1, 13)


@dataclass(frozen=True)
class Run:
    game: str
    algo: str
    options: dict  # rules and settings, beyond `TINY`
    network: str | None = None

    def train(self, folder, **arguments):
        options = TINY | self.options | arguments
        train(self.game, self.algo, out=folder, network=self.network, seed=SEED, **options)

    def half_finish(self, folder):
        """Begin the run, and stop it after its first checkpoint, as Ctrl-C would."""
        with suppress(KeyboardInterrupt):
            self.train(folder, progress=_interrupt_once_stored(Path(folder, "progress.csv")))

    def users_classes(self):
        """The arguments that must be given again to resume it."""
        classes = {}
        if self.algo == USERS_TRAINER:
            classes["algo"] = self.algo
        if self.network == USERS_NETWORK:
            classes["network"] = self.network
        return classes

    def load(self, folder):
        rules = standard_rules(folder)
        return load(self.game, folder, seed=0, network=self.users_classes().get("network"), **rules)

    def moves(self, folder):
        """What the agent in the folder plays in a few positions."""
        rules = standard_rules(folder)
        if self.game == "pencil":
            views = [Position(moves, **rules).observe() for moves in PENCIL_POSITIONS]
        else:
            views = [Board.deal(number).observe(**rules) for number in DEALS]
        agent = self.load(folder)
        return [agent.act(observation, mask) for observation, mask in views if mask.any()]


RUNS = {
    "pencil-ppo": Run("pencil", "ppo", ROLLOUTS | {"rows": 5}),
    "pencil-selfplay": Run("pencil", "selfplay", SEARCHES),
    "pencil-distill": Run("pencil", "distill", LABELS),
    "solitaire-ppo": Run("solitaire", "ppo", ROLLOUTS | {"wrap": False}),
    # SOAP's state for these two networks would be too large for a sample.
    "solitaire-selfplay": Run("solitaire", "selfplay", ROLLOUTS | ADAM | {"width": 4}),
    "solitaire-selfplay-hidden": Run(
        "solitaire", "selfplay", ROLLOUTS | ADAM | {"width": 4, "hidden": True}
    ),
    "mlp-distill": Run("pencil", "distill", LABELS | ADAM | {"width": 4}, network="mlp"),
    "mlp-curriculum": Run(
        "solitaire", "ppo", ROLLOUTS | {"width": 4, "encoding": "compact", "cards": [6, 12]}
    ),
    "users-network-ppo": Run("pencil", "ppo", ROLLOUTS | {"rows": 5}, USERS_NETWORK),
    "users-network-alphazero": Run("pencil", "alphazero", SEARCHES | ADAM, USERS_NETWORK),
    "users-network-td": Run("solitaire", "td", ROLLOUTS | {"cards": 6}, USERS_NETWORK),
    "users-trainer": Run(
        "solitaire", USERS_TRAINER, {"cards": 12, "games": 3, "keep_checkpoints": True}
    ),
}


def _interrupt_once_stored(path):
    def interrupt(done, total, note):
        if path.exists():
            raise KeyboardInterrupt

    return interrupt


def read_plan(folder):
    return stable(json.loads(Path(folder, "run.json").read_text()))


def standard_rules(folder):
    """The rules of the game that the run's agent plays, whatever it was trained on."""
    rules = read_plan(folder)["rules"]
    return {name: rules[name] for name in ("rows", "hidden", "wrap") if name in rules}


def read_log(folder):
    """The rows of progress.csv, as text."""
    return list(csv.DictReader(Path(folder, "progress.csv").read_text().splitlines()))


def outcome(folder):
    """What a finished run stored. Its `figures` are torch's floats, and its `layout` is exact."""
    log = []
    for row in stable(read_log(folder)):
        log.append({column: float(text) for column, text in row.items() if text})

    with safe_open(Path(folder, "latest.safetensors"), "numpy") as checkpoint:
        metadata = json.loads(checkpoint.metadata()["blackhole_rl"])
        names = checkpoint.keys()
        weights = {name: checkpoint.get_tensor(name) for name in names}
    del metadata["sha256"]

    plan = read_plan(folder)
    del plan["version"]  # a format may gain a version
    del metadata["version"]
    return {
        "layout": {
            "plan": plan,
            "metadata": metadata,
            "shapes": {name: list(tensor.shape) for name, tensor in weights.items()},
            "columns": dict.fromkeys(log[-1], True),
        },
        "figures": {
            "log": log,
            "norms": {name: float(np.linalg.norm(tensor)) for name, tensor in weights.items()},
        },
    }


def magnifies_rounding(recorded_outcome):
    """Whether a run repeats only where the last bits of its floats do.

    They decide the eigenvectors that SOAP takes of singular matrices. Other runs stay close
    everywhere.
    """
    settings = recorded_outcome["layout"]["plan"]["settings"]
    return settings.get("optimizer") == "soap"


def arithmetic():
    """What decides the last bits of a float."""
    found = {library: version(library) for library in ("torch", "numpy", "numba")}
    found["cpu"] = llvmlite.binding.get_host_cpu_name()
    return found


# Several seeds


SEEDS = [0, 1, 2]
SEEDS_OPTIONS = TINY | ROLLOUTS | {"width": 2, "cards": 6, "network": "mlp"}


def half_finish_seeds(folder):
    """Leave the first seed finished, the second half finished, and the third not begun."""
    interrupt = _interrupt_once_stored(Path(folder, "seed-1/progress.csv"))
    with suppress(KeyboardInterrupt):
        train_seeds("solitaire", seeds=SEEDS, out=folder, progress=interrupt, **SEEDS_OPTIONS)


def finish_seeds(folder):
    """Resume the seeds with no setting given, and return the outcome of each."""
    result = train_seeds("solitaire", seeds=SEEDS, out=folder, resume=True)
    return {str(run["seed"]): outcome(run["run"]) for run in result["runs"]}
