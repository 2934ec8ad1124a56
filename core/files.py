"""Writing files so that a crash or a full disk leaves the old contents, and reading our versioned formats."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .checks import brief

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block finishes."""
    path = Path(path)
    scratch = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_file(path: PathLike, contents: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(contents.encode() if isinstance(contents, str) else contents)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes. The system lets go if this one is killed."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"{folder} is in use by another process") from None
    with lock:
        yield


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The two fields that open each of our documents."""
    return {"format": f"blackhole-rl/{kind}", "version": version}


def parse_document(text: str | bytes, kind: str, newest: int, source: object) -> dict[str, Any]:
    """Read JSON that carries the stamp of `kind`, in a version that this release knows."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f"{source} is damaged, or is not a blackhole-rl {kind} file") from None
    return check_stamp(document, kind, newest, source)


def check_stamp(document: Any, kind: str, newest: int, source: object) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != stamp(kind, newest)["format"]:
        raise ValueError(f"{source} is not a blackhole-rl {kind} file")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f"{source} is damaged: its version is {brief(version)}")
    if version > newest:
        raise ValueError(f"{source} has {kind} format version {version}, newer than {newest}: upgrade blackhole-rl")
    return document
