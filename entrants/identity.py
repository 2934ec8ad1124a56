"""Hashes of the files and weights that a job's agents were loaded from.

They are cheap, they notice the smallest change, and they name what changed. But an agent can depend
on more than they see, so `evaluation/replay.py` also checks what it does.
"""

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .entries import Entry

_HASH_LENGTH = 16


def hashes(entered: list[Entry]) -> dict[str, object]:
    """What a job's file stores of its agents, which must have been loaded."""
    return {
        "fingerprints": [fingerprint(entry) for entry in entered],
        "imported_files": [list(_imported_files(entry).values()) for entry in entered],
        "weights": [_weights_hash(entry) for entry in entered],
    }


def what_changed(entry: Entry, agent: int, job: Mapping[str, Any]) -> str | None:
    """Name the part of an agent whose hash is not the stored one, if any.

    Args:
        entry: the agent, which must have been loaded.
        agent: its place in the job.
        job: the job's file. One from an older release lacks some of the hashes.
    """
    stored = job["fingerprints"][agent]
    current = fingerprint(entry)
    if stored and current and stored != current:
        return entry.code.place if entry.code else _either_of(entry.files())

    if "imported_files" in job:
        for path, digest in _imported_files(entry).items():
            if digest not in job["imported_files"][agent]:
                return path

    if "weights" in job and job["weights"][agent] != _weights_hash(entry):
        return _either_of(entry.files())
    return None


def fingerprint(entry: Entry) -> str | None:
    """A hash of the files that name the agent. An agent that is, or needs, an object has none."""
    if entry.code and entry.sources:
        return next(iter(entry.sources.values()))
    if not isinstance(entry.spec, str | Path) or not isinstance(entry.network, str | Path | None):
        return None
    return _hash([Path(path).read_bytes() for path in entry.files()])


def _imported_files(entry: Entry) -> dict[str, str]:
    """For an agent in its own process, the hash of each file beside its own that it imports."""
    if not entry.code or not entry.sources:
        return {}
    _, *imported = entry.sources.items()
    return dict(imported)


def _weights_hash(entry: Entry) -> str:
    """A hash of every file that the spec names, and of a torch module that it is or holds."""
    parts = [Path(path).read_bytes() for path in entry.files()]
    module = _torch_module(entry.spec)
    if module is not None:
        for parameter in module.parameters():
            values = parameter.detach().cpu().float()  # since NumPy lacks some of the dtypes
            parts.append(values.numpy().tobytes())
    return _hash(parts)


def _torch_module(spec: object) -> Any:
    """The spec itself, an SB3 model's policy, or what our agent wraps, if that is a module."""
    torch = sys.modules.get("torch")
    if torch is None:
        return None
    agent = getattr(spec, "agent", spec)  # inside an `EncodedAgent`
    members = [getattr(agent, name, None) for name in ("policy", "network", "module")]
    for candidate in (agent, *members):
        if isinstance(candidate, torch.nn.Module):
            return candidate
    return None


def _hash(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:_HASH_LENGTH]


def _either_of(files: list[str]) -> str:
    return " or ".join(files) or "its network"
