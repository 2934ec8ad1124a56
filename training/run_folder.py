"""Writing a run's folder, and resuming from it. docs/formats.md lists what it holds."""

import csv
import io
import json
import logging
import time
from pathlib import Path
from typing import cast

from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from ..core.checks import InputError, UserCodeError, printable
from ..core.files import stamp, write_file
from ..core.versions import library_versions
from ..evaluation.runs import LOG, PLAN, VERSION, Plan, Row, measure
from ..networks.base import Network
from ..networks.checkpoint import (
    add_kwargs,
    load_tensors,
    probe_of,
    read_probe,
    save_network,
    save_tensors,
)
from ..networks.matching import check_probe
from ..networks.module_state import is_same_class, uncompiled
from ..networks.probe import Probe
from ..networks.user_module import PlainNetwork
from .algorithms import is_built_in
from .trainer import Trainer

LATEST = "latest.safetensors"

_STATE_FORMAT = "training-state"
_EVENTS_SUFFIX = ".blackhole"  # marks the TensorBoard files that are ours to replace

# The parts of a plan that a state file repeats, so that another run's state is refused.
_IDENTITY = ("game", "rules", "algo", "seed", "network", "curriculum")

_log = logging.getLogger(__name__)


class RunFolder:
    """The files of one run.

    The state file holds the trainer's state and the whole log. It is written first, and the other
    files follow from it, so `restore` can finish a checkpoint that a kill has cut short.

    Attributes:
        path: the folder.
        plan: what the run was asked to do.
        best: the path of the best checkpoint.
        latest: the path of the last checkpoint.
        log: a row for each checkpoint so far.
    """

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path = path
        self.plan = plan
        self.best = path / "best.safetensors"
        self.latest = path / LATEST
        self.log: list[Row] = []
        self._state_file = path / "state.safetensors"
        self._identity = {name: plan.get(name) for name in _IDENTITY}
        self._tensorboard: SummaryWriter | None = None
        self._csv_is_behind = False

    def close(self) -> None:
        if self._tensorboard is not None:
            self._tensorboard.close()

    def best_row(self) -> Row:
        """The log's row for the best checkpoint. Of equals, the latest is best."""
        column = measure(self.log)
        return max(reversed(self.log), key=lambda row: row[column])

    # Writing

    def write_plan(self) -> None:
        document = {**stamp("run", VERSION), **self.plan, "versions": library_versions()}
        write_file(self.path / PLAN, json.dumps(document, indent=2))

    def withdraw_plan(self) -> None:
        """Leave the folder free for another try, if the run has not reached a checkpoint."""
        if not self._state_file.exists():
            (self.path / PLAN).unlink(missing_ok=True)

    def checkpoint(self, trainer: Trainer, row: Row) -> None:
        """Add `row` to the log, and save the trainer as it is now."""
        self.log.append(row)
        metadata = stamp(_STATE_FORMAT, VERSION) | {"run": self._identity, "log": self.log}
        probe = probe_of(_network(trainer))
        if probe is not None:
            metadata["probe"] = probe.to_json()
        save_tensors(self._state_file, trainer.state(), metadata)
        self._write_derived_files(trainer, probe)

    def _write_derived_files(self, trainer: Trainer, probe: Probe | None) -> None:
        """Write all that follows from the state file: the agent's checkpoints, and the logs."""
        training = {
            "algo": self.plan["algo"],
            "seed": self.plan["seed"],
            "steps": trainer.steps,
            "acts_by": trainer.acts_by,
        }
        network = _network(trainer)
        save_network(self.latest, network, training, probe)
        if trainer.settings.keep_checkpoints:
            kept = self.path / "checkpoints" / f"step-{trainer.steps}.safetensors"
            save_network(kept, network, training, probe)
        if self._last_is_best():
            save_network(self.best, network, training, probe)
        self._write_csv()
        self._write_tensorboard()

    def _last_is_best(self) -> bool:
        return self.best_row() is self.log[-1]

    def _write_csv(self) -> None:
        columns = dict.fromkeys(name for row in self.log for name in row)
        text = io.StringIO()
        writer = csv.DictWriter(text, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.log)

        try:
            write_file(self.path / LOG, text.getvalue())
        except PermissionError:
            # Windows will not replace a file that a spreadsheet holds open. Nothing is lost, as
            # the state file has the whole log.
            if not self._csv_is_behind:
                _log.warning(
                    "%s cannot be replaced, and may be open in another program. Training goes on. "
                    "Once it is closed, the next checkpoint or --resume brings it up to date.",
                    printable(str(self.path / LOG)),
                )
            self._csv_is_behind = True
        else:
            self._csv_is_behind = False

    def _write_tensorboard(self) -> None:
        new_rows = self.log[-1:]
        if self._tensorboard is None:
            # A kill may have left an earlier file short, so the whole log replaces it.
            events = self.path / "tensorboard"
            for earlier in events.glob(f"events.out.tfevents.*{_EVENTS_SUFFIX}"):
                earlier.unlink()
            self._tensorboard = SummaryWriter(events, filename_suffix=_EVENTS_SUFFIX)
            new_rows = self.log

        started = time.time() - self.log[-1]["seconds"]
        for row in new_rows:
            for name in row.keys() - {"steps", "seconds"}:
                self._tensorboard.add_scalar(
                    name, row[name], int(row["steps"]), walltime=started + row["seconds"]
                )
        self._tensorboard.flush()

    # Resuming

    def restore(self, trainer: Trainer) -> None:
        """Bring the trainer, the log and the other files to the last checkpoint, if any."""
        if not self._state_file.exists():
            if (self.path / LOG).exists():
                raise InputError(f"{self._state_file} is missing, so this run cannot go on")
            return

        state, metadata = load_tensors(self._state_file, _STATE_FORMAT, VERSION)
        # Release 0.1.0 did not store the run's identity.
        if "run" in metadata and not self._is_this_run(metadata["run"]):
            raise InputError(self._does_not_fit())
        try:
            self.log = metadata["log"]
            steps = int(self.log[-1]["steps"])
        except (LookupError, TypeError, ValueError):
            raise InputError(self._does_not_fit()) from None
        self._restore_trainer(trainer, state, steps)

        # An older state has no probe. Nor then do its checkpoints, as the class may be a wrong one.
        probe = None
        network = _network(trainer)
        if isinstance(network, PlainNetwork):
            probe = read_probe(self._state_file, metadata, network.encoded)
            if probe is not None:
                check_probe(self.path, probe, network)

        if not self.best.exists() and not self._last_is_best():
            raise InputError(
                f"{self.best} is missing, and the state holds only later weights: put it back, or "
                f"copy another checkpoint there, such as {self.latest.name}"
            )
        self._write_derived_files(trainer, probe)

        # If an older run goes on, its plan gains keywords, and the class alone must then load it.
        goes_on = steps < trainer.settings.steps
        if probe is None and goes_on and "network_kwargs" in self.plan:
            for older in [self.best, *self.path.glob("checkpoints/step-*.safetensors")]:
                add_kwargs(older, self.plan["network_kwargs"])

    def _is_this_run(self, identity: object) -> bool:
        if not isinstance(identity, dict):
            return False
        network = self._identity["network"]
        is_same_network = is_same_class(identity.get("network"), network)
        return is_same_network and identity | {"network": network} == self._identity

    def _restore_trainer(self, trainer: Trainer, state: dict[str, Tensor], steps: int) -> None:
        try:
            trainer.restore(state, steps)
            unused = state.keys() - trainer.state().keys()
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            # These are how torch refuses tensors of other names or shapes. From a user's trainer
            # they may also be a bug, which only the traceback can tell.
            error_type = InputError if is_built_in(type(trainer)) else UserCodeError
            raise error_type(self._does_not_fit()) from error
        # A trainer may make an optimizer or a scheduler afresh in each interval.
        if any(not name.startswith("attributes/") for name in unused):
            raise InputError(self._does_not_fit())

    def _does_not_fit(self) -> str:
        return (
            f"{self._state_file} does not fit the run in {self.path / PLAN}: "
            "put back this run's own, or start again"
        )


def _network(trainer: Trainer) -> Network:
    """The trainer's network, which it may have compiled."""
    return cast(Network, uncompiled(trainer.network))
