"""A run's folder. docs/formats.md lists what it holds."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from ..agents.checkpoint import load_tensors, save_network, save_tensors
from ..core.files import parse_document, stamp, write_file
from ..core.versions import library_versions
from .trainer import Trainer

VERSION = 1
Row = dict[str, float]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan_file, self.state_file = path / "run.json", path / "state.safetensors"
        self.best, self.latest = path / "best.safetensors", path / "latest.safetensors"
        self.log: list[Row] = []

    def is_used(self) -> bool:
        """Whether anything is here but the leavings of a run that was killed before it began."""
        entries = self.path.iterdir() if self.path.exists() else ()
        return any(entry.name != ".lock" and entry.suffix != ".partial" for entry in entries)

    def read_plan(self) -> dict[str, Any]:
        if not self.plan_file.is_file():
            raise ValueError(f"{self.path} is not a run folder: it has no {self.plan_file.name}")
        plan = parse_document(self.plan_file.read_bytes(), "run", VERSION, self.plan_file)
        for key, kind in {"game": str, "rules": dict, "algo": str, "seed": int, "settings": dict}.items():
            if not isinstance(plan.get(key), kind):
                raise ValueError(f"{self.plan_file} is damaged: {key} is missing or wrong")
        return plan

    def write_plan(self, plan: dict[str, Any]) -> None:
        write_file(
            self.plan_file, json.dumps(stamp("run", VERSION) | plan | {"versions": library_versions()}, indent=2)
        )

    def restore(self, trainer: Trainer) -> None:
        """Bring the trainer and the log to the last checkpoint, if there was one."""
        if not self.state_file.exists():
            if self.latest.exists() and (self.path / "progress.csv").exists():
                raise ValueError(f"{self.state_file} is missing, so this run cannot go on")
            return
        tensors, metadata = load_tensors(self.state_file, "training-state", VERSION)
        try:
            self.log = metadata["log"]
            trainer.restore(tensors, int(self.log[-1]["steps"]))
        except (LookupError, TypeError, ValueError, RuntimeError):
            raise ValueError(f"{self.state_file} does not fit the settings in {self.plan_file}") from None
        self._write_csv()

    def checkpoint(self, trainer: Trainer, row: Row, origin: dict[str, Any]) -> None:
        """The state file is the point of no return: a kill before it repeats this leg, and rewrites the rest alike."""
        origin = origin | {"steps": trainer.steps}
        save_network(self.latest, trainer.network, origin)
        if all(row["evaluation/score"] >= earlier["evaluation/score"] for earlier in self.log):
            save_network(self.best, trainer.network, origin)
        self.log.append(row)
        save_tensors(self.state_file, trainer.state(), stamp("training-state", VERSION) | {"log": self.log})
        self._write_csv()

    def tensorboard(self) -> SummaryWriter:
        return SummaryWriter(str(self.path / "tensorboard"))

    def _write_csv(self) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in self.log for name in row}), lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.log)
        write_file(self.path / "progress.csv", text.getvalue())
