"""The processes that share a big job: this one, others on this machine, or a Ray cluster's."""

import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from .checks import InputError, whole_number
from .cluster import check_cluster, leave_cluster, on_cluster

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

MOST_WORKERS = 1024
_SECONDS_BETWEEN_CHECKS = 0.5  # that a worker's parent still lives
_DEATH = "a worker died, perhaps for lack of memory or in an agent's code"


@dataclass(frozen=True)
class Workers:
    """How many processes share a job, and where.

    Args:
        count: how many. On a cluster, 1 means one for each of its CPUs.
        ray: the address of a Ray cluster to put them on.
    """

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
        """End the workers, and whatever they started. Otherwise they wait for the next job."""
        if self.ray is not None:
            leave_cluster()
        elif self.count > 1:
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


@dataclass
class Pool(Generic[Chunk, Result]):
    """Workers that have been given a job's work, and wait for its chunks."""

    size: int
    call: Callable[[int, Chunk], tuple[int, Result]]  # does a chunk, and gives its index back too
    joblib_options: dict[str, object]

    def work_on(self, chunks: Mapping[int, Chunk]) -> Generator[tuple[int, Result], None, None]:
        """Yield each chunk's index and result, as they finish."""
        import joblib

        with joblib.parallel_config(n_jobs=self.size, **self.joblib_options):
            parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        calls = [joblib.delayed(self.call)(index, chunk) for index, chunk in chunks.items()]
        arrivals = parallel(calls)
        try:
            # Not `yield from`, which would close the arrivals before their warning is silenced.
            for arrival in arrivals:  # noqa: UP028
                yield arrival
        except BrokenExecutor as error:
            raise ChildProcessError(_DEATH) from error
        finally:
            with warnings.catch_warnings(action="ignore"):  # of the calls that Ctrl-C left over
                arrivals.close()


@contextmanager
def open_pool(work: Callable[[Chunk], Result], workers: Workers) -> Iterator[Pool[Chunk, Result]]:
    """Make the workers ready to do `work`."""
    if workers.are_this_process:
        yield Pool(1, partial(_work_here, work), {"backend": "sequential"})
    elif workers.ray is None:
        yield _local_pool(_pack(work), workers.count)
    else:
        parcel = _pack(work)
        with on_cluster(workers.ray, _work_away) as (call_on_cluster, cpus):
            size = workers.count if workers.count > 1 else max(cpus, 1)
            yield Pool(size, partial(call_on_cluster, parcel), {"backend": "threading"})


@contextmanager
def in_background(work: Callable[[Chunk], Result], chunk: Chunk) -> Iterator[Callable[[], Result]]:
    """Do one chunk in another process, while this one runs the `with` block.

    Yields:
        A function that waits for the result. Leaving the block ends the process, done or not.
    """
    from joblib.externals.loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),))

    def wait() -> Result:
        try:
            _, result = future.result()
        except BrokenExecutor as error:
            raise ChildProcessError(_DEATH) from error
        return result

    try:
        with _ignoring_ctrl_c():
            future = executor.submit(_work_away, _pack(work), 0, chunk)
        yield wait
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process that is started meanwhile ignores it too, even during its imports."""
    if threading.current_thread() is not threading.main_thread():  # only that may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


class _Parcel(NamedTuple):
    """Work as it is sent away. Workers outlast jobs, so it brings the caller's surroundings."""

    pickled_work: bytes
    folder: Path
    import_path: list[str]


def _pack(work: Callable[[Chunk], Result]) -> _Parcel:
    import cloudpickle

    try:
        pickled_work = cloudpickle.dumps(work)
    except Exception as error:  # users' objects fail in their own ways
        raise InputError(
            f"cannot send this job to workers ({error}): name agents as file.py:callable"
        ) from error
    return _Parcel(pickled_work, Path.cwd(), list(sys.path))


def _local_pool(parcel: _Parcel, count: int) -> Pool[Any, Any]:
    import joblib

    most_useful = max(joblib.cpu_count(), 2)  # more would only use up the memory
    options = {
        "backend": "loky",
        "inner_max_num_threads": 1,
        "initializer": _start_worker,
        "initargs": (os.getpid(),),
    }
    return Pool(min(count, most_useful), partial(_work_away, parcel), options)


def _work_here(work: Callable[[Chunk], Result], index: int, chunk: Chunk) -> tuple[int, Result]:
    return index, work(chunk)


def _work_away(parcel: _Parcel, index: int, chunk: object) -> tuple[int, Any]:
    with suppress(OSError):  # another machine may not have it
        os.chdir(parcel.folder)
    sys.path += [entry for entry in parcel.import_path if entry not in sys.path]

    with redirect_stdout(sys.stderr):  # what agents print must stay out of the caller's JSON
        work = pickle.loads(parcel.pickled_work)
        return index, work(chunk)


def _start_worker(parent: int) -> None:
    # What an agent's libraries and children print must stay out of the caller's JSON too.
    os.dup2(2, 1)
    # Ctrl-C reaches every process, and the parent ends these quietly.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    """Without this, a killed job's workers would run on, and hold any locks that they have."""
    if os.name == "posix":
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    else:  # on Windows an orphan keeps its parent's number
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    os._exit(1)
