"""Stepping through a recorded game, and writing it as a GIF."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.envs.solitaire.board import card_label
from blackhole_rl.play import replay
from positions import FIXTURES

GAMES = FIXTURES / "formats/game-v1"
TOURNAMENT = FIXTURES / "formats/tournament-v1"
SMALL_PENCIL = make_game("pencil", rows=2)
HIDDEN_SOLITAIRE = make_game("solitaire", hidden=True)


def write_game(**changes):
    """Write a pencil game of one move to game.json, in the current folder."""
    document = Record(SMALL_PENCIL, (0,)).to_json() | changes
    Path("game.json").write_text(json.dumps(document))


def test_version_1_records_open():
    assert Record.load(GAMES / "pencil.json") == Record(SMALL_PENCIL, (0, 2))

    from_deal = Record.load(GAMES / "solitaire-deal.json")
    assert from_deal == Record(HIDDEN_SOLITAIRE, (1, 2, 5), start=2)

    from_board = Record.load(GAMES / "solitaire-board.json")
    assert from_board == Record(make_game("solitaire", wrap=False), start=from_deal.position)


def test_off_a_terminal_every_position_is_printed_and_mistakes_are_marked(blackhole):
    out = blackhole(f"replay '{TOURNAMENT}' --game 2").out
    assert out.startswith("Game 2 of the pencil game with 6 rows: greedy against random")
    assert re.findall(r"Move (\d+) of 20", out) == [str(move) for move in range(1, 21)]
    assert re.findall(r"(Move .*)\nMistake!.* circle u keeps the win", out) == [
        "Move 19 of 20: greedy plays 10 in circle i.",
        "Move 20 of 20: random plays 10 in circle h.",
    ]
    assert out.count("Mistake!") == 2
    assert out.count(">u<") == 2
    assert "First player wins" in out


def test_on_a_terminal_it_steps_goes_back_and_quits(capsys, monkeypatch):
    typed = iter(["b", "", "typo", "", "b", "q"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    replay(TOURNAMENT)
    assert re.findall(r"Move (\d+)", capsys.readouterr().out) == ["1", "1", "2", "3", "2"]


def test_hidden_cards_stay_face_down(capsys, tmp_path):
    path = tmp_path / "game.json"
    path.write_text(json.dumps(Record(HIDDEN_SOLITAIRE, start=2).to_json()))
    replay(path)
    out = capsys.readouterr().out
    for bottom, middle, top in Board.deal(2).fans:
        assert card_label(bottom) not in out
        assert card_label(middle) not in out
        assert card_label(top) in out


@pytest.mark.parametrize(
    ("name", "frames"), [("pencil", 3), ("solitaire-deal", 4), ("solitaire-board", 1)]
)
def test_a_gif_has_a_frame_for_each_position(blackhole, name, frames):
    assert blackhole(f"replay '{GAMES / name}.json' --gif game.gif").status == 0
    with Image.open("game.gif") as gif:
        assert gif.n_frames == frames


def test_a_forfeit_is_shown_and_cannot_steer_the_terminal(blackhole):
    write_game(agents=["one", "\x1b[2Jtwo\udcff"], fault={"message": "\x1b]0;oops"})
    out = blackhole("replay game.json").out
    assert "two\\udcff forfeits: \\x1b]0;oops" in out
    assert "\x1b" not in out
    assert blackhole("replay game.json --gif game.gif").status == 0


@pytest.mark.parametrize(
    ("changes", "flags", "cause"),
    [
        ({"moves": [0, 0]}, "", "not a valid game"),
        ({"version": 2}, "", "upgrade"),
        ({"agents": [1, 2]}, "", "damaged agents"),
        ({"mistakes": 7}, "", "the mistakes are 7"),
        ({"mistakes": [7]}, "", "a mistake is 7"),
        ({"mistakes": [{"ply": 7}]}, "", "a mistake's ply"),
        ({"mistakes": [{"ply": 0, "better": 1}]}, "", "before must be"),
        ({"fault": {"message": 7}}, "", "the fault is"),
        ({}, "--game 2", "not a tournament"),
        ({}, "--game 0", "at least 1"),
        ({}, "--gif game.json", "must end in .gif"),
    ],
)
def test_bad_input_names_its_cause(blackhole, changes, flags, cause):
    write_game(**changes)
    result = blackhole(f"replay game.json {flags}")
    assert result.status == 2
    assert cause in result.err
