"""Playing in the terminal. The `blackhole` fixture runs each command in an empty folder."""

import json
import random
import re
import string
from pathlib import Path

import pytest

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Board, Position, format_board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.coach.pencil import PencilCoach
from positions import FIXTURES

EVERY_CIRCLE = "\n".join("abcdefghijklmnopqrstu") + "\n"
EVERY_FAN = "\n".join("abcdefghijklmnopq") + "\n"


def saved(name):
    return json.loads(Path(name).read_text())


# Moves and commands


def test_a_typo_asks_again_and_the_game_reaches_its_end(blackhole):
    out = blackhole("play pencil --against greedy --seed 0", "zz\n\n99\na\n" + EVERY_CIRCLE).out
    assert "'zz' is not a circle" in out
    assert "already filled" in out
    assert "The black hole @ is" in out
    assert len(saved("pencil-1.json")["moves"]) == 20


def test_a_card_that_does_not_fit_asks_again(blackhole):
    out = blackhole("play solitaire --deal 2", "a\nx\nhelp\nb\n").out
    assert out.count("winnable, back") == 2
    assert "does not go on" in out
    assert "50 cards left" in out


def test_a_bug_is_not_taken_for_a_typo_and_the_game_is_kept(blackhole, monkeypatch):
    def fail(self, record):
        raise ValueError("our own slip")

    monkeypatch.setattr("blackhole_rl.play.coach.pencil.PencilCoach.hint", fail)
    with pytest.raises(ValueError, match="our own slip"):
        blackhole("play pencil --against person", "a\nhint\nb\n")
    assert saved("pencil-1.json")["moves"] == [0]


def test_undo_takes_back_the_bots_reply_too(blackhole):
    blackhole("play pencil --against gentle --save played.json", "a\nsave\nundo\n")
    assert saved("played.json")["moves"] == []


def test_redo_restores_the_bots_reply_too(blackhole):
    blackhole("play pencil --against greedy --seed 0 --save once.json", "a\n")
    blackhole("play pencil --against greedy --seed 0 --save again.json", "a\nundo\nredo\n")
    assert len(saved("once.json")["moves"]) == 2
    assert saved("again.json") == saved("once.json")


def test_a_hint_asks_first(blackhole):
    winning_fan = string.ascii_lowercase[solve_solitaire(2).moves[0]]
    assert "Try " not in blackhole("play solitaire --deal 2", "hint\n").out
    assert f"Try {winning_fan}." in blackhole("play solitaire --deal 2", "hint\nhint\n").out


@pytest.mark.parametrize("typed", ["hint\nhint\n", "g\nwhy\n", "g\nwhy 13\n", "g\nreview\n"])
def test_the_lines_are_those_that_the_page_is_given(blackhole, typed):
    record = Record(make_game("pencil"), Position("n m u f j d l o k p h a").moves, opening=12)
    Path("game.json").write_text(json.dumps(record.to_json()))
    out = blackhole("play pencil --resume game.json --against person", typed).out

    explanation = PencilCoach().explain(record)
    for line in (explanation["right"], explanation["tempting"]):
        printed = out.split(line["verdict"] + "\n")[1].splitlines()[0]
        assert Position(re.findall("[a-u]", printed)).moves == tuple(line["moves"])
        assert line["ending"] in out


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("why", "no move yet"),
        ("a\nwhy 2", "up to 1"),
        ("a\nwhy a", "not 'a'"),
        ("lines", "no line"),
    ],
)
def test_why_and_lines_name_what_they_cannot_do(blackhole, typed, cause):
    assert cause in blackhole("play pencil --against person", typed).out


def test_back_returns_to_a_position_that_can_be_won(blackhole):
    until_stuck = EVERY_FAN * 20
    out = blackhole("play solitaire --deal 2", until_stuck + "review\nback\nwinnable\n").out
    assert out.index("lost the game") < out.index("Proved: this can be won")


def test_a_board_file_is_shown_as_read_before_play(blackhole):
    board = Board.deal(2).play(12).play(7).play(1)
    with_a_card_left_out = format_board(board).replace("4C ", "")
    Path("board.txt").write_text(with_a_card_left_out)
    out = blackhole("play solitaire --board board.txt").out
    assert out.index("played already: A♦ 2♠ 4♣ K♥") < out.index("No chain")
    assert out.index("No chain") < out.index("47 cards left")


# Opponents


def test_a_seed_repeats_the_gentle_bot(blackhole):
    def play(seed):
        blackhole(f"play pencil --against gentle --seed {seed} --save game.json", EVERY_CIRCLE)
        moves = saved("game.json")["moves"]
        Path("game.json").unlink()
        return moves

    first = play(seed=0)
    assert play(seed=0) == first
    assert play(seed=1) != first


@pytest.mark.parametrize(
    ("second_move", "cause"),
    [
        ("0", "illegal move 0"),
        ("'zz'", "illegal move 'zz'"),
        ("None", "illegal"),
        ("1 / 0", "ZeroDivision"),
        ("exit()", "Exit"),
    ],
)
def test_a_faulty_agent_is_named_and_the_game_is_kept(blackhole, second_move, cause):
    source = f"def act(seen, mask):\n    return mask.argmax() if mask[1] else {second_move}\n"
    Path("bot.py").write_text(source)
    result = blackhole("play pencil --against bot.py:act", "a\nc\n")
    assert result.status == 2
    assert "bot.py:act" in result.err
    assert cause in result.err
    assert saved("pencil-1.json")["moves"] == [0, 1, 2]
    assert blackhole("play pencil --resume pencil-1.json --against random").status == 0


def test_a_saved_game_cannot_name_code_to_run(blackhole):
    Path("bot.py").write_text("open('ran', 'w')")
    blackhole("play pencil --save game.json", "a\n")
    altered = saved("game.json") | {"players": ["person", "bot.py:act"]}
    Path("game.json").write_text(json.dumps(altered))
    assert "--against" in blackhole("play pencil --resume game.json").err
    assert not Path("ran").exists()


# Saving and resuming


def test_ctrl_c_saves_and_resume_keeps_the_board_and_players(blackhole, monkeypatch):
    words = ["a", "c"]

    def type_words_then_ctrl_c(prompt):
        if not words:
            raise KeyboardInterrupt
        return words.pop(0)

    with monkeypatch.context() as patch:
        patch.setattr("builtins.input", type_words_then_ctrl_c)
        assert "--resume pencil-1.json" in blackhole("play pencil --against person --rows 5").out

    blackhole("play pencil --resume pencil-1.json", "e\n")
    assert saved("pencil-1.json")["moves"] == [0, 2, 4]
    assert saved("pencil-1.json")["rules"] == {"rows": 5}
    assert "already exists" in blackhole("play pencil --save pencil-1.json").err
    assert "holds a pencil game" in blackhole("play solitaire --resume pencil-1.json").err


@pytest.mark.parametrize("against", ["gentle", "greedy", "mcts:simulations=5"])
def test_the_command_that_is_printed_goes_on_with_the_game(blackhole, against):
    out = blackhole(f"play pencil --against {against}", "a\n").out
    command = out.split("To go on: blackhole ")[1]
    blackhole(command, EVERY_CIRCLE)
    assert len(saved("pencil-1.json")["moves"]) == 20


def test_a_game_that_cannot_be_saved_is_printed(blackhole):
    Path("file").touch()
    result = blackhole("play pencil --against person --save file/game.json", "a\nsave\nb\n")
    assert result.status == 2
    assert "could not be saved" in result.out

    Path("kept.json").write_text(result.out.splitlines()[-1])
    blackhole("play pencil --resume kept.json", "c\n")
    assert saved("kept.json")["moves"] == [0, 1, 2]


def test_a_game_saved_meanwhile_is_not_overwritten(blackhole, monkeypatch):
    words = ["a", "quit"]

    def type_words_while_another_game_is_saved(prompt):
        Path("pencil-1.json").write_text("another game")
        return words.pop(0)

    monkeypatch.setattr("builtins.input", type_words_while_another_game_is_saved)
    blackhole("play pencil --against person")
    assert Path("pencil-1.json").read_text() == "another game"
    assert saved("pencil-2.json")["moves"] == [0]


def test_a_version_1_save_keeps_its_seats(blackhole):
    sample = FIXTURES / "formats/game-v1/pencil-saved.json"
    blackhole(f"play pencil --resume '{sample}' --save game.json", "o\n")
    game = saved("game.json")
    assert game["moves"][:2] == [0, 14]
    assert len(game["moves"]) == 3
    assert game["players"] == ["gentle", "person"]


@pytest.mark.parametrize(
    ("moves", "players", "typed"),
    [
        pytest.param([0, 1], ["random", "heuristic"], "quit\n", id="two bots"),
        pytest.param([0], ["person", "random"], "hint\nreview\nundo\n", id="the bot's turn"),
        pytest.param(range(20), ["person", "random"], "undo\nu\nquit\n", id="finished"),
    ],
)
def test_opening_a_game_never_changes_it(blackhole, moves, players, typed):
    record = Record(make_game("pencil"), tuple(moves))
    text = json.dumps(record.to_json() | {"players": players})
    Path("game.json").write_text(text)
    assert blackhole("play pencil --resume game.json", typed).status == 0
    assert Path("game.json").read_text() == text


def test_a_finished_game_goes_to_the_file_that_was_named(blackhole):
    blackhole("play pencil --rows 2 --against person --save game.json", "a\nb\n\n")
    assert saved("game.json")["moves"] == [0, 1]


@pytest.mark.parametrize("meanwhile", ["", "save\n"])
def test_going_back_from_a_finished_game_saves_the_other_line_apart(blackhole, meanwhile):
    typed = f"a\n{meanwhile}b\nundo\nquit\n"
    blackhole("play pencil --rows 2 --against person --save game.json", typed)
    assert saved("game.json")["moves"] == [0, 1]
    assert saved("pencil-1.json")["moves"] == [0]


def test_looking_back_over_a_finished_game_makes_no_other_file(blackhole):
    typed = "a\nb\nundo\nredo\nundo\nredo\n"
    blackhole("play pencil --rows 2 --against person --save game.json", typed)
    assert lines_on_disk() == [[0, 1]]


def type_with_pauses(monkeypatch, steps):
    """Type each word of `steps`, and call each function among them before the next word."""
    steps = list(steps)

    def next_word(prompt):
        while steps:
            step = steps.pop(0)
            if isinstance(step, str):
                return step
            step()
        raise EOFError

    monkeypatch.setattr("builtins.input", next_word)


def lines_on_disk():
    lines = []
    for path in Path().glob("*.json"):
        game = saved(path)
        lines += [game["moves"], *game.get("other_lines", [])]
    return lines


@pytest.mark.parametrize("seed", range(10))
def test_every_move_is_on_disk_before_the_next_word_is_read(blackhole, monkeypatch, seed):
    rng = random.Random(seed)
    moves = list(range(9))  # so near the end that games are finished and taken back
    record = Record(make_game("pencil", rows=5), tuple(moves))
    Path("game.json").write_text(json.dumps(record.to_json()))

    def check_kept(lines):
        on_disk = lines_on_disk()
        for line in lines:
            assert any(kept[: len(line)] == line for kept in on_disk)

    played = []
    steps = []
    for _ in range(40):
        if len(moves) == 14 or (moves and rng.random() < 0.4):
            moves = moves[:-1]
            steps.append("undo")
        else:
            moves = [*moves, rng.choice([circle for circle in range(15) if circle not in moves])]
            played = [*played, moves]
            steps.append(string.ascii_lowercase[moves[-1]])
        steps.append(lambda lines=played: check_kept(lines))

    type_with_pauses(monkeypatch, steps)
    assert blackhole("play pencil --resume game.json --against person").status == 0


def test_a_line_that_was_taken_back_can_be_gone_back_to_later(blackhole):
    blackhole("play pencil --against person --save game.json", "a\nb\nundo\nc\n")
    out = blackhole("play pencil --resume game.json", "lines\nlines 1\nd\n").out
    assert "1: a b" in out
    assert lines_on_disk() == [[0, 1, 3], [0, 2]]


def test_two_terminals_do_not_overwrite_each_other(blackhole, monkeypatch):
    blackhole("play pencil --against person --save game.json", "a\n")

    def play_in_another_terminal():
        Path("game.json").write_text(json.dumps(saved("game.json") | {"moves": [0, 1, 5]}))

    type_with_pauses(monkeypatch, ["b", play_in_another_terminal, "c"])
    out = blackhole("play pencil --resume game.json").out
    assert "game.json stays as it is" in out
    assert saved("game.json")["moves"] == [0, 1, 5]
    assert saved("pencil-1.json")["moves"] == [0, 1, 2]


def test_an_exploit_opens_at_its_mistake_and_is_played_on_as_a_copy(blackhole):
    blackhole("exploit greedy --depth 2 --time-limit 0 --out line.json")
    text = Path("line.json").read_text()
    (mistake,) = saved("line.json")["mistakes"]
    better = string.ascii_lowercase[mistake["better"]]
    assert f"Circle {better} wins." in blackhole("replay line.json").out

    out = blackhole("play pencil --resume line.json", "quit\n").out
    assert "The move to look at is greedy's." in out
    assert f"Circle {better} wins." in out
    assert lines_on_disk() == [saved("line.json")["moves"]]

    blackhole("play pencil --resume line.json", f"{better}\n")
    assert saved("pencil-1.json")["moves"][mistake["ply"]] == mistake["better"]
    assert Path("line.json").read_text() == text


def test_an_older_exploit_is_never_overwritten(blackhole):
    text = (FIXTURES.parent / "release/0.2.0/games/exploit.json").read_text()
    Path("line.json").write_text(text)
    blackhole("play pencil --resume line.json", EVERY_CIRCLE)
    assert Path("line.json").read_text() == text
