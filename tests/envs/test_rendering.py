import io
import re
import sys

import numpy as np
import pytest

from blackhole_rl.envs import terminal
from blackhole_rl.envs.pencil import picture as pencil_picture
from blackhole_rl.envs.pencil import text as pencil_text
from blackhole_rl.envs.pencil.position import Position
from blackhole_rl.envs.solitaire import picture as solitaire_picture
from blackhole_rl.envs.solitaire import text as solitaire_text
from blackhole_rl.envs.solitaire.board import Board

BOARD = Board([["TH", "5C", "2D"], ["9S", "KC"], ["7?"]])


@pytest.mark.parametrize("rows", [2, 5, 6, 9, 10])
def test_every_triangle_shows_each_move_in_its_circle(rows):
    moves = np.random.default_rng(rows).permutation(rows * (rows + 1) // 2).tolist()
    text = pencil_text.to_text(Position(moves[:-1], rows))
    cells = [line.split() for line in text.splitlines()[: 2 * rows : 2]]
    assert [len(row) for row in cells] == list(range(1, rows + 1))
    flat = [cell for row in cells for cell in row]
    marks = []
    for number in range(1, len(moves) // 2 + 1):
        marks += [f"({number})", f"[{number}]"]
    assert [flat[circle] for circle in moves] == [*marks, "@"]
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 80
    frames = [
        pencil_picture.to_array(Position(moves[:count], rows)) for count in (0, 1, len(moves) - 1)
    ]
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((704, 640, 3), "uint8")}
    assert len({frame.tobytes() for frame in frames}) == 3


def test_pencil_text_says_who_is_next_and_who_won():
    assert "Second player to write [2]" in pencil_text.to_text(Position("a i b"))
    assert ">e<" in pencil_text.to_text(Position(), highlight=[4])
    assert "A draw, 1 each" in pencil_text.to_text(Position("a b", rows=2))
    ending = pencil_text.to_text(Position(range(20)))  # the corner u touches o and t
    for part in ("is u", "(8) = 8", "[10] = 10", "First player wins, 8 to 10"):
        assert part in ending


def test_solitaire_text_marks_what_can_be_played():
    assert re.findall(r"(\S+)\*", solitaire_text.to_text(BOARD)) == ["2♦", "K♣"]
    assert re.findall(r"(\S+)\*", solitaire_text.to_text(BOARD, wrap=False)) == ["2♦"]
    assert re.search(r"a: +10♥ +5♣ +2♦.*>c: +7<", solitaire_text.to_text(BOARD, highlight=[2]))
    assert "Stuck" in solitaire_text.to_text(Board([["7H"]]))
    assert "Won" in solitaire_text.to_text(Board([]))


def test_a_whole_deal_fits_the_terminal():
    text = solitaire_text.to_text(Board.deal(1), highlight=range(17))
    assert len(set(re.findall(r"\w+[♠♥♦♣]", text))) == 52
    assert max(map(len, text.splitlines())) <= 80
    assert solitaire_text.to_text(Board.deal(1).face_down()).count("??") == 34


def test_every_card_has_its_own_picture():
    cards = [*(rank + "S" for rank in "A23456789TJQK"), "AH", "AD", "AC", "A?", "??"]
    frames = [solitaire_picture.to_array(Board([[card, "7H"]], "3D")) for card in cards]
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((720, 960, 3), "uint8")}
    assert len({frame.tobytes() for frame in frames}) == len(cards)


@pytest.mark.parametrize(
    ("picture", "position"), [(pencil_picture, Position("a")), (solitaire_picture, BOARD)]
)
def test_a_highlight_changes_only_its_own_part_of_the_picture(picture, position):
    changed = (picture.to_array(position) != picture.to_array(position, highlight=[2])).any(axis=2)
    down, across = changed.nonzero()
    assert 50 < np.ptp(down) < 200
    assert 50 < np.ptp(across) < 200
    with pytest.raises(ValueError, match="99"):
        picture.to_array(position, highlight=[99])


@pytest.mark.parametrize(
    ("encoding", "is_terminal", "environment", "expected"),
    [
        ("utf-8", False, {}, "(1) [2] 10♥ A♠"),
        ("ascii", False, {}, "(1) [2] 10H AS"),
        ("utf-8", True, {"NO_COLOR": "1"}, "(1) [2] 10♥ A♠"),
        ("utf-8", True, {"TERM": "dumb"}, "(1) [2] 10♥ A♠"),
        ("cp1252", True, {}, "\x1b[1;34m(1)\x1b[0m \x1b[1;33m[2]\x1b[0m \x1b[31m10H\x1b[0m AS"),
    ],
)
def test_show_suits_the_terminal(monkeypatch, encoding, is_terminal, environment, expected):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="\n")
    stream.isatty = lambda: is_terminal
    for name, value in ({"NO_COLOR": "", "TERM": "xterm"} | environment).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.show("(1) [2] 10♥ A♠")
    assert stream.buffer.getvalue().decode(encoding) == expected + "\n"
