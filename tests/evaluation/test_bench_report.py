import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageColor

from blackhole_rl.agents import action_values
from blackhole_rl.envs import canvas, make_game
from blackhole_rl.envs.pencil import picture as pencil_picture
from blackhole_rl.envs.solitaire import picture as solitaire_picture
from blackhole_rl.evaluation import bench, diagnose, plot_bench, tournament
from blackhole_rl.evaluation.benchmark import tasks
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.evaluation.report import scenes
from blackhole_rl.training import train_seeds

POSITIONS = 300


@pytest.fixture(autouse=True)
def _with_small_tasks(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tasks, "_SOLITAIRE_STARTS", range(1, 61))
    monkeypatch.setattr(tasks, "pencil_task", lambda: suite.as_task(suite.cases()[:POSITIONS]))


@pytest.fixture
def drawn(monkeypatch):
    """The pictures of mistakes, as arrays. Few are drawn, since that is slow."""
    pictures = []
    monkeypatch.setattr("blackhole_rl.evaluation.benchmark.worst.MOST_PICTURES", 1)
    monkeypatch.setattr(scenes, "MOST_PICTURES", 1)
    monkeypatch.setattr(scenes, "picture_address", lambda picture: pictures.append(picture) or "")
    return pictures


def nth(place):
    return lambda seen, mask: np.flatnonzero(mask)[place % mask.sum()]


def scored(task, agents):
    (method,) = bench(task, [agents], analysis=False)["methods"]
    return {"score": method["score"], "interval": method["interval"]}


def report(folder="out"):
    return Path(folder, "report.html").read_text("utf-8")


# Curves.


def test_agents_keyed_by_step_give_a_curve_and_the_last_is_scored():
    early = [nth(0), nth(1)]
    late = ["heuristic", "greedy"]
    seeds = [{2000: last, 1000: first} for first, last in zip(early, late, strict=True)]
    options = {"training_seconds": {"$<b>": [10, 20]}, "analysis": False, "out": "out"}
    result = bench("pencil", {"$<b>": seeds, "chance": "random"}, **options)
    mine, chance = result["methods"]

    assert mine["curve"] == [
        {"steps": 1000, **scored("pencil", early)},
        {"steps": 2000, **scored("pencil", late)},
    ]
    assert mine["score"] == mine["curve"][-1]["score"]
    assert (mine["seeds"], mine["training_steps"], mine["training_seconds"]) == (2, 2000, 15)
    assert "curve" not in chance
    assert "Learning curves" in report()
    assert "<b>$<b>" not in report()
    assert bench("pencil", {"$<b>": seeds, "chance": "random"}, **options) == result

    (axes,) = plot_bench(json.loads(Path("out/bench.json").read_text()), "curve.pdf").axes
    curve, level = axes.get_lines()
    assert list(curve.get_ydata()) == [point["score"] for point in mine["curve"]]
    assert set(level.get_ydata()) == {chance["score"]}
    assert Path("curve.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match="analysis was off"):
        plot_bench(result, chart="regret")

    seeds[0][1000] = nth(2)
    with pytest.raises(ValueError, match=r"an earlier step.*did not repeat"):
        bench("pencil", {"$<b>": seeds, "chance": "random"}, **options)


def test_a_curve_that_would_mislead_has_warnings():
    model = nth(0)
    (method,) = bench("pencil", [[{1: model, 2: model}, {2: nth(1), 3: nth(2)}]])["methods"]
    assert [point["steps"] for point in method["curve"]] == [2]
    assert "differ in their steps" in method["warnings"][0]
    assert "one agent at several steps" in method["warnings"][1]


def test_seeds_whose_steps_differ_a_little_share_their_points():
    seeds = [{1000: nth(0), 2048: nth(1)}, {1002: nth(2), 2050: nth(3)}]
    (method,) = bench("pencil", [seeds], analysis=False)["methods"]
    assert [point["steps"] for point in method["curve"]] == [1001, 2049]
    assert "warnings" not in method


def test_a_broken_checkpoint_does_not_pass_for_a_weak_one():
    seed = {1: lambda seen, mask: mask.argmin(), 2: "greedy"}
    (method,) = bench("pencil", [seed], analysis=False)["methods"]
    assert method["warnings"] == [f"its curve counts {POSITIONS} forfeits at 1 steps"]


def test_kept_checkpoints_give_a_curve_of_bounded_cost(blackhole, caplog, drawn):
    options = {"steps": 448, "checkpoint_every": 64, "envs": 4, "evaluation_games": 4, "width": 4}
    train_seeds(
        "solitaire", seeds="0-1", out="runs", network="mlp", keep_checkpoints=True, **options
    )

    (plain,) = blackhole("bench solitaire-18 runs --curve-points 0 --out out --json").json[
        "methods"
    ]
    assert "curve" not in plain
    assert plain["plays_by"] == "policy"
    assert "won, in validation" in report()

    command = "bench solitaire-18 runs --curve-points 3 --figures svg --out out --json"
    (method,) = blackhole(command).json["methods"]
    assert "more checkpoints for the curves" in caplog.text
    assert method["score"] == plain["score"]
    assert [point["steps"] for point in method["curve"]] == [64, 256, 448]
    files = [f"runs/seed-{seed}/checkpoints/step-256.safetensors" for seed in (0, 1)]
    assert method["curve"][1] == {"steps": 256, **scored("solitaire-18", files)}
    assert {file.stem for file in Path("out").glob("*.svg")} == {"curve", "regret"}


@pytest.mark.parametrize(
    ("methods", "options", "cause"),
    [
        ({"a": {-1: "random"}}, {}, "steps must be"),
        ({"a": {1: "random", "2": "greedy"}}, {}, "steps must be"),
        ({"a": {1: "nobody", 2: "greedy"}}, {}, "unknown agent"),
        ({"a": [{1: "random"}, "greedy"]}, {}, "give all alike"),
        ({"a": "random"}, {"training_seconds": {"b": 1}}, "a name in training_seconds"),
        ({"a": "random"}, {"training_seconds": {"a": [1, 2]}}, "gives 2"),
        ({"a": "random"}, {"curve_points": -1}, "curve_points"),
    ],
)
def test_bad_requests(methods, options, cause):
    with pytest.raises(ValueError, match=cause):
        bench("pencil", methods, **options)


# The verdict.


def test_a_baseline_needs_no_seeds_and_the_winner_is_named():
    methods = {"blind": [nth(0), nth(1), nth(2)], "chance": "random", "rules": "heuristic"}
    result = bench("pencil", methods, analysis=False, out="out")
    table = Path("out/bench.md").read_text()
    assert result["baselines"] == ["chance", "rules"]
    assert [row["winner"] for row in result["comparisons"]] == [None, "rules", "rules"]
    assert "rules is the best method" in report()
    assert "| rules | blind | +0." in table
    assert "| 1.00 (" in table
    for needless in ("few seeds", "IQM", "| blind | chance |"):
        assert needless not in table


@pytest.mark.parametrize(
    ("methods", "words"),
    [
        ({"blind": [nth(0), nth(1), nth(2)], "chance": "random"}, "either may be the better"),
        ({"blind": nth(0), "rules": "heuristic"}, "too few seeds of blind"),
    ],
)
def test_no_winner_is_named_without_evidence(methods, words):
    result = bench("pencil", methods, analysis=False, out="out")
    assert result["comparisons"][0]["winner"] is None
    assert "There is no winner" in report()
    assert words in report()


def test_a_lone_run_does_not_hide_whom_the_leader_beats():
    methods = {"rules": "heuristic", "chance": "random", "lone": nth(0)}
    result = bench("pencil", methods, analysis=False, out="out")
    assert "rules is better than chance. As given, rules leads lone" in report()
    assert "<th>winner</th>" in result._repr_html_()


# The analysis.


@pytest.mark.parametrize("task", ["pencil", "solitaire-18"])
def test_the_analysis_sums_up_the_rows_of_diagnose(task):
    rows = diagnose(task, "ppo")
    _, analysis = bench(task, ["random", "ppo"])["analysis"]
    has_stakes = rows["best_values"] > -1
    assert sum(stage["decisions"] for stage in analysis["stages"]) == has_stakes.sum()
    for stage in analysis["stages"]:
        first, last = stage["plies"]
        own = has_stakes & (rows["plies"] >= first) & (rows["plies"] <= last)
        assert stage["regret"] == pytest.approx(rows["regrets"][own].mean())

    assert bool(analysis["values"]) == (task == "pencil")  # the solitaire's critic counts cards
    if task == "pencil":
        for field, column in {"predicted": "values", "exact": "best_values"}.items():
            total = sum(each[field] * each["decisions"] for each in analysis["values"])
            assert total == pytest.approx(rows[column].sum(), abs=1e-3)


def ringed(picture, colour, centres):
    """The places that are nearest to the pixels of this colour."""
    ys, xs = (picture == ImageColor.getrgb(colour)).all(axis=2).nonzero()
    distances = np.linalg.norm(np.stack([xs, ys], axis=1)[:, None] - np.array(centres), axis=2)
    counts = np.bincount(distances.argmin(axis=1))
    return np.flatnonzero(counts > counts.max() / 3).tolist()


CENTRES = {
    "pencil": pencil_picture._centres(rows=6, pitch=95),
    "solitaire": solitaire_picture._FAN_CENTRES,
}


@pytest.mark.parametrize(("task", "name"), [("pencil", "pencil"), ("solitaire-18", "solitaire")])
def test_the_worst_move_and_the_best_are_marked_rightly(task, name, drawn):
    (analysis,) = bench(task, [[nth(1), nth(0)]], out="out")["analysis"]
    worst = analysis["worst"][0]
    game = make_game(name)
    states = tasks.TASKS[task].make(None).starts[[worst["start"]]]
    for move in worst["moves"]:
        states, _, _ = game.step(states, [move])
    (values,) = action_values(game, states)

    move = nth(1 - worst["seed"])(None, game.legal(states)[0])
    assert values[move] == -1
    assert ringed(drawn[0], canvas.MISTAKE, CENTRES[name]) == [move]
    assert ringed(drawn[0], canvas.HIGHLIGHT, CENTRES[name]) == np.flatnonzero(values == 1).tolist()


def test_a_tournament_marks_both_moves_and_says_of_how_many_games(drawn):
    result = tournament("pencil", ["heuristic", "random"], games=6, positions=2, out="out")
    standing = result["standings"][0]
    assert f"{standing['thrown']['wins']} of 6" in report()
    assert "There is no clear winner" in report()  # three pairs of games prove nothing
    marks = [
        ringed(drawn[0], colour, CENTRES["pencil"]) for colour in (canvas.MISTAKE, canvas.HIGHLIGHT)
    ]
    assert marks in [[[each["move"]], [each["better"]]] for each in result["mistakes"]]


def test_a_tournament_names_a_clear_winner():
    tournament("pencil", ["random", "heuristic"], games=60, analysis=False, out="out")
    assert "heuristic is the winner" in report()


@pytest.mark.slow
def test_nothing_is_cut_off_on_a_phone(drawn):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("the browser tests need chromium on PATH")
    sync_api = pytest.importorskip("playwright.sync_api")
    long_name = "a_method_with_a_very_long_name_and_no_spaces_at_all"
    bench("pencil", {long_name: {1: "random", 2: "heuristic"}, "b": "greedy"}, out="bench")
    tournament("pencil", {long_name: "random", "b": "greedy"}, games=2, positions=2, out="games")

    overflowing = """[...document.querySelectorAll("html, .panel, figure")]
        .filter(each => each.scrollWidth > each.clientWidth).length"""
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 360, "height": 640})
        for folder in ("bench", "games"):
            page.set_content(report(folder))
            assert page.evaluate(overflowing) == 0
