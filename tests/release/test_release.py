"""Programs written for a release keep working, and what it stored still opens.

Anything may be added. Each question is asked once, and checked against every release that it was
put to.
"""

import shutil

import pytest

from release_probes import PROBES, commands, interface, runs, saved_games
from release_probes.answers import losses
from release_probes.folders import ROOT, copy_programs, recorded
from release_probes.jobs import JOBS, stored_chunks

INTERFACE = recorded("interface")
ANSWERS = recorded("answers")
JOB_RESULTS = recorded("jobs")
RUN_MOVES = recorded("runs")
RUN_OUTCOMES = recorded("outcomes")
SEEDS_OUTCOMES = recorded("seeds")
SAVED_GAMES = recorded("games")
BROWSER = recorded("browser")

SLOW_PROBES = {"bench solitaire"}  # it solves 4,000 deals
MOST_LOSSES_SHOWN = 20

# Training adds up the rounding of another CPU over its updates.
TRAINING_TOLERANCES = {"relative": 1e-3, "absolute": 1e-4}


def assert_kept(then, now, path="", **tolerances):
    lost = list(losses(then, now, path=path, **tolerances))
    assert not lost, "\n".join(lost[:MOST_LOSSES_SHOWN])


def samples(part):
    """The (release, name) of each sample in a part of the recordings."""
    pairs = []
    for name, by_release in part.items():
        pairs += [(release, name) for release in by_release]
    return sorted(pairs)


@pytest.fixture(autouse=True)
def _in_a_users_folder(tmp_path, monkeypatch):
    copy_programs(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_comparison_allows_additions_alone():
    then = {"a": [{"b": 0.5}], "c": None}
    assert not list(losses(then, {"a": [{"b": 0.5, "new": 1}], "c": None, "new": 1}))
    assert list(losses(then, {"a": [{"b": 0.6}]})) == ["/a/0/b was 0.5, and is 0.6", "/c is gone"]
    assert list(losses(then, then | {"a": []})) == ["/a was [{'b': 0.5}], and is []"]


# What was offered and answered


@pytest.fixture(scope="module")
def public_objects():
    return interface.public_objects()


@pytest.mark.parametrize(("release", "name"), samples(INTERFACE))
def test_names_and_arguments(public_objects, release, name):
    thing = public_objects[name]
    for member, then in INTERFACE[name][release].items():
        if member != interface.ITSELF:
            assert interface.has_member(thing, member), f"{member} is gone"
        if then is None:  # it took no arguments, as it could not be called
            continue

        function = thing if member == interface.ITSELF else getattr(thing, member)
        now = interface.arguments(function)
        assert_kept(then, now, path=member)
        for added in now.keys() - then.keys():
            assert now[added].get("optional"), f"{member} needs a new argument, {added}"


def probe_cases():
    cases = []
    for name in ANSWERS:
        marks = [pytest.mark.slow] if name in SLOW_PROBES else []
        cases.append(pytest.param(name, marks=marks, id=name))
    return cases


def without_unmeasured_accuracy(answer):
    """Up to 0.2.0, `evaluate` had no accuracy on a board with no suite, and gave null for it."""
    values = answer.get("values") if isinstance(answer, dict) else None
    if not isinstance(values, dict) or values.get("rules") in (None, {"rows": 6}):
        return answer
    measured = {key: value for key, value in values.items() if (key, value) != ("accuracy", None)}
    return answer | {"values": measured}


@pytest.mark.parametrize("probe", probe_cases())
def test_answers(probe):
    now = PROBES[probe]()
    for release, then in ANSWERS[probe].items():
        assert_kept(without_unmeasured_accuracy(then), now, path=release)


# Jobs


@pytest.mark.parametrize(("release", "name"), samples(JOB_RESULTS))
def test_a_half_finished_job_resumes_to_the_same_results(release, name):
    shutil.copytree(ROOT / release / "jobs" / name, name)
    written_at = {chunk: chunk.stat().st_mtime_ns for chunk in stored_chunks(name)}
    assert written_at

    assert_kept(JOB_RESULTS[name][release], JOBS[name].finish(name))

    # A data set removes its chunks once it is written.
    for chunk in written_at.keys() & stored_chunks(name):
        assert chunk.stat().st_mtime_ns == written_at[chunk], f"{chunk} was worked again"


# Runs


def repeatable_figures(outcome):
    """A recorded run's figures, without any that its release itself could not repeat.

    0.2.0 left the agent unseeded in the solitaire's validation, and a value network meets ties.
    """
    plan = outcome["layout"]["plan"]
    if plan["game"] != "solitaire" or plan["algo"] not in ("td", "selfplay"):
        return outcome["figures"]
    log = []
    for row in outcome["figures"]["log"]:
        log.append({name: row[name] for name in row if not name.startswith("evaluation/")})
    return outcome["figures"] | {"log": log}


def without_unused_settings(plan):
    """A recorded run.json, less the settings that did nothing in its run, which are not stored."""
    unused = set()
    if (plan["game"], plan["algo"]) == ("solitaire", "ppo"):
        unused |= {"baseline_share", "past_selves"}
    if "network" in plan:
        unused.add("features")
    if plan.get("network", "mlp") != "mlp":
        unused |= {"width", "layers"}
    settings = {name: value for name, value in plan["settings"].items() if name not in unused}
    return plan | {"settings": settings}


def assert_same_outcome(then, now):
    plan = without_unused_settings(then["layout"]["plan"])
    assert_kept(then["layout"] | {"plan": plan}, now["layout"])
    if "simulations" in plan["settings"]:
        return  # up to 0.2.0, a search of so few simulations compared no moves, which was wrong
    if not runs.magnifies_rounding(then) or then["arithmetic"] == runs.arithmetic():
        assert_kept(repeatable_figures(then), now["figures"], **TRAINING_TOLERANCES)


@pytest.mark.parametrize(("release", "name"), samples(RUN_MOVES))
def test_a_stored_agent_plays_the_same_moves(release, name):
    moves = runs.RUNS[name].moves(ROOT / release / "runs" / name)
    assert moves == RUN_MOVES[name][release]


@pytest.mark.parametrize("name", RUN_OUTCOMES)
def test_a_seeded_run_has_the_same_outcome(name):
    runs.RUNS[name].train("run")
    for then in RUN_OUTCOMES[name].values():
        assert_same_outcome(then, runs.outcome("run"))


def resume_with_no_settings(run, settings):
    runs.train(run.game, out="run", resume=True, **run.users_classes())


def resume_with_keywords(run, settings):
    runs.train(run.game, out="run", resume=True, **run.users_classes(), **settings)


def resume_with_flags(run, settings):
    flags = []
    for name, value in (run.users_classes() | settings).items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif value is not False:
            flags.append(f"{flag} {value}")
    commands.run(f"train {run.game} --out run --resume {' '.join(flags)}")


@pytest.mark.parametrize(
    "resume", [resume_with_no_settings, resume_with_keywords, resume_with_flags]
)
@pytest.mark.parametrize(("release", "name"), samples(RUN_MOVES))
def test_a_half_finished_run_resumes_with_its_settings(release, name, resume):
    run = runs.RUNS[name]
    shutil.copytree(ROOT / release / "runs" / name, "run")
    plan = runs.read_plan("run")
    log = runs.read_log("run")

    resume(run, plan["settings"])

    del plan["version"]
    assert_kept(without_unused_settings(plan), runs.read_plan("run"))
    new_log = runs.read_log("run")
    assert_kept(log, new_log[: len(log)])
    assert int(log[-1]["steps"]) < plan["settings"]["steps"] <= int(new_log[-1]["steps"])
    assert all(new_log[-1][column] for column in log[-1] if column.startswith("evaluation/"))
    assert callable(run.load("run").act)
    if release in RUN_OUTCOMES[name]:  # 0.1.0's were not recorded
        assert_same_outcome(RUN_OUTCOMES[name][release], runs.outcome("run"))


@pytest.mark.parametrize(("release", "name"), samples(SEEDS_OUTCOMES))
def test_half_finished_seeds_resume_to_the_same_outcomes(release, name):
    shutil.copytree(ROOT / release / name, name)
    now = runs.finish_seeds(name)
    for seed, then in SEEDS_OUTCOMES[name][release].items():
        assert_same_outcome(then, now[seed])


# Games


@pytest.mark.parametrize(("release", "name"), samples(SAVED_GAMES))
def test_a_saved_game_opens(release, name):
    opened = saved_games.open_saved(ROOT / release / "games" / name)
    assert_kept(SAVED_GAMES[name][release], opened)


@pytest.fixture(scope="module")
def browser():
    """The module of probes that need a browser."""
    if not shutil.which("chromium"):
        pytest.skip("the browser tests need chromium on PATH")
    pytest.importorskip("playwright", reason="the browser tests need Playwright")
    from release_probes import browser

    return browser


@pytest.mark.slow
@pytest.mark.parametrize("release", BROWSER["store"])
def test_a_browsers_games_and_links_open(browser, release):
    store = BROWSER["store"][release]
    with browser.open_tab() as tab:
        assert_kept(store["opened"], browser.open_store(tab, store["stored"]))
        for link, record in BROWSER["links"][release].items():
            assert_kept(record, browser.open_link(tab, link))
