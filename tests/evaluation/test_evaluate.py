import numpy as np
import pytest

import model
from blackhole_rl.envs import Board
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire
from blackhole_rl.evaluation.pencil.openings import varied_openings


class Fixed:
    """Plays the first or the last legal action."""

    def __init__(self, end):
        self.end = end

    def act(self, observation, mask):
        return int(np.flatnonzero(mask)[self.end])

    def act_batch(self, observations, masks):
        return np.array([self.act(None, mask) for mask in masks])


class Cheat(Fixed):
    def act(self, observation, mask):
        return int(np.argmin(mask))


def test_pencil_results_agree_with_the_model():
    margins = [[], []]
    for opening in varied_openings(Pencil(), 30, 4, seed=3):
        for seat in (0, 1):
            game = model.Pencil(tuple(opening.tolist()))
            while not game.over():
                end = 0 if game.mover() == seat else -1
                game = game.play(game.empty()[end])
            margins[seat].append(game.margin(seat))
    (row,) = evaluate_pencil(Fixed(0), Fixed(-1), games=60, seed=3)["opponents"]
    by_seat = zip(row["seats"].values(), margins, strict=True)
    overall = (row, margins[0] + margins[1])
    for got, expected in [*by_seat, overall]:
        signs = np.sign(expected).tolist()
        assert got["wins"] == signs.count(1)
        assert got["draws"] == signs.count(0)
        assert got["losses"] == signs.count(-1)
        assert got["mean_margin"] == pytest.approx(np.mean(expected))
    assert row["distinct_games"] == 60


def test_a_repeated_game_is_not_new_evidence():
    (few,) = evaluate_pencil(Fixed(0), Fixed(-1), games=2, opening=0)["opponents"]
    (many,) = evaluate_pencil(Fixed(0), Fixed(-1), games=200, opening=0)["opponents"]
    assert many["distinct_games"] == 2
    assert many["score_interval"] == pytest.approx(few["score_interval"])


def test_symmetry_leaves_five_first_moves():
    assert len(varied_openings(Pencil(), 100, 1, seed=0)) == 5


@pytest.mark.parametrize("games", [1, 7])
def test_each_baseline_gets_a_row_of_exactly_the_games_asked(games):
    rows = evaluate_pencil("greedy", games=games)["opponents"]
    assert [(row["opponent"], row["games"]) for row in rows] == [
        (name, games) for name in ("random", "greedy", "heuristic", "mcts")
    ]


def test_illegal_moves_forfeit_and_are_counted():
    result = evaluate_pencil(Cheat(0), "random", games=10)
    assert result["losses"] == 10
    assert result["illegal_moves"] == 10
    assert evaluate_pencil("random", Cheat(0), games=10)["illegal_moves"] == 0
    assert evaluate_solitaire(Cheat(0), "1-10", beside=())["illegal_moves"] == 10


def test_solitaire_results_agree_with_the_model_and_count_deals_with_no_move():
    cards = []
    for deal in range(20, 40):  # 27 has no first move
        game = model.Solitaire(Board.deal(deal).fans)
        while game.playable():
            game = game.play(game.playable()[0])
        cards.append(51 - len(game.cards()))
    result = evaluate_solitaire(Fixed(0), "20-39", beside=["random"])
    assert result["games"] == 20
    assert result["illegal_moves"] == 0
    assert result["beside"][0]["games"] == 20
    assert result["mean_cards"] == pytest.approx(np.mean(cards))


def test_a_row_does_not_depend_on_the_other_opponents():
    (alone,) = evaluate_pencil("random", "greedy", games=50)["opponents"]
    _, last = evaluate_pencil("random", ["random", "greedy"], games=50)["opponents"]
    untimed = {"opponent_seconds_per_move": None}
    assert alone | untimed == last | untimed


def test_one_name_will_do_for_a_list_but_none_will_not():
    result = evaluate_solitaire("random", "1", beside="greedy")
    assert [row["agent"] for row in result["beside"]] == ["greedy"]
    with pytest.raises(ValueError, match="at least one opponent"):
        evaluate_pencil("random", [])
