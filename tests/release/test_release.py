"""Programs written for release 0.1.0 keep working, and what it stored still opens. Anything may be added."""

import csv
import inspect
import json
import shutil
from pathlib import Path

import pytest

import release_probes as probes
from blackhole_rl.agents import load

RELEASE = Path(__file__).with_name("0.1.0")
INTERFACE, ANSWERS, JOBS, RUNS = (
    json.loads((RELEASE / f"{name}.json").read_text())
    for name in ("interface", "answers", "jobs", "runs")
)


def losses(then, now, path=""):
    """What `then` holds and `now` lacks, or holds differently."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then:
            yield from (
                losses(then[key], now[key], f"{path}/{key}")
                if key in now
                else [f"{path}/{key} is gone"]
            )
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{path}/{index}")
    elif now != (pytest.approx(then, rel=1e-4, abs=1e-6) if isinstance(then, float) else then):
        yield f"{path} was {then!r}, and is {now!r}"


def assert_kept(then, now):
    lost = list(losses(then, now))
    assert not lost, "\n".join(lost[:20])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_comparison_allows_additions_alone():
    then = {"a": [{"b": 0.5}], "c": None}
    assert not list(losses(then, {"a": [{"b": 0.5, "new": 1}], "c": None, "new": 1}))
    assert list(losses(then, {"a": [{"b": 0.6}]})) == ["/a/0/b was 0.5, and is 0.6", "/c is gone"]
    assert list(losses(then, then | {"a": []})) == ["/a was [{'b': 0.5}], and is []"]


@pytest.fixture(scope="module")
def public_objects():
    return probes.public_objects()


@pytest.mark.parametrize("name", INTERFACE)
def test_names_and_arguments(public_objects, name):
    thing = public_objects[name]
    fields = {
        field for base in getattr(thing, "__mro__", ()) for field in inspect.get_annotations(base)
    }
    for member, then in INTERFACE[name].items():
        assert not member or member in fields or hasattr(thing, member), f"{member} is gone"
        if then is not None:
            now = probes.arguments(getattr(thing, member) if member else thing)
            assert_kept({member: then}, {member: now})
            assert all(now[new].get("optional") for new in now.keys() - then), (
                f"{member} needs a new argument"
            )


@pytest.mark.parametrize("probe", ANSWERS)
def test_answers(probe):
    assert_kept(ANSWERS[probe], probes.PROBES[probe]())


@pytest.mark.parametrize("name", JOBS)
def test_a_half_finished_job_resumes_to_the_same_results(name):
    shutil.copytree(RELEASE / "jobs", ".", dirs_exist_ok=True)
    assert_kept(JOBS[name], probes.JOBS[name](name))


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_agent_plays_the_same_moves(name):
    assert probes.checkpoint_moves(RELEASE / "runs" / name) == RUNS[name]


@pytest.mark.parametrize("given", ["nothing", "as keywords", "as flags"])
@pytest.mark.parametrize("name", RUNS)
def test_a_half_finished_run_resumes_with_its_settings(name, given):
    from blackhole_rl.training import train

    def read_run():
        log = list(csv.DictReader(Path("run/progress.csv").read_text().splitlines()))
        return probes.stable(json.loads(Path("run/run.json").read_text())), log

    shutil.copytree(RELEASE / "runs" / name, "run")
    plan, log = read_run()
    if given == "as flags":
        flags = " ".join(
            f"--{key.replace('_', '-')} {value}" for key, value in plan["settings"].items()
        )
        probes.run(f"train {plan['game']} --out run --resume {flags}")
    else:
        train(
            plan["game"],
            out="run",
            resume=True,
            **(plan["settings"] if given == "as keywords" else {}),
        )
    new_plan, new_log = read_run()
    assert_kept({key: value for key, value in plan.items() if key != "version"}, new_plan)
    assert_kept(log, new_log[: len(log)])
    assert int(log[-1]["steps"]) < plan["settings"]["steps"] <= int(new_log[-1]["steps"])
    assert all(new_log[-1][column] for column in log[-1] if column.startswith("evaluation/"))
    assert callable(load(plan["game"], "run", **plan["rules"]).act)
