"""Writing files so that a crash or a full disk leaves the old contents, and reading our versioned formats."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .checks import InputError, brief

PathLike = str | os.PathLike[str]

_LOCK, _SCRATCH = ".lock", "." + "[0-9a-f]" * 32 + ".partial"


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file or folder must be given as a path, not {brief(path)}")
    return Path(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block finishes."""
    path = as_path(path)
    scratch = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        with with_filename(path, scratch, path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def with_filename(path: Path, *stand_ins: Path) -> Iterator[None]:
    """Put `path` in system errors that name a stand-in or, like a full disk's, no file. Others pass as they are."""
    try:
        yield
    except OSError as error:
        if error.errno is None or (
            error.filename and str(error.filename) not in map(str, stand_ins)
        ):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_file(path: PathLike, contents: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(contents.encode() if isinstance(contents, str) else contents)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes. If this one is killed, the system lets go and the next one tidies up."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use by another process") from None
    with lock:
        for scratch in [*folder.glob(_SCRATCH), *folder.glob(f"*/{_SCRATCH}")]:
            if (
                scratch.parent == folder or not (scratch.parent / _LOCK).exists()
            ):  # or it is another job's
                scratch.unlink(missing_ok=True)
        yield


def is_used(folder: Path) -> bool:
    """Whether anything is here but the leavings of a job that was killed before it began."""
    for entry in folder.iterdir() if folder.exists() else ():
        if entry.is_dir() and not entry.is_symlink():
            if is_used(entry):
                return True
        elif entry.name != _LOCK and not entry.match(_SCRATCH):
            return True
    return False


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The two fields that open each of our documents."""
    return {"format": f"blackhole-rl/{kind}", "version": version}


def parse_document(text: str | bytes, kind: str, newest: int, source: object) -> dict[str, Any]:
    """Read JSON that carries the stamp of `kind`, in a version that this release knows."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{source} is damaged, or is not a blackhole-rl {kind} file") from None
    return check_stamp(document, kind, newest, source)


def check_stamp(document: Any, kind: str, newest: int, source: object) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != stamp(kind, newest)["format"]:
        raise InputError(f"{source} is not a blackhole-rl {kind} file")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{source} is damaged: its version is {brief(version)}")
    if version > newest:
        raise InputError(
            f"{source} has {kind} format version {version}, newer than {newest}: upgrade blackhole-rl"
        )
    return document
