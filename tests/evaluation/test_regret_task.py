"""Scoring the hidden solitaire by regret, and the task `solitaire-hidden-24`."""

import hashlib
import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import model
from blackhole_rl.agents import action_values, win_probabilities
from blackhole_rl.envs import Board, make_game
from blackhole_rl.evaluation import bench
from blackhole_rl.evaluation.benchmark import tasks
from blackhole_rl.evaluation.task import RegretTask
from blackhole_rl.training import validation
from plain_odds import move_chances

GAME = make_game("solitaire", hidden=True)
SHORT = make_game("solitaire", hidden=True, cards=14, uniform=True)
TASK = "solitaire-hidden-24"


@pytest.fixture
def small_task(monkeypatch):
    """Makes the task one of 40 starts with 14 cards, in chunks of 25."""
    monkeypatch.setattr(tasks, "_ENDGAMES", SHORT)
    monkeypatch.setattr(tasks, "_ENDGAME_STARTS", 40)
    monkeypatch.setattr("blackhole_rl.evaluation.solitaire.referee._DEALS_A_CHUNK", 25)
    return tasks.endgame_task()


def plain_chances(board):
    """The chance of winning after each playable fan, from left to right."""
    chances = move_chances(model.Solitaire(board.fans, board.hole))
    return [float(chance) for chance in chances.values()]


def plain_score_of_leftmost(starts, forfeit_at=None):
    """The score of always playing the leftmost card, and forfeiting with so many cards left."""
    optima = 0
    kept = 0
    for start in starts:
        board = Board.from_state(start)
        optima += max(plain_chances(board))
        kept += max(plain_chances(board))
        while chances := plain_chances(board):
            if board.cards_left == forfeit_at:
                kept -= max(chances)
                break
            kept -= max(chances) - chances[0]
            board = board.play(board.playable()[0])
    return kept / optima


# Agents.


def leftmost(observation, mask):
    return mask.argmax()


def optimal(observation, mask):
    return np.nanargmax(win_probabilities(GAME, GAME.decode(observation[None], seed=0)))


def forfeiting_at(cards):
    def act(observation, mask):
        board = Board.from_state(GAME.decode(observation[None], seed=0)[0])
        return mask.argmin() if board.cards_left == cards else mask.argmax()

    return act


def play(start, choose):
    """The moves of a game in which `choose` is shown the whole state, and whether it was won."""
    states = start[None]
    moves = []
    while not GAME.done(states)[0]:
        moves.append(int(choose(states)))
        states, _, _ = GAME.step(states, moves[-1:])
    return moves, Board.from_state(states[0]).cards_left == 0


def score_and_wins(starts, choose):
    games = [play(start, choose) for start in starts]
    task = RegretTask(GAME, starts)
    (outcomes,) = task.judge([[moves] for moves, _ in games])
    return task.score(outcomes), outcomes, np.array([won for _, won in games])


def test_the_tasks_starts_are_fixed_and_apart_from_validation():
    starts = tasks.endgame_task().starts
    assert len(starts) == 1500
    assert {Board.from_state(start).cards_left for start in starts} == {24}
    assert hashlib.sha256(starts.tobytes()).hexdigest()[:16] == "bedb66cad20945ba"

    game = make_game("solitaire", hidden=True, cards=24, uniform=True)
    validated = validation.solitaire_validation_task(game, 10_000).starts
    assert not np.isin(game.key(validated), game.key(starts)).any()


def test_scores_are_those_of_a_plain_calculation(small_task):
    methods = {
        "optimal": optimal,
        "leftmost": leftmost,
        "late forfeit": forfeiting_at(9),
        "early forfeit": forfeiting_at(14),
    }
    result = bench(TASK, methods)
    best, left, late, early = result["methods"]

    assert result["positions"] == 40
    assert best["score"] == best["interval"][1] == 1
    assert left["score"] == pytest.approx(plain_score_of_leftmost(small_task.starts))
    assert late["score"] == pytest.approx(plain_score_of_leftmost(small_task.starts, 9))
    assert late["score"] < left["score"] < 1
    assert early["score"] == 0
    assert early["forfeits"] == 40
    assert result["comparisons"][0]["difference"] == pytest.approx(1 - left["score"])


def test_an_agent_that_peeks_wins_more_than_the_optimum_and_scores_less():
    def peeking(states):
        return np.nanargmax(action_values(make_game("solitaire"), states))

    starts = make_game("solitaire", hidden=True, cards=18, uniform=True).initial(60, seed=0)
    score, outcomes, wins = score_and_wins(starts, peeking)
    assert wins.sum() > outcomes[:, 0].sum()
    assert score < 1


def test_over_every_order_of_the_cards_the_chance_kept_is_the_share_won():
    def face_down(board):
        return [card for fan in board.fans for card in fan[:-1]]

    def every_order(board):
        for order in itertools.permutations(face_down(board)):
            cards = iter(order)
            fans = [[next(cards) for _ in fan[:-1]] + list(fan[-1:]) for fan in board.fans]
            yield Board(fans, board.hole).state()

    boards = [Board.from_state(start) for start in SHORT.initial(40, seed=0)]
    boards = [board for board in boards if len(face_down(board)) <= 3]
    starts = np.array([state for board in boards for state in every_order(board)])
    score, outcomes, wins = score_and_wins(starts, lambda states: GAME.legal(states).argmax())

    optima, regrets = outcomes.T
    assert (regrets > optima).any()  # so clipping would show
    assert score == pytest.approx(wins.sum() / optima.sum())


def test_a_job_resumes_without_solving_again(small_task, blackhole, monkeypatch):
    command = f"bench {TASK} heuristic random --out scores --json"
    first = blackhole(command).json
    assert "share of the optimal chance" in Path("scores/bench.md").read_text()
    assert "redeal" not in Path("scores/report.html").read_text()

    Path("scores/chunks/games-000001.json").unlink()
    finished = blackhole(command).json
    assert finished["comparisons"] == first["comparisons"]
    monkeypatch.delattr(RegretTask, "judge")
    assert blackhole(command).json == finished


@pytest.mark.slow
def test_the_workers_do_the_solving(small_task, monkeypatch):
    (alone,) = bench(TASK, "random")["methods"]
    monkeypatch.delattr(RegretTask, "judge")  # in this process only
    (shared,) = bench(TASK, "random", workers=2)["methods"]
    assert shared["interval"] == alone["interval"]


# Redealing.


class Watcher:
    """Plays the leftmost card, and keeps each batch of observations."""

    def __init__(self):
        self.batches = []

    def act(self, observation, mask):
        raise NotImplementedError

    def act_batch(self, observations, masks):
        self.batches.append(observations.tolist())
        return masks.argmax(axis=1)


@pytest.mark.parametrize("task", ["solitaire-hidden", TASK])
def test_a_redeal_shows_the_same_starts_and_uncovers_other_cards(task, small_task, monkeypatch):
    monkeypatch.setattr(tasks, "_SOLITAIRE_STARTS", range(1, 21))

    def shown(redeal):
        watcher = Watcher()
        result = bench(task, [watcher], redeal=redeal)
        assert result.get("redeal") == redeal
        return watcher.batches

    published, zero, zero_again, one = map(shown, (None, 0, 0, 1))
    assert published[0] == zero[0] == one[0]
    assert published != zero != one
    assert zero == zero_again


def test_a_redealt_job_says_so_and_resumes_only_with_its_seed(small_task, blackhole):
    command = f"bench {TASK} greedy --out scores"
    printed = blackhole(f"{command} --redeal 0").out
    for text in (printed, Path("scores/bench.md").read_text()):
        assert "redealt" in text
        assert "seed 0" not in text
    assert "face-down cards redealt" in Path("scores/report.html").read_text()
    blackhole(f"bench {TASK} random --redeal 739104658213 --out secret")
    for file in ("report.html", "bench.md"):
        assert "739104658213" not in Path("secret", file).read_text()
    for file in ("bench.json", "job.json"):
        assert json.loads(Path("scores", file).read_text())["redeal"] == 0

    assert blackhole(f"{command} --redeal 0").status == 0
    for other in ("--redeal 1", ""):
        refused = blackhole(f"{command} {other}")
        assert refused.status == 2
        assert "holds a job with redeal 0" in refused.err


@pytest.mark.parametrize(
    ("task", "redeal", "cause"),
    [
        ("pencil", 0, "the task pencil has none"),
        ("solitaire", 1, "the task solitaire has none"),
        ("solitaire-18", 1, "the task solitaire-18 has none"),
        ("solitaire-hidden", -1, "redeal must be"),
        (TASK, True, "redeal must be"),
    ],
)
def test_a_bad_redeal_is_refused_before_anything_is_written(task, redeal, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        bench(task, "random", redeal=redeal, out=tmp_path / "scores")
    assert not (tmp_path / "scores").exists()
