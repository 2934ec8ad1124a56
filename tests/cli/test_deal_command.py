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
    ],
)
def test_bad_options_are_named(blackhole, command, cause):
    result = blackhole(command)
    assert result.status == 2
    assert cause in result.err
