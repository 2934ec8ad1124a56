import json
import re
from pathlib import Path

import pytest
from PIL import Image

from blackhole_rl.envs import Board
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.record import Record
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.envs.solitaire.text import card_label
from blackhole_rl.play import replay

FORMATS = Path(__file__).parents[1] / "fixtures/formats"
GAMES, TOURNAMENT = FORMATS / "game-v1", FORMATS / "tournament-v1"


def test_version_1_records_open():
    assert Record.load(GAMES / "pencil.json") == Record(Pencil(2), (0, 2))
    dealt = Record.load(GAMES / "solitaire-deal.json")
    assert dealt == Record(Solitaire(hidden=True), (1, 2, 5), 2)
    assert Record.load(GAMES / "solitaire-board.json") == Record(
        Solitaire(wrap=False), (), dealt.positions()[-1]
    )


def test_off_a_terminal_every_position_is_printed_and_mistakes_are_marked(blackhole):
    out = blackhole(f"replay '{TOURNAMENT}' --game 2").out
    assert out.startswith("Game 2 of the pencil game with 6 rows: greedy against random")
    assert re.findall(r"Move (\d+) of 20", out) == [str(move) for move in range(1, 21)]
    assert re.findall(r"(Move .*)\nMistake!.* circle u keeps the win", out) == [
        "Move 19 of 20: greedy plays 10 in circle i.",
        "Move 20 of 20: random plays 10 in circle h.",
    ]
    assert out.count("Mistake!") == out.count(">u<") == 2 and "First player wins" in out


def test_on_a_terminal_it_steps_goes_back_and_quits(capsys, monkeypatch):
    keys = iter(["b", "", "typo", "", "b", "q"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(keys))
    for stream in ("stdin", "stdout"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    replay(TOURNAMENT)
    assert re.findall(r"Move (\d+)", capsys.readouterr().out) == ["1", "1", "2", "3", "2"]


def test_hidden_cards_stay_face_down(capsys, tmp_path):
    (tmp_path / "game.json").write_text(json.dumps(Record(Solitaire(hidden=True), (), 2).to_json()))
    replay(tmp_path / "game.json")
    out = capsys.readouterr().out
    for fan in Board.deal(2).fans:
        assert [card_label(card) in out for card in fan] == [False, False, True]


@pytest.mark.parametrize(
    ("name", "frames"), [("pencil", 3), ("solitaire-deal", 4), ("solitaire-board", 1)]
)
def test_a_gif_has_a_frame_for_each_position(blackhole, name, frames):
    assert blackhole(f"replay '{GAMES / name}.json' --gif game.gif").status == 0
    with Image.open("game.gif") as gif:
        assert gif.n_frames == frames


def write_game(**changes):
    Path("game.json").write_text(json.dumps(Record(Pencil(2), (0,)).to_json() | changes))


def test_a_forfeit_is_shown_and_cannot_steer_the_terminal(blackhole):
    write_game(agents=["one", "\x1b[2Jtwo\udcff"], fault={"message": "\x1b]0;oops"})
    out = blackhole("replay game.json").out
    assert "two\\udcff forfeits: \\x1b]0;oops" in out and "\x1b" not in out
    assert blackhole("replay game.json --gif game.gif").status == 0


@pytest.mark.parametrize(
    ("changes", "flags", "cause"),
    [
        ({"moves": [0, 0]}, "", "not a valid game"),
        ({"version": 2}, "", "upgrade"),
        ({"agents": [1, 2]}, "", "damaged agents"),
        ({"mistakes": [{"ply": 7}]}, "", "a mistake's ply"),
        ({}, "--game 2", "not a tournament"),
        ({}, "--game 0", "at least 1"),
        ({}, "--gif game.json", "must end in .gif"),
    ],
)
def test_bad_input_names_its_cause(blackhole, changes, flags, cause):
    write_game(**changes)
    result = blackhole(f"replay game.json {flags}")
    assert result.status == 2 and cause in result.err
