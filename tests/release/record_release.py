"""Record what a release offers, answers and stores, in the folder here that is named for it.

Run it once for each release, with that release as the imported package and chromium on the PATH.
For 0.2.0, which is commit 3fa445b:

    git archive --prefix blackhole_rl/ 3fa445b | tar -x -C SOMEWHERE
    PYTHONPATH=SOMEWHERE python tests/release/record_release.py

A recording is not made again, so an older one lacks the probes that came after it. 0.1.0, which is
commit 39f4323, has no bench, for example.
"""

import json
import shutil
import tempfile
from pathlib import Path

import blackhole_rl
from release_probes import PROBES, browser, interface, runs, saved_games
from release_probes.folders import ROOT, users_folder
from release_probes.jobs import JOBS

PACKAGE = Path(blackhole_rl.__file__).parent
FOLDER = ROOT / blackhole_rl.__version__

# A lock holds nothing, and TensorBoard's files are named for the machine and never read back.
LEFT_OUT = shutil.ignore_patterns(".lock", "tensorboard")


def write(part, answers):
    """Write an answer a line, so that a diff shows which one changed."""
    lines = [f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers.items()]
    (FOLDER / f"{part}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_interface():
    objects = interface.public_objects()
    write("interface", {name: interface.describe(name, thing) for name, thing in objects.items()})


def record_answers():
    answers = {}
    for name, probe in PROBES.items():
        with users_folder():
            answers[name] = probe()
    write("answers", answers)


def record_jobs():
    """Store each job half finished, with the results that it has if it is not interrupted."""
    results = {}
    for name, job in JOBS.items():
        with users_folder():
            results[name] = job.finish(name)
        with users_folder():
            job.half_finish(name)
            shutil.copytree(name, FOLDER / "jobs" / name, ignore=LEFT_OUT)
    write("jobs", results)


def record_runs():
    """Store each run half finished, with its agent's moves then, and its outcome in the end."""
    moves = {}
    outcomes = {}
    for name, run in runs.RUNS.items():
        with users_folder():
            run.half_finish(name)
            shutil.copytree(name, FOLDER / "runs" / name, ignore=LEFT_OUT)
            moves[name] = run.moves(name)

            run.train("uninterrupted")
            outcomes[name] = runs.outcome("uninterrupted") | {"arithmetic": runs.arithmetic()}
    write("runs", moves)
    write("outcomes", outcomes)

    with users_folder():
        runs.half_finish_seeds("seeds")
        shutil.copytree("seeds", FOLDER / "seeds", ignore=LEFT_OUT)
        write("seeds", {"seeds": runs.finish_seeds("seeds")})


def record_games():
    """Store saved games, a browser's store and links, with what each opens as."""
    games = FOLDER / "games"
    games.mkdir()
    with users_folder():
        saved_games.save_games(games)
        with browser.open_tab() as tab:
            sample = browser.make_sample(tab)

    opened = {}
    for path in sorted(games.iterdir()):
        with users_folder():
            opened[path.name] = saved_games.open_saved(path)
    write("games", opened)

    with browser.open_tab() as tab:
        store = {"stored": sample["localStorage"]}
        store["opened"] = browser.open_store(tab, sample["localStorage"])
        links = {link: browser.open_link(tab, link) for link in sample["links"]}
    write("browser", {"store": store, "links": links})


def check_for_machine_paths():
    paths = [str(path).encode() for path in (PACKAGE, ROOT, tempfile.gettempdir())]
    for file in FOLDER.rglob("*"):
        if file.is_file() and any(path in file.read_bytes() for path in paths):
            raise SystemExit(f"{file} holds a path on this machine")


def main():
    if FOLDER.exists():
        raise SystemExit(f"{FOLDER} exists: a release is recorded only once")
    print(f"Recording the package in {PACKAGE}")
    FOLDER.mkdir()
    record_interface()
    record_answers()
    record_jobs()
    record_runs()
    record_games()
    check_for_machine_paths()


if __name__ == "__main__":
    main()
