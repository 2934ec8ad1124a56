"""Writing files safely, and reading our versioned documents.

A file is written under a scratch name and then renamed, so a crash or a full disk leaves its old
contents. A document is JSON that opens with a stamp: the name of its format, and a version.
"""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .checks import InputError, brief

PathLike = str | os.PathLike[str]

UPGRADE_ADVICE = "upgrade blackhole-rl"  # ends the message about a document that is too new

_LOCK_NAME = ".lock"
_SCRATCH_PATTERN = "." + "[0-9a-f]" * 32 + ".partial"  # a glob for the names that `replacing` makes


def as_path(path: object) -> Path:
    """Check that a user gave a path. `open` would take a number for a file descriptor."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file or folder must be given as a path, not {brief(path)}")
    return Path(path)


def write_file(path: PathLike, contents: str | bytes) -> None:
    """Write a whole file or nothing, making its folder if need be. Text is written as UTF-8."""
    if isinstance(contents, str):
        contents = contents.encode()
    with replacing(path) as scratch:
        scratch.write_bytes(contents)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path to write, which takes the place of `path` only if the block finishes."""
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
    """Make the block's system errors name `path`, which is the file that the user knows.

    This applies to errors that name one of `stand_ins`, or no file at all, as a full disk's does.
    Others pass as they are.
    """
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        stand_in_names = [str(stand_in) for stand_in in stand_ins]
        if error.filename and str(error.filename) not in stand_in_names:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes, making it if need be.

    If this process is killed, the system lets go of the lock, and the next holder tidies up.

    Raises:
        InputError: if another process holds the folder.
    """
    import filelock  # here, since most commands lock nothing

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK_NAME).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use by another process") from None
    with lock:
        _delete_scratch_files(folder)
        yield


def _delete_scratch_files(folder: Path) -> None:
    """Delete what a killed job left half written, in its folder and one level down."""
    for scratch in list(folder.glob(_SCRATCH_PATTERN)):
        scratch.unlink(missing_ok=True)
    for scratch in list(folder.glob(f"*/{_SCRATCH_PATTERN}")):
        is_another_jobs = (scratch.parent / _LOCK_NAME).exists()
        if not is_another_jobs:
            scratch.unlink(missing_ok=True)


def is_used(folder: Path) -> bool:
    """Whether a folder holds any file but the locks and scratch files of a job killed early."""
    if not folder.exists():
        return False
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            if is_used(entry):
                return True
        elif entry.name != _LOCK_NAME and not entry.match(_SCRATCH_PATTERN):
            return True
    return False


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The two fields that open each of our documents."""
    return {"format": _format_name(kind), "version": version}


def parse_document(text: str | bytes, kind: str, newest: int, source: object) -> dict[str, Any]:
    """Parse a document's JSON, and check it as `check_stamp` does."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):  # bad JSON or Unicode, or brackets nested too deep
        raise InputError(f"{source} is damaged, or is not a blackhole-rl {kind} file") from None
    return check_stamp(document, kind, newest, source)


def check_stamp(document: object, kind: str, newest: int, source: object) -> dict[str, Any]:
    """Check that parsed JSON is a document of the right kind, in a version that we can read.

    Args:
        document: the parsed JSON.
        kind: the format's name, such as "game".
        newest: the latest version of that format that this release knows.
        source: what to call the document in a message, such as its path.

    Returns:
        The document. Its other fields are the caller's to check.
    """
    if not isinstance(document, dict) or document.get("format") != _format_name(kind):
        raise InputError(f"{source} is not a blackhole-rl {kind} file")

    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{source} is damaged: its version is {brief(version)}")
    if version > newest:
        raise InputError(
            f"{source} has {kind} format version {version}, newer than {newest}: {UPGRADE_ADVICE}"
        )
    return document


def _format_name(kind: str) -> str:
    return f"blackhole-rl/{kind}"
