"""The one way that big jobs run: in chunks, through joblib, here or on a Ray cluster, keeping what is finished."""

import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .checks import brief, whole_number
from .files import PathLike, locked, parse_document, stamp, write_file

VERSION = 1
MOST_WORKERS = 1024


@dataclass(frozen=True)
class Workers:
    """How many processes, and optionally the address of the Ray cluster to put them on."""

    count: int = 1
    ray: str | None = None

    def __post_init__(self) -> None:
        whole_number("workers", self.count, 1, MOST_WORKERS)

    @contextmanager
    def backend(self) -> Iterator[None]:
        import joblib

        with joblib.parallel_config("loky", n_jobs=self.count, inner_max_num_threads=1):
            yield


@contextmanager
def job_folder(out: PathLike | None, settings: dict[str, Any]) -> Iterator[Path | None]:
    """Hold the folder of the job with these settings. A folder that holds anything else is refused."""
    if out is None:
        yield None
        return
    folder, settings = Path(out), json.loads(json.dumps(settings))
    with locked(folder):
        plan = folder / "job.json"
        if plan.exists():
            stored = parse_document(plan.read_bytes(), "job", VERSION, plan)
            for name, value in settings.items():
                if stored.get(name) != value:
                    raise ValueError(f"{folder} holds a job with {name} {brief(stored.get(name))}, not {brief(value)}")
        elif any(entry.name != ".lock" and entry.suffix != ".partial" for entry in folder.iterdir()):
            raise ValueError(f"{folder} is not empty, and holds no job to resume: choose another folder")
        else:
            write_file(plan, json.dumps(stamp("job", VERSION) | settings, indent=2))
        yield folder


def run_chunks(
    work: Callable[[Any], Any], chunks: Sequence[Any], workers: Workers, folder: Path | None = None, name: str = "chunk"
) -> Iterator[Any]:
    """Yield `work(chunk)` for each chunk, in order. Results must suit JSON, and depend on nothing but the chunk.

    With a folder, each result is stored as it arrives, and those already stored are read back and not worked again.
    """
    import joblib

    def path(index: int) -> Path:
        return Path(folder or "", "chunks", f"{name}-{index:06}.json")

    stored = {index for index in range(len(chunks)) if path(index).exists()} if folder else set()
    tasks = (joblib.delayed(work)(chunk) for index, chunk in enumerate(chunks) if index not in stored)
    with ExitStack() as stack:
        stack.enter_context(workers.backend())
        fresh = joblib.Parallel(return_as="generator", batch_size=1)(tasks)
        stack.callback(_abandon, fresh)
        for index in range(len(chunks)):
            if index in stored:
                yield parse_document(path(index).read_bytes(), "chunk", VERSION, path(index))["result"]
                continue
            result = next(fresh)
            if folder:
                write_file(path(index), json.dumps(stamp("chunk", VERSION) | {"result": result}))
            yield result


def _abandon(results: Any) -> None:
    with warnings.catch_warnings(action="ignore"):  # joblib warns of tasks left over after Ctrl-C
        results.close()
