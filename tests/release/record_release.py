"""Record what a release offers, answers and stores, in the folder here that is named for its version.

Run it once for each release, with that release as the imported package. For 0.1.0, which is commit 39f4323:

    git archive --prefix blackhole_rl/ 39f4323 | tar -x -C SOMEWHERE
    PYTHONPATH=SOMEWHERE python tests/release/record_release.py
"""

import json
import shutil
import tempfile
from contextlib import chdir, suppress
from pathlib import Path

import blackhole_rl
import release_probes as probes
from blackhole_rl.training import train

FOLDER = Path(__file__).resolve().with_name(blackhole_rl.__version__)
AGENT = "def first(observation, mask):\n    return int(mask.argmax())\n"


def write(name, answers):
    """An answer a line, so that a diff shows which one changed."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in answers.items())
    (FOLDER / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def interface():
    found = {}
    for name, thing in probes.public_objects().items():
        found[name] = {"": probes.arguments(thing)}
        found[name] |= {
            member: probes.arguments(getattr(thing, member, None))
            for member in probes.members(thing)
        }
    return found


def answer(probe):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        return probe()


def half_finish_job(name):
    """Finish the job for its results, then leave its folder as a kill would have: with every other chunk."""
    results = probes.JOBS[name](name)
    first = 1 if name == "solitaire" else 0  # whose first chunk is too large for a fixture
    kept = {Path(name, "job.json"), *sorted(Path(name, "chunks").iterdir())[first::2]}
    for path in set(Path(name).rglob("*.*")) - kept:
        path.unlink()
    return results


def half_finish_run(name):
    """Interrupt the run after its first checkpoint."""

    def interrupt(done, total, note):
        if Path(name, "progress.csv").exists():
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        train(*name.split("-")[:2], out=name, seed=1, progress=interrupt, **probes.RUNS[name])
    Path(name, ".lock").unlink(missing_ok=True)
    return probes.checkpoint_moves(name)


if __name__ == "__main__":
    print(f"Recording the package in {Path(blackhole_rl.__file__).parent}")
    shutil.rmtree(FOLDER, ignore_errors=True)
    for part in ("jobs", "runs"):
        (FOLDER / part).mkdir(parents=True)
    (FOLDER / "jobs/mine.py").write_text(AGENT)
    write("interface.json", interface())
    with chdir(FOLDER / "jobs"):
        write("jobs.json", {name: half_finish_job(name) for name in probes.JOBS})
    with chdir(FOLDER / "runs"):
        write("runs.json", {name: half_finish_run(name) for name in probes.RUNS})
    write("answers.json", {name: answer(probe) for name, probe in probes.PROBES.items()})
