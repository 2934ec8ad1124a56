from pathlib import Path

import pytest

import model
from blackhole_rl.envs import Board, format_board


def test_a_number_a_file_and_standard_input_give_the_same_winning_line(blackhole):
    board = Board.deal(2)
    Path("board.txt").write_text(format_board(board))
    result = blackhole("solve solitaire --deal 2 --json").json
    assert result == blackhole("solve solitaire board.txt --json").json
    assert result == blackhole("solve solitaire - --json", stdin=format_board(board)).json
    game = model.Solitaire(board.fans)
    for fan, card in zip(result["moves"], result["cards"], strict=True):
        game = game.play(fan)
        assert game.hole == card
    assert game.won()
    assert result["verdict"] == "winnable"
    assert not result["in_progress"]


def test_a_position_in_progress_is_shown_and_called_one(blackhole):
    board = Board.deal(2)
    out = blackhole("solve solitaire -", stdin=format_board(board.play(board.playable()[0]))).out
    assert "Black hole:" in out
    assert "in progress: 1 played, 50 left" in out
    assert "in progress" not in blackhole("solve solitaire --deal 2").out


def test_a_card_left_out_is_shown_as_played_with_a_warning(blackhole):
    text = format_board(Board.deal(2).play(12).play(7).play(1))
    assert blackhole("solve solitaire - --json", stdin=text).json["warning"] is None
    out = blackhole("solve solitaire -", stdin=text.replace("4C ", "")).out
    assert "Taken as played: AD 2S 4C KH" in out
    assert "Warning: No chain" in out


def test_lost_and_unknown_are_finished_jobs(blackhole):
    lost = blackhole("solve solitaire --deal 1 --max-played")
    assert lost.status == 0
    assert "unwinnable" in lost.out
    assert "from here: 3" in lost.out
    assert blackhole("solve solitaire --deal 2 --no-wrap --json").json["verdict"] == "unwinnable"
    hurried = blackhole("solve solitaire --deal 2000770 --time-limit 0 --json")
    assert hurried.json["verdict"] == "unknown"


def test_census(blackhole):
    result = blackhole("census --deals 1-2 --json").json
    assert result["deals"] == 2
    assert result["winnable"] == 1
    assert result["unwinnable_deals"] == [1]
    assert "1 of 2 are winnable" in blackhole("census --deals 1-2").out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve solitaire", "either"),
        ("solve solitaire board.txt --deal 2", "either"),
        ("solve solitaire absent.txt", "absent.txt"),
        ("solve solitaire --deal 0", "deal number"),
        ("solve solitaire 2", "--deal"),
        ("solve solitaire --deal 2 --time-limit nan", "time_limit"),
        ("census --deals 9-3", "rising range"),
        ("census --workers 0", "workers"),
    ],
)
def test_bad_input_exits_2_with_its_cause(blackhole, command, cause):
    result = blackhole(command)
    assert result.status == 2
    assert cause in result.err
    assert not result.out
