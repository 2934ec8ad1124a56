"""Who enters a contest: each agent's name and spec."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field

from ..agents.loading import (
    BASELINES,
    NamedCode,
    code_named_by,
    name_of,
    paths_named_by,
    split_label,
)
from ..core.checks import InputError

# Not every iterable is several agents: a torch `Sequential` is one.
_COLLECTIONS = (Sequence, Set, ValuesView, Iterator)


@dataclass
class Entry:
    """An agent as a user named it, before it is loaded."""

    name: str
    spec: object  # anything that `load` takes
    network: object = None  # the user's class, or a list of them, for a checkpoint that needs one
    labelled: bool = False  # whether the user chose the name
    sources: dict[str, str] | None = None  # a hash of each file that it was first loaded from
    # The file or module that holds the agent, and its name there, if that is how it is named.
    # Such an agent runs in a process of its own.
    code: NamedCode | None = field(init=False)

    def __post_init__(self) -> None:
        self.code = code_named_by(self.spec)

    def files(self) -> list[str]:
        """The code, checkpoints and other files that the entry names by their paths."""
        networks = self.network if isinstance(self.network, list | tuple) else [self.network]
        paths = []
        for spec in (self.spec, *networks):
            for name in filter(None, paths_named_by(spec)):
                paths += [name, f"{name}/best.safetensors"]
        # Path.is_file would raise for a name that is too long.
        return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113


def entries(agents: object, network: object = None) -> list[Entry]:
    """Read one agent, a list of them, or a dict of them by name. None means the baselines."""
    if isinstance(agents, Mapping):
        return [_named_entry(name, spec, network) for name, spec in agents.items()]
    if agents is None:
        agents = BASELINES
    if isinstance(agents, _COLLECTIONS) and not isinstance(agents, str):
        return [_entry(agent, network) for agent in agents]
    return [_entry(agents, network)]


def one_entry(agent: object, network: object = None) -> Entry:
    """Read one agent, which may be labelled as "NAME=SPEC" or {NAME: SPEC}."""
    if not isinstance(agent, Mapping):
        return _entry(agent, network)
    found = entries(agent, network)
    if len(found) != 1:
        raise InputError(f"give one agent to evaluate, not {len(found)}")
    return found[0]


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of "name (2)", "name (3)" and so on that is free."""
    candidate = name
    copies = 1
    while candidate in taken:
        copies += 1
        candidate = f"{name} ({copies})"
    return candidate


def _entry(agent: object, network: object) -> Entry:
    label, spec = split_label(agent)
    if label:
        return Entry(label, spec, network, labelled=True)
    return Entry(name_of(spec), spec, network)


def _named_entry(name: object, spec: object, network: object) -> Entry:
    if not isinstance(name, str) or not name:
        raise InputError(f"an agent's name must be some text, not {name!r:.60}")
    return Entry(name, spec, network, labelled=True)
