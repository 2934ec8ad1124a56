import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import positions
from blackhole_rl.agents import action_values, load
from blackhole_rl.envs import Position, decode, make_game
from blackhole_rl.evaluation import bench, evaluate_solitaire
from blackhole_rl.evaluation.benchmark import tasks
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.evaluation.pencil.holdout import held_out
from blackhole_rl.training import train_seeds

SAMPLE = positions.FIXTURES / "formats/bench-v1"


def nth(place):
    return lambda seen, mask: np.flatnonzero(mask)[place]


def letters(values):
    return "".join({1: "W", 0: "D", -1: "L"}.get(value, ".") for value in values.tolist())


def is_best(case, place):
    """Whether the first or last legal move keeps the best result."""
    best = "W" if "W" in case.results else "D"
    return case.results.strip(".")[place] == best


def test_protocol_1_is_fixed():
    pencil = tasks.pencil_task()
    cases = []
    for state, values in zip(pencil.starts, pencil.action_values, strict=True):
        cases.append((Position.from_state(state).moves, letters(values)))
    digest = hashlib.sha256(repr(cases).encode())
    for cards in (18, 33, None):
        digest.update(tasks.solitaire_task(make_game("solitaire"), cards).starts.tobytes())
    assert tasks.VERSION == 1
    assert digest.hexdigest()[:16] == "6aa3ca184acf48de"


def test_the_opening_positions_are_held_out_and_rightly_labelled():
    game = make_game("pencil")
    openings = suite.read_cases(tasks.OPENINGS)
    states = np.stack([case.position.state() for case in openings])
    assert held_out(states, 6).all()
    assert len(set(game.key(states))) == 400
    assert {len(case.position.moves) for case in openings} == {4, 5}
    for case, values in zip(openings[-3:], action_values(game, states[-3:]), strict=True):
        assert case.results == letters(values)


def test_the_pencil_score_counts_best_moves_and_a_list_is_one_method():
    cases = [*suite.read_cases(tasks.OPENINGS), *suite.cases()]
    first = np.mean([is_best(case, 0) for case in cases])
    last = np.mean([is_best(case, -1) for case in cases])
    methods = {"ends": [nth(0), nth(-1), nth(0)], "cheat": lambda seen, mask: mask.argmin()}
    result = bench("pencil", methods)
    ends, cheat = result["methods"]

    assert ends["seed_scores"] == pytest.approx([first, last, first])
    assert not ends["enough_seeds"]  # only two of the three are distinct
    assert cheat["score"] == 0
    assert cheat["forfeits"] == len(cases)
    assert not cheat["enough_seeds"]
    assert result["comparisons"][0]["probability_of_improvement"] == 1
    assert not result["comparisons"][0]["enough_seeds"]


def test_perfect_play_scores_1_and_short_starts_are_short():
    class Counter:
        def act(self, seen, mask):
            raise NotImplementedError

        def act_batch(self, seen, masks):
            most.append(decode(seen[0]).cards_left)
            return perfect.act_batch(seen, masks)

    most = []
    perfect = load("solitaire", "perfect")
    result = bench("solitaire-18", [Counter()])
    assert result["methods"][0]["score"] == 1
    assert result["positions"] == 4000
    assert max(most) == 18


@pytest.mark.parametrize("hidden", [pytest.param(False, marks=pytest.mark.slow), True])
def test_whole_deals_are_scored_as_evaluate_counts_them(hidden):
    (method,) = bench("solitaire-hidden" if hidden else "solitaire", "heuristic")["methods"]
    plain = evaluate_solitaire("heuristic", "1-4000", beside=(), hidden=hidden, analysis=not hidden)
    expected = plain["win_rate"] if hidden else plain["of_winnable"]["rate"]
    assert method["score"] == pytest.approx(expected)


def test_a_folder_of_seeds_gives_its_cost_and_curves(blackhole):
    options = {"steps": 128, "checkpoint_every": 64, "envs": 4, "evaluation_games": 4, "width": 4}
    train_seeds("solitaire", seeds="0-2", out="a|b", network="mlp", cards=18, **options)
    command = "bench solitaire-18 'a|b' '<i>=greedy' '<i>=random' greedy --out scores"
    result = blackhole(f"{command} --json").json
    rows = [(row["name"], row["seeds"], row["training_steps"]) for row in result["methods"]]
    assert rows == [("a|b", 3, 128), ("<i>", 2, None), ("greedy", 1, None)]
    assert len(result["comparisons"]) == 3
    page = Path("scores/report.html").read_text()
    table = Path("scores/bench.md").read_text()
    assert "Learning curves" in page
    assert "&lt;i&gt;" in page
    assert r"| a\|b | 3 |" in table
    assert json.loads(Path("scores/bench.json").read_text())["methods"] == result["methods"]
    assert "Too few seeds (under 3)" in blackhole(command).out
    assert blackhole(command.replace("=greedy", "=heuristic")).status == 2
    assert [row["enough_seeds"] for row in result["methods"]] == [True, False, False]


def test_a_version_1_folder_resumes_to_its_result(tmp_path):
    stored = json.loads((SAMPLE / "bench.json").read_text())
    folder = shutil.copytree(SAMPLE, tmp_path / "copy")
    resumed = bench("pencil", ["greedy"], out=folder)
    # The times could not repeat if the positions had been played again.
    (method,) = stored["methods"]
    assert resumed["methods"] == [{**method, "illegal_moves": 0, "unreadable_answers": 0}]


@pytest.mark.parametrize(
    ("task", "methods", "cause"),
    [
        ("golf", ["random"], "task must be"),
        ("pencil", [], "at least one"),
        ("pencil", [[]], "empty"),
    ],
)
def test_bad_requests(task, methods, cause):
    with pytest.raises(ValueError, match=cause):
        bench(task, methods)
