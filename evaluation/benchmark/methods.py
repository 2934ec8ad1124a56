"""Reading what a user gave `bench` as methods, each with an agent for each of its seeds."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...agents.loading import is_built_in
from ...core.checks import InputError
from ...entrants.entries import Entry, entries, unused_name
from .. import runs


@dataclass
class Method:
    """One row of a benchmark."""

    name: str
    seeds: list[Entry]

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


def read_methods(given: object, network: object) -> list[Method]:
    """The methods, each with a name of its own. Entries with one label are one method."""
    methods: list[Method] = []
    by_label: dict[str, Method] = {}
    for entry in entries([] if given is None else given, network):
        seeds = _seeds(entry)
        if entry.labelled and entry.name in by_label:
            by_label[entry.name].seeds += seeds
            continue

        name = entry.name
        if isinstance(entry.spec, list | tuple) and not entry.labelled:
            name = seeds[0].name
        method = Method(unused_name(name, [earlier.name for earlier in methods]), seeds)
        methods.append(method)
        if entry.labelled:
            by_label[entry.name] = method

    if not methods:
        raise InputError("give at least one method")
    return methods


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
