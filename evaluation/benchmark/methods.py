"""Reading what a user gave `bench` as methods, each with an agent for each of its seeds."""

import itertools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...agents.adapters import has_act
from ...agents.loading import is_built_in, name_of
from ...core.checks import InputError, whole_number
from ...core.importing import digest
from ...entrants.entries import Entry, entries, one_entry, unused_name
from .. import pooling, runs


@dataclass
class Method:
    """One row of a benchmark."""

    name: str
    seeds: list[Entry]  # the agents that are scored
    # For seeds that were given as {steps: agent}, each one's agents in order of steps.
    histories: list[dict[int, Entry]] = field(default_factory=list)

    @property
    def is_baseline(self) -> bool:
        """Whether it is one built-in agent as it comes, so that nobody could train it again."""
        if len(self.seeds) > 1 or self.histories:
            return False
        return is_built_in(self.seeds[0].spec) and not _checkpoints(self.seeds[0])

    def add(self, seed: Entry) -> None:
        """Add a seed. If it maps steps to agents, the one with the most steps is scored."""
        if _is_keyed_by_step(seed.spec):
            history = _history(seed)
            self.histories.append(history)
            self.seeds.append(history[max(history)])
        else:
            self.seeds.append(seed)
        if 0 < len(self.histories) < len(self.seeds):
            raise InputError(
                f"some seeds of {self.name} map steps to agents, and some do not: give all alike"
            )

    def run_folders(self) -> list[Path]:
        """The seeds' run folders, if every one has logged a checkpoint, or else none."""
        folders = []
        for entry in self.seeds:
            folder = _as_folder(entry.spec)
            if folder is None or not (folder / runs.LOG).exists():
                return []
            if not runs.read_log(folder):
                return []
            folders.append(folder)
        return folders

    def check_seeds(self) -> None:
        """Refuse an agent that is given twice, and runs that are not seeds of one method."""
        first_with: dict[object, Entry] = {}
        for entry in self.seeds:
            earlier = first_with.setdefault(identity(entry), entry)
            if earlier is not entry:
                raise InputError(
                    f"{self.name} has one agent twice, as {name_of(earlier.spec)} and "
                    f"{name_of(entry.spec)}, which would narrow its intervals: give it once"
                )

        plans = []
        for entry in self.seeds:
            folders = _source_runs(entry)
            if len(folders) == 1:  # an agent made of several runs, as an ensemble is, has no seed
                plans.append((folders[0], runs.read_plan(folders[0])))

        for (folder, plan), (other_folder, other_plan) in itertools.combinations(plans, 2):
            both = f"{folder} and {other_folder}"
            difference = pooling.difference(plan, other_plan)
            if difference:
                raise InputError(
                    f"{both} are not seeds of one method, since their {difference}: "
                    "give them as separate methods"
                )
            if plan["seed"] == other_plan["seed"]:
                raise InputError(
                    f"{both} were both trained with seed {plan['seed']}, so {self.name} would "
                    "count that seed twice: give one, or give them as separate methods"
                )

    def unfinished_seeds(self) -> list[str]:
        """A warning for each seed whose run stopped short."""
        warnings = []
        for entry in self.seeds:
            for folder in _source_runs(entry):
                if (folder / runs.LOG).exists():
                    warnings.append(pooling.unfinished(folder))
        return [warning for warning in warnings if warning]


def _source_runs(entry: Entry) -> list[Path]:
    """The runs that the entry's checkpoints lie in, each once."""
    by_real_path: dict[Path, Path] = {}
    for checkpoint in _checkpoints(entry):
        folder = checkpoint.parent
        if folder.name == "checkpoints":  # where a run keeps every one
            folder = folder.parent
        if (folder / runs.PLAN).is_file():
            by_real_path.setdefault(folder.resolve(), folder)
    return list(by_real_path.values())


def _checkpoints(entry: Entry) -> list[Path]:
    return [Path(file) for file in entry.files() if file.endswith(".safetensors")]


def identity(entry: Entry) -> object:
    """What two entries share if they name one agent, by whatever path or copy."""
    if not isinstance(entry.spec, str | Path):
        return id(entry.spec)
    if entry.code:
        return os.path.realpath(entry.code.place), entry.code.name

    weights = tuple(digest(checkpoint) for checkpoint in _checkpoints(entry))
    if is_built_in(entry.spec):
        return re.sub("weights=[^,]*", "", str(entry.spec)), weights
    return weights or str(entry.spec)


def read_methods(given: object, network: object) -> list[Method]:
    """The methods, each with a name of its own. Entries with one label are one method."""
    methods: list[Method] = []
    by_label: dict[str, Method] = {}
    for entry in entries([] if given is None else given, network):
        seeds = _seeds(entry)
        method = by_label.get(entry.name) if entry.labelled else None
        if method is None:
            taken = [earlier.name for earlier in methods]
            method = Method(unused_name(_name(entry, seeds), taken), seeds=[])
            methods.append(method)
        if entry.labelled:
            by_label[entry.name] = method
        for seed in seeds:
            method.add(seed)

    if not methods:
        raise InputError("give at least one method")
    return methods


def _name(entry: Entry, seeds: list[Entry]) -> str:
    """A method's label, or else the name of the first agent that it has scored."""
    if entry.labelled:
        return entry.name
    if _is_keyed_by_step(seeds[0].spec):
        history = _history(seeds[0])
        return history[max(history)].name
    return seeds[0].name if isinstance(entry.spec, list | tuple) else entry.name


def _is_keyed_by_step(spec: object) -> bool:
    if not isinstance(spec, Mapping) or has_act(spec) or callable(spec):  # a table may be an agent
        return False
    return not all(isinstance(key, str) for key in spec)


def _history(seed: Entry) -> dict[int, Entry]:
    """The entries of a seed that maps steps to agents, in order of steps."""
    assert isinstance(seed.spec, Mapping)
    by_steps = {}
    for steps, agent in seed.spec.items():
        by_steps[whole_number("an agent's steps", steps, 0)] = one_entry(agent, seed.network)
    return dict(sorted(by_steps.items()))


def _seeds(entry: Entry) -> list[Entry]:
    """The agents that an entry stands for: those of a list, the runs in a folder, or itself."""
    if isinstance(entry.spec, list | tuple):
        if not entry.spec:
            raise InputError("a method's list of agents is empty")
        return entries(entry.spec, entry.network)
    folder = _as_folder(entry.spec)
    if folder and not (folder / "best.safetensors").exists():
        return entries(runs.run_folders(folder), entry.network)
    return [entry]


def _as_folder(spec: object) -> Path | None:
    """The folder that a spec names, if any. A built-in name wins over a folder of that name."""
    if not isinstance(spec, str | Path) or is_built_in(spec):
        return None
    # Path.is_dir would raise for a name that is too long.
    return Path(spec) if os.path.isdir(spec) else None  # noqa: PTH112
