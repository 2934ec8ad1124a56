"""Data sets of problems in words, and decisive positions."""

import json
from pathlib import Path

import numpy as np
import pytest

import model
import plain_odds
import positions
from blackhole_rl.evaluation import build_dataset
from blackhole_rl.text import reward
from prompt_reader import LETTERS, read_pencil, read_solitaire

SAMPLE = Path(__file__).parents[1] / "fixtures/formats/problems-v1.jsonl"


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def problems(tmp_path):
    def build(game, **options):
        build_dataset(game, tmp_path / "problems.jsonl", **options)
        return read_rows(tmp_path / "problems.jsonl")

    return build


def prompt_of(row):
    return row["prompt"][0]["content"]


def check_labels(row, value_of_move):
    best_value = max(value_of_move.values())
    best = [move for move, value in value_of_move.items() if value == pytest.approx(best_value)]
    assert row["legal_moves"] == [LETTERS[move] for move in value_of_move]
    assert row["move_values"] == pytest.approx([float(value) for value in value_of_move.values()])
    assert row["best_moves"] == [LETTERS[move] for move in best]
    assert row["guessing_chance"] == len(best) / len(value_of_move)


def test_pencil_problems_are_labelled_as_their_prompts_solve(problems):
    rows = problems("pencil", positions=40, stage="15-19")
    assert len(rows) == 40
    for row in rows:
        game, _ = read_pencil(prompt_of(row))
        margins = {move: -positions.pencil_margin(game.play(move)) for move in game.empty()}
        check_labels(row, {move: np.sign(margin) for move, margin in margins.items()})
        assert (row["stage"], row["moves_left"]) == (len(game.moves), len(game.empty()) - 1)


def test_solitaire_problems_are_labelled_as_their_prompts_solve(problems):
    for row in problems("solitaire", cards=12, positions=30, decisive=True):
        game, _ = read_solitaire(prompt_of(row))
        cards = len(game.cards())
        wins = {fan: positions.most_cards(game.play(fan)) == cards - 1 for fan in game.playable()}
        check_labels(row, {fan: 1 if won else -1 for fan, won in wins.items()})
        assert row["moves_left"] == cards
        assert row["guessing_chance"] < 1


def test_hidden_problems_are_labelled_by_the_odds(problems):
    rows = problems("solitaire", hidden=True, stage="36-38", positions=20, decisive=True)
    for row in rows:
        seen, unseen = read_solitaire(prompt_of(row))
        fans = [[unseen.pop() if card == "?" else card for card in fan] for fan in seen.fans]
        game = model.Solitaire(tuple(map(tuple, fans)), seen.hole)
        check_labels(row, plain_odds.move_chances(game))
    assert any(0 < value < 1 for row in rows for value in row["move_values"])


def test_hidden_problems_that_look_alike_are_on_one_side(problems):
    def views(split):
        options = {"hidden": True, "cards": 6, "uniform": True, "stage": "45-47", "positions": 400}
        found = set()
        for row in problems("solitaire", split=split, **options):
            seen, unseen = read_solitaire(prompt_of(row))
            found.add((tuple(sorted(seen.fans)), seen.hole, tuple(unseen)))
        return found

    assert views("train").isdisjoint(views("test"))


def test_no_small_ending_fills_a_file(problems):
    rows = problems("solitaire", cards=18, positions=100, decisive=True)
    assert sum(row["moves_left"] == 4 for row in rows) < 12


@pytest.mark.parametrize("decisive", [False, True])
def test_no_constant_answer_does_much_better_than_guessing(problems, decisive):
    rows = problems("pencil", positions=1000, stage="13-17", decisive=decisive)
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    chance = np.mean(columns["guessing_chance"])

    answers = [[letter] * len(rows) for letter in LETTERS[:21]]
    answers += [[moves[place] for moves in columns["legal_moves"]] for place in (0, 1, 2, -2, -1)]
    for completions in answers:
        assert np.mean(reward(completions=completions, **columns)) < chance + 0.03
    assert set(reward([moves[0] for moves in columns["best_moves"]], **columns)) == {1}


def test_decisive_arrays_hold_a_worse_move_in_every_row(blackhole):
    result = blackhole("dataset pencil --positions 250 --stage 16-19 --decisive --out a.npz --json")
    assert result.json["decisive"] is True
    with np.load("a.npz") as stored:
        values = stored["action_values"]
    assert len(values) == 250
    assert (np.nanmin(values, axis=1) < np.nanmax(values, axis=1)).all()


def test_a_stopped_job_resumes_to_the_same_problems(problems):
    def stop(done, total, note):
        raise KeyboardInterrupt

    options = {"positions": 300, "stage": "17-19", "decisive": True}
    whole = problems("pencil", **options)
    with pytest.raises(KeyboardInterrupt):
        problems("pencil", progress=stop, **options)
    with pytest.raises(ValueError, match="decisive"):
        problems("pencil", **{**options, "decisive": False})
    assert problems("pencil", **options) == whole


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("solitaire --encoding compact", "encoding is for the arrays"),
        ("solitaire --hidden --stage 10-40", "stage must begin at 27"),
        ("solitaire --cards 1 --decisive", "too few of this split's decisive positions"),
    ],
)
def test_problems_that_cannot_be_made_are_refused(blackhole, options, cause):
    result = blackhole(f"dataset {options} --positions 4 --out a.jsonl")
    assert result.status == 2
    assert cause in result.err
    assert not Path("a.jsonl").exists()


def test_only_an_earlier_file_of_problems_is_replaced(blackhole):
    Path("mine.jsonl").write_text('{"prompt": "mine"}\n')
    assert blackhole("dataset pencil --stage 19 --out mine.jsonl").status == 2
    assert read_rows(Path("mine.jsonl")) == [{"prompt": "mine"}]

    Path("old.jsonl").write_bytes(SAMPLE.read_bytes())
    assert blackhole("dataset pencil --stage 19 --positions 1 --out old.jsonl").status == 0
    assert len(read_rows(Path("old.jsonl"))) == 1


def test_version_1_problems_are_made_and_rewarded_as_they_were(problems):
    rows = read_rows(SAMPLE)
    assert problems("solitaire", hidden=True, stage="35-45", positions=3, decisive=True) == rows
    best_moves = [row["best_moves"] for row in rows]
    assert reward([moves[0] for moves in best_moves], best_moves) == [1, 1, 1]
