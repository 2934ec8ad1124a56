import os
from pathlib import Path

import pytest
from PIL import Image

from blackhole_rl.envs import Board, parse_board, read_board

SAMPLE = Path(__file__).parents[1] / "fixtures" / "boards" / "deal-2.txt"


def test_the_default_is_the_format_of_fishs_solver(blackhole):
    assert blackhole("deal 2").out == SAMPLE.read_text()


@pytest.mark.parametrize(
    ("options", "mark"), [("--format solvitaire", "{"), ("--format text", "♠"), ("--json", "deal")]
)
def test_what_is_printed_reads_back(blackhole, options, mark):
    printed = blackhole(f"deal 2 {options}").out
    assert mark in printed
    assert parse_board(printed) == read_board(SAMPLE)


def test_the_suffix_chooses_the_format(blackhole):
    number = 26464608654870335080
    assert blackhole(f"deal {number} --out big.json --json").json["deal"] == number
    assert Path("big.json").read_text().startswith("{")
    assert read_board("big.json") == Board.deal(number)
    assert blackhole("deal 2 --out two.png").status == 0
    with Image.open("two.png") as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("deal 0", "deal number"),
        ("deal 2 --format png", "--out"),
        ("deal 2 --format x", "fish"),
        ("deal 2 --out two.jpg", ".png"),
        ("deal 2 --out .", "directory"),
    ],
)
def test_bad_options_are_named(blackhole, command, cause):
    result = blackhole(command)
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize("first", ["fish", "solvitaire", "text", "png"])
def test_a_board_or_a_picture_is_replaced(blackhole, first):
    Path("mine").touch()
    assert blackhole(f"deal 1 --format {first} --out mine").status == 0
    assert blackhole("deal 2 --out mine").status == 0
    assert read_board("mine") == read_board(SAMPLE)


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
@pytest.mark.parametrize("name", ["essay", "link", "broken-link", "pipe"])
def test_anything_else_needs_force(blackhole, name):
    Path("essay").write_text("What I did in the holidays")
    Path("board").write_text(SAMPLE.read_text())
    Path("link").symlink_to("board")
    Path("broken-link").symlink_to("nothing")
    os.mkfifo("pipe")
    before = os.lstat(name).st_ino
    refused = blackhole(f"deal 3 --out {name}")
    assert refused.status == 2
    assert "--force" in refused.err
    assert os.lstat(name).st_ino == before
    assert blackhole(f"deal 3 --out {name} --force").status == 0
    assert read_board(name) == Board.deal(3)
    assert read_board("board") == Board.deal(2)
