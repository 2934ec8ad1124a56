import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import win_probabilities
from blackhole_rl.envs import Board, make_game
from blackhole_rl.solvers.solitaire import hidden
from blackhole_rl.solvers.solitaire.odds import times_in
from plain_odds import move_chances

GAME = make_game("solitaire", hidden=True)


def states_of(games):
    return np.stack([Board(game.fans, game.hole).state() for game in games])


def endgames(count, cards):
    return make_game("solitaire", hidden=True, cards=cards).initial(count, seed=0)


def plain_table(games):
    expected = np.full((len(games), GAME.actions), np.nan)
    for row, game in zip(expected, games, strict=True):
        for fan, chance in move_chances(game).items():
            row[fan] = chance
        if not game.playable():
            row[model.NO_MOVE] = game.won()
    return expected


@pytest.mark.parametrize("wrap", [True, False])
def test_the_chances_are_exactly_those_of_an_expectimax_with_no_pruning(wrap):
    games = [positions.solitaire(seed, seed % 12, wrap) for seed in range(150)]
    for state in endgames(60, cards=14):  # these have many bare cards, and several ways to end
        board = Board.from_state(state)
        games.append(model.Solitaire(board.fans, board.hole, wrap))
    expected = plain_table(games)

    game = make_game("solitaire", hidden=True, wrap=wrap)
    np.testing.assert_array_equal(win_probabilities(game, states_of(games)), expected)
    assert ((expected > 0) & (expected < 1)).sum() > 50
    assert {0, 1} <= set(expected[:, model.NO_MOVE])


def test_the_chances_of_18_to_27_cards_are_those_of_a_separate_program():
    for line in (positions.FIXTURES / "hidden-chances.jsonl").read_text().splitlines():
        case = json.loads(line)
        deck = {rank: [name + suit for suit in "CDHS"] for rank, name in enumerate(model.RANKS)}
        hole = deck[case["hole"]].pop()
        face_down = [deck[rank].pop() for rank in case["face_down"]]
        fans = []
        for top, height in case["fans"]:
            buried = [face_down.pop() for _ in range(height - 1)]
            fans.append((*buried, deck[top].pop()))

        found = win_probabilities(GAME, Board(fans, hole).state()[None])[0, : len(fans)]
        np.testing.assert_allclose(found, np.array(case["chances"], float), atol=1e-9)


def test_a_fan_of_two_can_be_better_than_a_fan_of_three():
    board = Board([("6C", "7C", "7D"), ("8C", "7H"), ("8D",), ("8H", "9C")], "6S")
    chances = win_probabilities(GAME, board.state()[None])[0]
    assert chances[:2].tolist() == [11 / 12, 1]


def test_only_what_the_player_sees_counts():
    states = endgames(20, cards=20)
    observations, _ = GAME.view(states)
    redealt = GAME.decode(observations, seed=0)
    assert (redealt != states).any()
    expected = win_probabilities(GAME, states)
    np.testing.assert_array_equal(win_probabilities(GAME, redealt), expected)
    np.testing.assert_array_equal(
        win_probabilities(GAME, GAME.decode_visible(observations)), expected
    )


def test_a_table_that_is_far_too_small_changes_no_answer(monkeypatch):
    states = endgames(10, cards=18)
    expected = win_probabilities(GAME, states)
    monkeypatch.setattr(hidden, "_FIRST_SLOTS", 8)
    monkeypatch.setattr(hidden, "_MOST_SLOTS", 64)
    np.testing.assert_array_equal(win_probabilities(GAME, states), expected)


def test_threads_get_the_answers_of_one_batch():
    states = endgames(8, cards=21)
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda state: win_probabilities(GAME, state[None])[0], states))
    np.testing.assert_array_equal(rows, win_probabilities(GAME, states))


def test_the_compact_encoding_gets_the_chances_of_its_own_actions():
    compact = make_game("solitaire", hidden=True, encoding="compact")
    stuck = states_of([model.Solitaire((("5C",),))])
    states = np.concatenate([endgames(30, cards=12), stuck])
    chances = win_probabilities(compact, states)
    by_fan = win_probabilities(GAME, states)
    np.testing.assert_array_equal(~np.isnan(chances), compact.legal(states))
    for row, action in zip(*compact.legal(states[:-1]).nonzero(), strict=True):
        after, _, _ = compact.step(states[[row]], [action])
        fans = np.flatnonzero(GAME.legal(states[[row]])[0])
        afters, _, _ = GAME.step(states[[row] * len(fans)], fans)
        assert chances[row, action] == by_fan[row, fans[(afters == after).all(axis=1)][0]]


def test_thirty_cards_with_the_most_face_down_are_counted_without_overflow():
    """A move's chance is the mean of those after each card that it could turn up."""
    deck = {rank: [rank + suit for suit in "CDHS"] for rank in "23456789"}
    tops = [deck[rank].pop() for rank in "2222333344"]
    face_down = [deck[rank].pop() for rank in "44555566667777888999"]

    boards = []
    for shift in range(len(face_down)):
        order = face_down[shift:] + face_down[:shift]
        boards.append(Board(list(zip(order[:10], order[10:], tops, strict=True)), "AS"))
    afterstates = np.stack([board.play(0).state() for board in boards])

    chance = win_probabilities(GAME, boards[0].state()[None])[0, 0]
    assert 0 < chance < 1
    assert chance == pytest.approx(np.nanmax(win_probabilities(GAME, afterstates), axis=1).mean())


def test_no_states_give_no_rows():
    assert win_probabilities(GAME, GAME.initial(0)).shape == (0, GAME.actions)


def test_a_batch_with_one_position_too_early_is_refused_before_any_is_solved():
    solved = []
    states = np.concatenate([endgames(1, cards=5), endgames(1, cards=31)])
    with pytest.raises(ValueError, match=r"31 cards left .* the most is 30"):
        win_probabilities(GAME, states, progress=lambda *report: solved.append(report))
    assert not solved


def test_a_top_card_that_is_still_face_down_is_refused():
    board = Board([("3C", "2C")], "AS")
    seen = GAME.decode_visible(GAME.view(board.state()[None])[0])
    after, _, _ = GAME.step(seen, [0])
    with pytest.raises(ValueError, match="still face down"):
        win_probabilities(GAME, after)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (make_game("solitaire"), "use action_values"),
        (make_game("pencil"), "use action_values"),
        ("solitaire", "make_game"),
    ],
)
def test_other_games_are_refused(game, cause):
    with pytest.raises(ValueError, match=cause):
        win_probabilities(game, endgames(1, cards=5))


def test_what_is_not_a_position_is_refused():
    with pytest.raises(ValueError, match="not a position"):
        win_probabilities(GAME, np.full_like(endgames(1, cards=5), 99))


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ((0.3, 0.6), (3, 6, 10)),
        ((0.5, 0.5), (5, 5, 10)),
        ((0, 1), (0, 10, 10)),
        ((0.31, 0.33), (31, 33, 100)),
        ((0.449, 0.451), (449, 451, 1000)),
        ((0.002, 0.5), (2, 500, 1000)),
        ((0.5, 0.97), (50, 97, 100)),
    ],
)
def test_odds_are_as_coarse_as_they_can_truly_be(chances, expected):
    assert times_in(*chances) == expected
