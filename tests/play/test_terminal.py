import json
from pathlib import Path

import pytest

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Board, format_board
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.record import Record

EVERY_CIRCLE = "\n".join("abcdefghijklmnopqrstu")


def saved(path):
    return json.loads(path.read_text())


def test_a_typo_asks_again_and_the_game_reaches_its_end(blackhole, tmp_path):
    result = blackhole("play pencil --against greedy --seed 0", "zz\n\n99\na\n" + EVERY_CIRCLE)
    assert "'zz' is not a circle" in result.out and "already filled" in result.out
    assert "The black hole @ is" in result.out
    assert not list(tmp_path.iterdir())


def test_a_card_that_does_not_fit_asks_again(blackhole):
    result = blackhole("play solitaire --deal 2", "a\nx\nhelp\nb\n")
    assert result.out.count("winnable, back") == 2
    assert "does not go on" in result.out and "50 cards left" in result.out


def test_undo_takes_back_the_bots_reply_too_and_redo_restores_it(blackhole, tmp_path):
    blackhole("play pencil --against gentle --save played.json", "a\nsave\nundo\n")
    assert saved(tmp_path / "played.json")["moves"] == []
    blackhole("play pencil --against greedy --seed 0 --save once.json", "a\n")
    blackhole("play pencil --against greedy --seed 0 --save again.json", "a\nundo\nredo\n")
    assert len(saved(tmp_path / "once.json")["moves"]) == 2
    assert saved(tmp_path / "again.json") == saved(tmp_path / "once.json")


def test_ctrl_c_saves_and_resume_keeps_the_board_and_players(blackhole, tmp_path, monkeypatch):
    def typed(prompt, words=["c", "a"]):  # noqa: B006
        if not words:
            raise KeyboardInterrupt
        return words.pop()

    with monkeypatch.context() as patch:
        patch.setattr("builtins.input", typed)
        assert "--resume pencil-1.json" in blackhole("play pencil --against person --rows 5").out
    blackhole("play pencil --resume pencil-1.json", "e\n")
    game = saved(tmp_path / "pencil-1.json")
    assert (game["moves"], game["rules"]) == ([0, 2, 4], {"rows": 5})
    assert "already exists" in blackhole("play pencil --save pencil-1.json").err
    assert "holds a pencil game" in blackhole("play solitaire --resume pencil-1.json").err


@pytest.mark.parametrize("against", ["gentle", "greedy", "mcts:simulations=5"])
def test_the_command_that_is_printed_goes_on_with_the_game(blackhole, tmp_path, against):
    command = blackhole(f"play pencil --against {against}", "a\n").out.split(
        "To go on: blackhole "
    )[1]
    blackhole(command, EVERY_CIRCLE)
    assert len(saved(tmp_path / "pencil-1.json")["moves"]) == 20


def test_a_saved_game_cannot_name_code_to_run(blackhole, tmp_path):
    (tmp_path / "bot.py").write_text("open('ran', 'w')")
    blackhole("play pencil --save game.json", "a\n")
    (tmp_path / "game.json").write_text(
        json.dumps(saved(tmp_path / "game.json") | {"players": ["person", "bot.py:act"]})
    )
    assert "--against" in blackhole("play pencil --resume game.json").err
    assert not (tmp_path / "ran").exists()


def test_a_hint_asks_first(blackhole):
    assert "Try " not in blackhole("play solitaire --deal 2", "hint\n").out
    assert (
        f"Try {chr(97 + solve_solitaire(2).moves[0])}."
        in blackhole("play solitaire --deal 2", "hint\nhint\n").out
    )


def test_back_returns_to_a_position_that_can_be_won(blackhole):
    out = blackhole(
        "play solitaire --deal 2",
        "\n".join(list("abcdefghijklmnopq") * 20 + ["review", "back", "winnable"]),
    ).out
    assert out.index("lost the game") < out.index("Proved: this can be won")


@pytest.mark.parametrize(
    ("third_move", "cause"),
    [
        ("0", "illegal move 0"),
        ("'zz'", "illegal move 'zz'"),
        ("None", "illegal"),
        ("1 / 0", "ZeroDivision"),
        ("exit()", "Exit"),
    ],
)
def test_a_faulty_agent_is_named_and_the_game_is_kept(blackhole, tmp_path, third_move, cause):
    (tmp_path / "bot.py").write_text(
        f"def act(seen, mask):\n    return mask.argmax() if mask[1] else {third_move}\n"
    )
    result = blackhole("play pencil --against bot.py:act", "a\nc\n")
    assert result.status == 2 and "bot.py:act" in result.err and cause in result.err
    assert saved(tmp_path / "pencil-1.json")["moves"] == [0, 1, 2]
    assert blackhole("play pencil --resume pencil-1.json --against random").status == 0


def test_a_game_that_cannot_be_saved_is_printed(blackhole, tmp_path):
    (tmp_path / "file").touch()
    result = blackhole("play pencil --against person --save file/game.json", "a\nsave\nb\n")
    assert result.status == 2 and "could not be saved" in result.out
    (tmp_path / "kept.json").write_text(result.out.splitlines()[-1])
    blackhole("play pencil --resume kept.json", "c\n")
    assert saved(tmp_path / "kept.json")["moves"] == [0, 1, 2]


def test_a_game_saved_meanwhile_is_not_overwritten(blackhole, tmp_path, monkeypatch):
    words = ["quit", "a"]

    def typed(prompt):
        (tmp_path / "pencil-1.json").write_text("another game")
        return words.pop()

    monkeypatch.setattr("builtins.input", typed)
    blackhole("play pencil --against person")
    assert (tmp_path / "pencil-1.json").read_text() == "another game"
    assert saved(tmp_path / "pencil-2.json")["moves"] == [0]


def test_a_seed_repeats_the_gentle_bot(blackhole):
    games = [
        blackhole(f"play pencil --against gentle --seed {seed}", EVERY_CIRCLE).out
        for seed in (0, 0, 1)
    ]
    assert games[0] == games[1] != games[2]


def test_a_version_1_save_keeps_its_seats(blackhole, tmp_path):
    sample = Path(__file__).parents[1] / "fixtures/formats/game-v1/pencil-saved.json"
    blackhole(f"play pencil --resume {sample} --save game.json", "o\n")
    game = saved(tmp_path / "game.json")
    assert (
        game["moves"][:2] == [0, 14]
        and len(game["moves"]) == 3
        and game["players"] == ["gentle", "person"]
    )


@pytest.mark.parametrize(
    ("moves", "players", "typed"),
    [
        ([0, 1], ["random", "heuristic"], "quit\n"),
        (range(20), ["person", "random"], "undo\nu\nquit\n"),
    ],
    ids=["two bots", "finished"],
)
def test_opening_a_game_never_changes_it(blackhole, tmp_path, moves, players, typed):
    text = json.dumps({**Record(Pencil(), tuple(moves)).to_json(), "players": players})
    (tmp_path / "game.json").write_text(text)
    assert blackhole("play pencil --resume game.json", typed).status == 0
    assert (tmp_path / "game.json").read_text() == text


def test_a_finished_game_goes_to_the_file_that_was_named(blackhole, tmp_path):
    blackhole("play pencil --rows 2 --against person --save game.json", "a\nb\n\n")
    assert saved(tmp_path / "game.json")["moves"] == [0, 1]


@pytest.mark.parametrize("meanwhile", ["", "save\n"])
def test_going_back_from_a_finished_game_saves_the_other_line_apart(blackhole, tmp_path, meanwhile):
    blackhole(
        "play pencil --rows 2 --against person --save game.json", f"a\n{meanwhile}b\nundo\nquit\n"
    )
    assert [saved(tmp_path / name)["moves"] for name in ("game.json", "pencil-1.json")] == [
        [0, 1],
        [0],
    ]


def test_a_board_file_is_shown_as_read_before_play(blackhole, tmp_path):
    (tmp_path / "board.txt").write_text(
        format_board(Board.deal(2).play(12).play(7).play(1)).replace("4C ", "")
    )
    out = blackhole("play solitaire --board board.txt").out
    assert (
        out.index("played already: A♦ 2♠ 4♣ K♥")
        < out.index("No chain")
        < out.index("47 cards left")
    )
