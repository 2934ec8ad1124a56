"""Writing a run's folder, and resuming from it. docs/formats.md lists what it holds."""

import csv
import io
import json
import time
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from ..core.checks import InputError
from ..core.files import stamp, write_file
from ..core.versions import library_versions
from ..evaluation.runs import LOG, PLAN, VERSION, Plan, Row, measure
from ..networks.checkpoint import load_tensors, save_network, save_tensors
from .trainer import Trainer


class RunFolder:
    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self.plan, self.state_file = path, plan, path / "state.safetensors"
        self.best, self.latest = path / "best.safetensors", path / "latest.safetensors"
        self.log: list[Row] = []
        self._tensorboard: SummaryWriter | None = None

    def close(self) -> None:
        if self._tensorboard:
            self._tensorboard.close()

    def write_plan(self) -> None:
        document = {**stamp("run", VERSION), **self.plan, "versions": library_versions()}
        write_file(self.path / PLAN, json.dumps(document, indent=2))

    def restore(self, trainer: Trainer) -> None:
        """Bring the trainer, the log and the other files to the last checkpoint, if there was one."""
        if not self.state_file.exists():
            if (self.path / LOG).exists():
                raise InputError(f"{self.state_file} is missing, so this run cannot go on")
            return
        tensors, metadata = load_tensors(self.state_file, "training-state", VERSION)
        try:
            self.log = metadata["log"]
            trainer.restore(tensors, int(self.log[-1]["steps"]))
            fits = (
                metadata.get("run", self._identity()) == self._identity()
                and tensors.keys() <= trainer.state().keys()
            )
        except (LookupError, TypeError, ValueError, RuntimeError):
            fits = False
        if not fits:
            raise InputError(
                f"{self.state_file} does not fit the run in {self.path / PLAN}: put back this run's own, or start again"
            )
        if not self.best.exists() and self.best_row() is not self.log[-1]:
            raise InputError(
                f"{self.best} is missing, and the state holds only later weights: put it back, or copy another "
                f"checkpoint there, such as {self.latest.name}"
            )
        self._publish(trainer)

    def checkpoint(self, trainer: Trainer, row: Row) -> None:
        """The state file goes first: the rest follows from it, so `restore` can finish what a kill cuts short."""
        self.log.append(row)
        metadata = stamp("training-state", VERSION) | {"run": self._identity(), "log": self.log}
        save_tensors(self.state_file, trainer.state(), metadata)
        self._publish(trainer)

    def best_row(self) -> Row:
        column = measure(self.log)
        return max(reversed(self.log), key=lambda row: row[column])

    def _identity(self) -> dict[str, Any]:
        return {
            name: self.plan.get(name)
            for name in ("game", "rules", "algo", "seed", "network", "curriculum")
        }

    def _publish(self, trainer: Trainer) -> None:
        training = {"algo": self.plan["algo"], "seed": self.plan["seed"], "steps": trainer.steps}
        training |= {"acts_by": trainer.acts_by}
        save_network(self.latest, trainer.network, training)
        if trainer.settings.keep_checkpoints:
            save_network(
                self.path / f"checkpoints/step-{trainer.steps}.safetensors",
                trainer.network,
                training,
            )
        if self.best_row() is self.log[-1]:
            save_network(self.best, trainer.network, training)
        self._write_csv()
        self._write_events()

    def _write_csv(self) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(
            text, list({name: None for row in self.log for name in row}), lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows(self.log)
        write_file(self.path / LOG, text.getvalue())

    def _write_events(self) -> None:
        rows, started = self.log[-1:], time.time() - self.log[-1]["seconds"]
        if (
            self._tensorboard is None
        ):  # a kill may have left an earlier file short, so the whole log replaces it
            for earlier in self.path.glob("tensorboard/events.out.tfevents.*.blackhole"):
                earlier.unlink()
            rows, self._tensorboard = (
                self.log,
                SummaryWriter(self.path / "tensorboard", filename_suffix=".blackhole"),
            )
        for row in rows:
            for name in row.keys() - {"steps", "seconds"}:
                self._tensorboard.add_scalar(
                    name, row[name], int(row["steps"]), started + row["seconds"]
                )
        self._tensorboard.flush()
