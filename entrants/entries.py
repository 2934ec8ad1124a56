"""Who enters a contest: each agent's name, its spec, and what shows that it is still the same agent."""

import hashlib
import inspect
import itertools
import os
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.adapters import portable
from ..agents.encoded import EncodedAgent
from ..agents.loading import BASELINES, code_named_by, name_of, split_label
from ..core.checks import InputError


@dataclass
class Entry:
    name: str
    spec: Any
    network: Any = None  # the user's class, for a checkpoint that needs one
    labelled: bool = False
    sources: dict[str, str] | None = None  # a hash of each file that it was first loaded from
    code: tuple[str, str] | None = field(
        init=False
    )  # the file or module, and the name in it, that it is named by

    def __post_init__(self) -> None:
        self.code = code_named_by(self.spec)

    def files(self) -> list[str]:
        """The checkpoints and code that the spec names by their paths."""
        spec = str(self.spec) if isinstance(self.spec, str | Path) else ""
        networks = [
            *re.findall("network=([^,]*)", spec),
            self.network if isinstance(self.network, str) else "",
        ]
        code = [each.rpartition(":")[0] for each in (spec, *networks)]
        named = [spec, code[0], *re.findall("weights=([^,]*)", spec), *code[1:]]
        return [
            path
            for name in named
            if name
            for path in (name, f"{name}/best.safetensors")
            if os.path.isfile(path)
        ]

    def fingerprint(self) -> str:
        """A hash of its file, weights or source, and settings, so that a job is not resumed with another agent."""
        if self.code and self.sources:
            return next(iter(self.sources.values()))
        return _hash(
            [Path(path).read_bytes() for path in self.files()]
            + _traits(self.spec)
            + _traits(self.network or "")
        )


def entries(agents: Any, network: Any = None) -> list[Entry]:
    """Read one agent, a list of them or a dict of them by name. None means the baselines."""
    if isinstance(agents, Mapping):
        for name in agents:
            if not isinstance(name, str) or not name:
                raise InputError(f"an agent's name must be some text, not {name!r:.60}")
        return [Entry(name, spec, network, True) for name, spec in agents.items()]
    specs = (
        BASELINES if agents is None else agents if isinstance(agents, list | tuple) else [agents]
    )
    return [
        Entry(label or name_of(spec), spec, network, bool(label))
        for label, spec in map(split_label, specs)
    ]


def one_entry(agent: Any, network: Any = None) -> Entry:
    found = entries(agent if isinstance(agent, Mapping) else [agent], network)
    if len(found) != 1:
        raise InputError(f"give one agent to evaluate, not {len(found)}")
    return found[0]


def identities(entered: list[Entry]) -> dict[str, Any]:
    """What shows that a job is resumed with the agents that began it. A label could hide a change of spec."""
    return {
        "fingerprints": [entry.fingerprint() for entry in entered],
        "imported_files": [
            list(entry.sources.values())[1:] if entry.code and entry.sources else []
            for entry in entered
        ],
        "labelled_specs": [name_of(entry.spec) for entry in entered if entry.labelled] or None,
    }


def unused_name(name: str, taken: Container[str]) -> str:
    choices = itertools.chain([name], (f"{name} ({copy})" for copy in itertools.count(2)))
    return next(choice for choice in choices if choice not in taken)


def _hash(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _traits(spec: Any) -> list[bytes]:
    """What tells an object from another."""
    if isinstance(spec, str | Path):
        return []
    if isinstance(spec, EncodedAgent):
        parts = _traits(spec.agent)
    elif isinstance(spec, partial):
        parts = [
            Entry("", spec.func).fingerprint().encode(),
            *_settings(dict(enumerate(spec.args)) | spec.keywords),
        ]
    elif not isinstance(spec, type) and hasattr(
        network := getattr(spec, "policy", getattr(spec, "network", spec)), "state_dict"
    ):
        parts = [weights.cpu().numpy().tobytes() for weights in network.state_dict().values()]
    else:
        try:
            parts = [inspect.getsource(spec if hasattr(spec, "__name__") else type(spec)).encode()]
        except (OSError, TypeError):  # typed at a prompt, or compiled
            parts = []
    return parts + _settings(getattr(portable(spec), "__dict__", {}))


def _settings(values: Mapping[Any, Any]) -> list[bytes]:
    """Public numbers and text, but for the count that `perfect` keeps as it plays."""
    return sorted(
        repr((name, value)).encode()
        for name, value in values.items()
        if isinstance(value, int | float | str)
        and not str(name).startswith("_")
        and name != "unproved_moves"
    )
