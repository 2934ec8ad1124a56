"""The one way that big jobs run: in chunks, shared among workers, keeping what is finished."""

import json
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from .checks import InputError, brief
from .chunks import JOB_FILE, ChunkFiles, Version1Check
from .files import PathLike, as_path, is_used, locked, parse_document, stamp, write_file
from .workers import Chunk, Pool, Result, Workers, open_pool

VERSION = 1

# Settings that the earliest job folders lack, and that are not held against them.
_LATER_SETTINGS = ("imported_files",)

# Chunks are handed out in waves of this many for each worker. joblib never waits for its reader, so
# only this bounds the results in memory.
_WAVE = 16


@contextmanager
def job_folder(out: PathLike | None, settings: Mapping[str, object]) -> Iterator[Path | None]:
    """Hold the folder of the job with these settings. One that holds anything else is refused.

    Args:
        out: the folder, or None for a job that keeps nothing.
        settings: all that decides the job's result, as JSON values.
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
            _check_same_job(job_file, settings)
        else:
            write_file(job_file, json.dumps({**stamp("job", VERSION), **settings}, indent=2))
        yield folder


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


def _check_same_job(job_file: Path, settings: Mapping[str, object]) -> None:
    stored = parse_document(job_file.read_bytes(), "job", VERSION, job_file)
    wanted = json.loads(json.dumps(settings))  # so that a tuple equals the list that was stored
    for name, value in wanted.items():
        if name in _LATER_SETTINGS and name not in stored:
            continue
        if stored.get(name) != value:
            raise InputError(
                f"{job_file.parent} holds a job with {name} {brief(stored.get(name))}, "
                f"not {brief(value)}: resume it with the same settings and agents, "
                "or choose another folder"
            )
