"""The one way that big jobs run: in chunks, shared among workers, keeping what is finished."""

import json
import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from .checks import InputError, brief, printable
from .chunks import CHUNKS_FOLDER, JOB_FILE, ChunkFiles, Version1Check
from .files import PathLike, as_path, is_used, locked, parse_document, stamp, write_file
from .workers import Chunk, Pool, Result, Workers, open_pool

VERSION = 1

_log = logging.getLogger("blackhole_rl")

# Chunks are handed out in waves of this many for each worker. joblib never waits for its reader, so
# only this bounds the results in memory.
_WAVE = 16


@contextmanager
def job_folder(
    out: PathLike | None,
    settings: Mapping[str, object],
    *,
    notes: Mapping[str, object] | None = None,
    announce: bool = True,
) -> Iterator[Path | None]:
    """Hold the folder of the job with these settings. One that holds anything else is refused.

    Args:
        out: the folder, or None for a job that keeps nothing.
        settings: all that decides the job's result, as JSON values.
        notes: more values for a new job's file. An old job's are left for the caller to check.
        announce: False if the caller has more to check, and will then call `announce_reuse`.
    """
    if out is None:
        yield None
        return

    folder = as_path(out)
    job_file = folder / JOB_FILE
    # This comes before the lock, which would leave a file among someone else's.
    if is_used(folder) and not job_file.exists():
        raise InputError(
            f"{folder} is not empty, and holds no job to resume: choose another folder"
        )
    with locked(folder):
        if job_file.exists():
            _check_same_job(folder, settings)
        else:
            document = {**stamp("job", VERSION), **settings, **(notes or {})}
            write_file(job_file, json.dumps(document, indent=2))
        if announce:
            announce_reuse(folder)
        yield folder


def read_job(folder: Path) -> dict[str, Any]:
    """The settings and notes that a job's folder holds."""
    job_file = folder / JOB_FILE
    return parse_document(job_file.read_bytes(), "job", VERSION, job_file)


def announce_reuse(folder: Path, remark: str = "") -> None:
    """Say in one line that the folder's stored work is reused, if it has any."""
    stored = len(list((folder / CHUNKS_FOLDER).glob("*.json")))
    if stored > 0:
        chunks = "chunk" if stored == 1 else "chunks"
        line = f"Resuming {folder}, and reusing {stored:,} stored {chunks} of work{remark}."
        _log.warning("%s", printable(line))


def run_chunks(
    work: Callable[[Chunk], Result],
    chunks: Sequence[Chunk],
    workers: Workers,
    folder: Path | None = None,
    name: str = "chunk",
    *,
    first: int = 0,
    version_1_check: Version1Check | None = None,
) -> Generator[Result, None, None]:
    """Yield `work(chunk)` for each chunk, in order.

    Args:
        work: its result must suit JSON, and depend on nothing but the chunk.
        chunks: the pieces of the job.
        workers: who does the work.
        folder: where each result is stored as it arrives. Those already there are read back, and
            not worked again.
        name: what the files of these chunks are called.
        first: the index of the chunk to begin with.
        version_1_check: as for `ChunkFiles`.
    """
    files = None if folder is None else ChunkFiles(folder, name, version_1_check)
    with open_pool(work, workers) as pool:
        wave_size = _WAVE * pool.size
        for start in range(first, len(chunks), wave_size):
            stop = min(start + wave_size, len(chunks))
            wave = {index: chunks[index] for index in range(start, stop)}
            yield from _run_wave(wave, pool, files)


def _run_wave(
    wave: dict[int, Chunk], pool: Pool[Chunk, Result], files: ChunkFiles | None
) -> Iterator[Result]:
    """Yield the results of some chunks in order, though they are stored in the order of arrival."""
    to_do = {index: chunk for index, chunk in wave.items() if not (files and files.has(index))}
    arrived: dict[int, Result] = {}
    with closing(pool.work_on(to_do)) as arrivals:
        for index, chunk in wave.items():
            if files and index not in to_do:
                yield files.read(index, chunk)
                continue
            while index not in arrived:
                finished, result = next(arrivals)
                arrived[finished] = result
                if files:
                    files.write(finished, result)
            yield arrived.pop(index)
        # Run the arrivals out, since closing them early kills workers that the next wave can use.
        next(arrivals, None)


def _check_same_job(folder: Path, settings: Mapping[str, object]) -> None:
    stored = read_job(folder)
    wanted = json.loads(json.dumps(settings))  # so that a tuple equals the list that was stored
    for name, value in wanted.items():
        if stored.get(name) != value:
            raise InputError(
                f"{folder} holds a job with {name} {_shown(stored.get(name))}, "
                f"not {_shown(value)}: resume it with the same settings and agents, "
                "or choose another folder"
            )


def _shown(setting: object) -> str:
    return "unset" if setting is None else brief(setting)
