"""What shows that a stored job is resumed with the agents that began it."""

import hashlib
import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.adapters import portable
from ..agents.encoded import EncodedAgent
from ..agents.loading import name_of
from .entries import Entry


def identities(entered: list[Entry]) -> dict[str, object]:
    """The settings of a job that tell its agents from others. The agents must have been loaded."""
    # A label could hide a change of spec.
    labelled_specs = [name_of(entry.spec) for entry in entered if entry.labelled]
    return {
        "fingerprints": [fingerprint(entry) for entry in entered],
        "imported_files": [_source_hashes(entry)[1:] for entry in entered],
        "labelled_specs": labelled_specs or None,
    }


def _source_hashes(entry: Entry) -> list[str]:
    """For an agent in a process of its own: the hash of its file, then of those that it imports."""
    if entry.code and entry.sources:
        return list(entry.sources.values())
    return []


def fingerprint(entry: Entry) -> str:
    """A hash of the agent's file, or else of its weights or source and its settings."""
    if hashes := _source_hashes(entry):
        return hashes[0]
    parts = [Path(path).read_bytes() for path in entry.files()]
    parts += _traits(entry.spec)
    parts += _traits(entry.network or "")
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _traits(spec: Any) -> list[bytes]:
    """What tells an object from another."""
    if isinstance(spec, str | Path):
        return []
    network = getattr(spec, "policy", getattr(spec, "network", spec))
    if isinstance(spec, EncodedAgent):
        parts = _traits(spec.agent)
    elif isinstance(spec, partial):
        arguments = dict(enumerate(spec.args)) | spec.keywords
        parts = [fingerprint(Entry("", spec.func)).encode(), *_settings(arguments)]
    elif not isinstance(spec, type) and hasattr(network, "state_dict"):
        parts = [weights.cpu().numpy().tobytes() for weights in network.state_dict().values()]
    else:
        parts = _source(spec)
    return parts + _settings(getattr(portable(spec), "__dict__", {}))


def _source(spec: Any) -> list[bytes]:
    definition = spec if hasattr(spec, "__name__") else type(spec)
    try:
        return [inspect.getsource(definition).encode()]
    except (OSError, TypeError):  # typed at a prompt, or compiled
        return []


def _settings(values: Mapping[Any, object]) -> list[bytes]:
    """Public numbers and text, but for the count that `perfect` keeps as it plays."""
    settings = []
    for name, value in values.items():
        is_public = not str(name).startswith("_") and name != "unproved_moves"
        if is_public and isinstance(value, int | float | str):
            settings.append(repr((name, value)).encode())
    return sorted(settings)
