"""The one way that big jobs run: in chunks, through joblib, here or on a Ray cluster, keeping what is finished."""

import hashlib
import json
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .checks import InputError, brief, whole_number
from .cluster import check_cluster, leave_cluster, on_cluster
from .files import PathLike, as_path, is_used, locked, parse_document, stamp, write_file

VERSION, CHUNK_VERSION = 1, 2
MOST_WORKERS = 1024
Fits = Callable[[Any, Any], bool]  # whether a stored result could be this chunk's
_WAVE = 16  # chunks for each worker. joblib never waits for its reader, so only this bounds the results in memory


@dataclass(frozen=True)
class Workers:
    """How many processes, and optionally the Ray cluster to put them on, where a count of 1 means one for each CPU."""

    count: int = 1
    ray: str | None = None

    def __post_init__(self) -> None:
        whole_number("workers", self.count, 1, MOST_WORKERS)
        if self.ray is not None:
            check_cluster(self.ray)

    @property
    def are_this_process(self) -> bool:
        return self.count == 1 and self.ray is None

    def stop(self) -> None:
        """End the workers, and with them whatever they started. Otherwise they wait for the next job."""
        if self.ray is not None:
            leave_cluster()
        elif self.count > 1:
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


@contextmanager
def job_folder(
    out: PathLike | None, settings: dict[str, Any], newer: Collection[str] = ()
) -> Iterator[Path | None]:
    """Hold the folder of the job with these settings. A folder that holds anything else is refused.

    The settings named in `newer` are not held against a job that was stored before they existed.
    """
    if out is None:
        yield None
        return
    folder, settings = as_path(out), json.loads(json.dumps(settings))
    plan = folder / "job.json"
    if (
        is_used(folder) and not plan.exists()
    ):  # before the lock, which would leave a file among someone else's
        raise InputError(
            f"{folder} is not empty, and holds no job to resume: choose another folder"
        )
    with locked(folder):
        if plan.exists():
            stored = parse_document(plan.read_bytes(), "job", VERSION, plan)
            for name, value in settings.items():
                if stored.get(name, value if name in newer else None) != value:
                    raise InputError(
                        f"{folder} holds a job with {name} {brief(stored.get(name))}, not {brief(value)}: "
                        "resume it with the same settings and agents, or choose another folder"
                    )
        else:
            write_file(plan, json.dumps(stamp("job", VERSION) | settings, indent=2))
        yield folder


def run_chunks(
    work: Callable[[Any], Any],
    chunks: Sequence[Any],
    workers: Workers,
    folder: Path | None = None,
    name: str = "chunk",
    fits: Fits = lambda chunk, result: True,
    first: int = 0,
) -> Generator[Any, None, None]:
    """Yield `work(chunk)` for each chunk from `first` on. Results must suit JSON, and depend on nothing but the chunk.

    With a folder, each result is stored as it arrives, and those already stored are read back and not worked again.
    A checksum ties it to its job and its place. Version 1 had none, so there `fits(chunk, result)` is the check.
    """
    import joblib

    def path(index: int) -> Path:
        return Path(folder or "", "chunks", f"{name}-{index:06}.json")

    with _backend(work, workers) as (call, config):
        size = _WAVE * config["n_jobs"]
        for start in range(first, len(chunks), size):
            wave = range(start, min(start + size, len(chunks)))
            stored = {index for index in wave if folder and path(index).exists()}
            with joblib.parallel_config(**config):
                parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
            tasks = [
                joblib.delayed(call)(index, chunks[index]) for index in wave if index not in stored
            ]
            arriving, arrived = parallel(tasks), dict[int, Any]()
            try:
                for index in wave:
                    if index in stored:
                        yield _read_chunk(path(index), partial(fits, chunks[index]))
                        continue
                    while index not in arrived:
                        finished, result = next(arriving)
                        arrived[finished] = result
                        if folder:
                            _write_chunk(path(finished), result)
                    yield arrived.pop(index)
                next(
                    arriving, None
                )  # closed short of its end, it would kill workers that the next wave can use
            except BrokenExecutor as error:
                raise ChildProcessError(
                    "a worker died, perhaps for lack of memory or in an agent's code"
                ) from error
            finally:
                with warnings.catch_warnings(
                    action="ignore"
                ):  # joblib warns of tasks left over after Ctrl-C
                    arriving.close()


def _write_chunk(path: Path, result: Any) -> None:
    write_file(
        path,
        json.dumps(
            stamp("chunk", CHUNK_VERSION) | {"sha256": _checksum(path, result), "result": result}
        ),
    )


def _read_chunk(path: Path, fits: Callable[[Any], bool]) -> Any:
    remedy = "delete it, and its work will be done again"
    try:
        document = parse_document(path.read_bytes(), "chunk", CHUNK_VERSION, path)
    except ValueError as error:
        raise InputError(
            f"{error}; or {remedy}" if "upgrade" in str(error) else f"{error}: {remedy}"
        ) from None
    with suppress(LookupError, TypeError, ValueError):
        result = document["result"]
        if (
            fits(result)
            if document["version"] == 1
            else document["sha256"] == _checksum(path, result)
        ):
            return result
    raise InputError(f"{path} is damaged, or belongs elsewhere: {remedy}")


def _checksum(path: Path, result: Any) -> str:
    plan = path.parents[1] / "job.json"
    job = json.loads(plan.read_bytes()) if plan.exists() else None
    return hashlib.sha256(json.dumps([job, path.name, result]).encode()).hexdigest()


@contextmanager
def _backend(
    work: Callable[[Any], Any], workers: Workers
) -> Iterator[tuple[Callable[..., Any], dict[str, Any]]]:
    """What joblib is to call with each index and chunk, and its settings."""
    if workers.are_this_process:
        yield lambda index, chunk: (index, work(chunk)), {"backend": "sequential", "n_jobs": 1}
        return
    import cloudpickle
    import joblib

    try:
        parcel = cloudpickle.dumps(work), Path.cwd(), list(sys.path)
    except Exception as error:  # users' objects fail in their own ways
        raise InputError(
            f"cannot send this job to workers ({error}): name agents as file.py:callable"
        ) from error
    with ExitStack() as stack:
        if workers.ray is None:
            call: Callable[..., Any] = _work_away
            count = min(
                workers.count, max(joblib.cpu_count(), 2)
            )  # more would only use up the memory
            config = {"backend": "loky", "n_jobs": count, "inner_max_num_threads": 1}
            config |= {"initializer": _follow_parent, "initargs": (os.getpid(),)}
        else:
            call, cpus = stack.enter_context(on_cluster(workers.ray, _work_away))
            config = {
                "backend": "threading",
                "n_jobs": workers.count if workers.count > 1 else max(cpus, 1),
            }
        yield partial(call, *parcel), config


def _work_away(
    work: bytes, folder: Path, import_path: list[str], index: int, chunk: Any
) -> tuple[int, Any]:
    """Workers outlast jobs, so each call brings the caller's folder and import path, before the work is unpacked."""
    with suppress(OSError):  # another machine may not have it
        os.chdir(folder)
    sys.path += [entry for entry in import_path if entry not in sys.path]
    with redirect_stdout(sys.stderr):  # what agents print must stay out of the caller's JSON
        return index, pickle.loads(work)(chunk)


def _follow_parent(parent: int) -> None:
    """Without this, a killed job's workers would run on, and hold any locks that they have."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    os.dup2(
        2, 1
    )  # what an agent's libraries and children print must stay out of the caller's JSON too
    signal.signal(
        signal.SIGINT, signal.SIG_IGN
    )  # Ctrl-C reaches every process, and the parent ends these quietly
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
