"""The pieces that a big job is cut into, and the files that keep their results."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .checks import InputError
from .files import UPGRADE_ADVICE, parse_document, stamp, write_file

VERSION = 2
JOB_FILE = "job.json"
CHUNKS_FOLDER = "chunks"

# Whether a result could be this chunk's. Version 1 had no checksum, so each job checks for itself.
Version1Check = Callable[[Any, Any], bool]

_REMEDY = "delete it, and its work will be done again"


class Chunks(Sequence[Any]):
    """`numbers` in ranges of `size`, each passed through `make`.

    They are made as they are asked for, so a billion deals cost no more to begin than ten.
    """

    def __init__(
        self, numbers: range, size: int, make: Callable[[range], object] = lambda part: part
    ) -> None:
        self._numbers = numbers
        self._size = size
        self._make = make
        self._offsets = range(0, len(numbers), size)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: Any) -> Any:
        offset = self._offsets[index]
        return self._make(self._numbers[offset : offset + self._size])


class ChunkFiles:
    """The stored results of one series of chunks, each tied by a checksum to its job and place.

    Args:
        folder: the job's.
        name: the series', with which its files' names begin.
        version_1_check: stands in for the checksum in files of version 1. None accepts them all.
    """

    def __init__(self, folder: Path, name: str, version_1_check: Version1Check | None) -> None:
        self._folder = folder
        self._name = name
        self._version_1_check = version_1_check
        job_file = folder / JOB_FILE
        self._job = json.loads(job_file.read_bytes()) if job_file.exists() else None

    def has(self, index: int) -> bool:
        return self._path(index).exists()

    def stored_indices(self) -> list[int]:
        """Those of the chunks that have a file, in order. Its cost does not grow with the job."""
        own_name = re.compile(rf"{re.escape(self._name)}-([0-9]+)\.json")
        indices = set()
        for path in (self._folder / CHUNKS_FOLDER).glob("*.json"):
            if match := own_name.fullmatch(path.name):
                indices.add(int(match[1]))
        return sorted(filter(self.has, indices))

    def write(self, index: int, result: object) -> None:
        path = self._path(index)
        document = stamp("chunk", VERSION)
        document["sha256"] = self._checksum(path, result)
        document["result"] = result
        write_file(path, json.dumps(document))

    def read(self, index: int, chunk: object) -> Any:
        """The result of `chunk`. A file that is damaged, or out of place, is refused by name."""
        path = self._path(index)
        try:
            document = parse_document(path.read_bytes(), "chunk", VERSION, path)
        except InputError as error:
            is_from_newer_release = str(error).endswith(UPGRADE_ADVICE)
            if is_from_newer_release:
                raise InputError(f"{error}; or {_REMEDY}") from None
            raise InputError(f"{error}: {_REMEDY}") from None

        if not self._is_sound(path, document, chunk):
            raise InputError(f"{path} is damaged, or belongs elsewhere: {_REMEDY}")
        return document["result"]

    def _is_sound(self, path: Path, document: dict[str, Any], chunk: object) -> bool:
        if "result" not in document:
            return False
        if document["version"] > 1:
            return document.get("sha256") == self._checksum(path, document["result"])
        if self._version_1_check is None:
            return True
        try:
            return self._version_1_check(chunk, document["result"])
        except (AttributeError, LookupError, TypeError, ValueError):  # it has some other shape
            return False

    def _path(self, index: int) -> Path:
        return self._folder / CHUNKS_FOLDER / f"{self._name}-{index:06}.json"

    def _checksum(self, path: Path, result: object) -> str:
        signed = json.dumps([self._job, path.name, result])
        return hashlib.sha256(signed.encode()).hexdigest()
