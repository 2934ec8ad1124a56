"""The programs in examples/, cut short.

tests/training/ also trains, loads and resumes the example network and algorithm.
"""

import ast
import json
import runpy
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import model
import positions
from blackhole_rl.envs import Board, Position, make_game
from blackhole_rl.evaluation import build_dataset, evaluate_pencil, evaluate_solitaire
from blackhole_rl.training import train, train_seeds

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run_example(tmp_path, monkeypatch):
    """Run an example as `python` would, in an empty folder. Gives its global names."""
    monkeypatch.chdir(tmp_path)

    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        return runpy.run_path(str(EXAMPLES / script), run_name="__main__")

    return run


# Scripts.


def test_the_pettingzoo_loop_plays_a_game(run_example, capsys):
    run_example("pettingzoo_loop.py")
    assert " gets " in capsys.readouterr().out


def test_maskable_ppo_makes_no_illegal_move(run_example, capsys):
    run_example("maskable_ppo.py", "256")
    assert " 0 illegal moves" in capsys.readouterr().out


def test_the_curriculum_moves_up_the_ladder(run_example, capsys):
    names = run_example("curriculum.py", "8192")
    assert names["envs"].cards is None
    assert names["model"].num_timesteps == 8192
    assert "of new games" in capsys.readouterr().out


def test_a_network_learns_from_a_data_set(run_example, capsys):
    build_dataset("pencil", "train.npz", positions=4000, stage=19)
    build_dataset("pencil", "test.npz", positions=1000, stage=19, split="test")
    run_example("learn_from_dataset.py", "train.npz", "test.npz")

    percentages = []
    for line in capsys.readouterr().out.splitlines():
        last_word = line.split()[-1]
        percentages.append(float(last_word.removesuffix("%")))
    at_random = percentages[0]
    trained = percentages[-1]
    assert trained > at_random + 15


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "words"), [("dqn.py", "train/loss"), ("own_network.py", "It finds a best move in")]
)
def test_the_own_network_and_algorithm_run_as_scripts(
    script, words, run_example, monkeypatch, capsys
):
    def train_briefly(*arguments, **options):
        brief = {"steps": 64, "envs": 4, "evaluation_games": 2}
        return train(*arguments, **(options | brief))

    def evaluate_briefly(*arguments, **options):
        brief = {"games": 2, "positions": 4, "opening": 10}
        return evaluate_pencil(*arguments, **(options | brief))

    monkeypatch.setattr("blackhole_rl.training.train", train_briefly)
    monkeypatch.setattr("blackhole_rl.evaluation.evaluate_pencil", evaluate_briefly)
    run_example(script)
    assert words in capsys.readouterr().out


# The notebook.


def run_cell(source, names):
    """Run a notebook's cell. Gives what it would show: the value of a last expression, or None."""
    *statements, last = ast.parse(source).body
    for statement in statements:
        exec(ast.unparse(statement), names)
    if isinstance(last, ast.Expr):
        return eval(ast.unparse(last), names)
    exec(ast.unparse(last), names)
    return None


def test_the_notebook_runs_and_shows_pictures_and_tables(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("blackhole_rl.evaluation.benchmark.tasks._SOLITAIRE_STARTS", range(1, 41))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    notebook = json.loads((EXAMPLES / "quickstart.ipynb").read_text("utf-8"))
    names = {}
    shown = []
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            shown.append(run_cell("".join(cell["source"]), names))
            # In place of the first cell's sizes.
            names |= {"STEPS": 1, "DEALS": "1-4", "PAPER_STEPS": 4}
            names["train_seeds"] = partial(train_seeds, envs=4, width=4, evaluation_games=2)

    board = shown[1]
    evaluation, _, scores, figure, worst_position = shown[-5:]
    for picture in (board, figure, worst_position):
        assert picture._repr_png_().startswith(b"\x89PNG")
    for table in (evaluation, scores):
        assert "<table" in table._repr_html_()
    assert "model wins" in capsys.readouterr().out


# Agents.


def test_the_pencil_strategy_beats_random():
    spec = f"{EXAMPLES}/strategies.py:fill_my_worst_hole"
    result = evaluate_pencil(spec, against="random", games=20, analysis=False)
    lowest_likely_score, _ = result["opponents"][0]["score_interval"]
    assert lowest_likely_score > 0.5


@pytest.mark.parametrize("hidden", [False, True])
def test_the_solitaire_strategy_beats_random(hidden):
    spec = f"{EXAMPLES}/strategies.py:keep_going"
    result = evaluate_solitaire(spec, "1-60", beside="random", hidden=hidden, analysis=False)
    assert result["first_fault"] is None
    assert result["mean_cards"] > result["beside"][0]["mean_cards"]


def test_the_language_model_is_asked_in_batches_and_rewarded(run_example, monkeypatch):
    """The libraries are not installed, so these stand in for them."""
    libraries = {name: mock.Mock() for name in ("datasets", "transformers", "trl")}
    for name, library in libraries.items():
        monkeypatch.setitem(sys.modules, name, library)
    generate = libraries["transformers"].pipeline.return_value
    generate.side_effect = lambda chats, **_: [[{"generated_text": "Answer: c"}] for _ in chats]

    names = run_example("language_model.py", "problems.jsonl", "out")
    reward = libraries["trl"].GRPOTrainer.call_args.kwargs["reward_funcs"]
    assert reward(completions=["c", "d"], best_moves=[["c"], ["c"]]) == [1, 0]

    game = make_game("pencil")
    assert names["make_agent"]().act_batch(*game.view(game.initial(9))).tolist() == [2] * 9
    assert generate.call_count == 2


@pytest.fixture(scope="module")
def search_class():
    return runpy.run_path(str(EXAMPLES / "mcts.py"))["MCTS"]


@pytest.mark.parametrize("hidden", [False, True])
def test_the_search_finds_the_only_win_in_the_solitaire(search_class, hidden):
    board = Board([["3H", "2H"], ["2S", "KC"], ["AH"]], "AS")
    winning_fans = []
    for fan in board.playable():
        after = model.Solitaire(board.fans).play(fan)
        if positions.most_cards(after) == 4:  # all that are left
            winning_fans.append(fan)

    search = search_class("solitaire", hidden=hidden, seed=0)
    assert winning_fans == [search.act(*board.observe(hidden))]


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_a_best_move_late_in_the_pencil_game(search_class, seed):
    game = positions.pencil(seed, placed=17)
    outcomes = {}
    for circle in game.empty():
        opponents_margin = positions.pencil_margin(game.play(circle))
        outcomes[circle] = -np.sign(opponents_margin)

    search = search_class("pencil", seed=0)
    chosen = search.act(*Position(game.moves).observe())
    assert outcomes[chosen] == max(outcomes.values())
