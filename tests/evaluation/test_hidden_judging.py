"""In the hidden solitaire, a move is blamed only for what the player could know."""

import json
import shutil

import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import load, win_probabilities
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation import evaluate_solitaire, tournament
from blackhole_rl.evaluation.report.scenes import verdict
from blackhole_rl.solvers.solitaire.hidden import HiddenSolver
from plain_odds import move_chances

FORMATS = positions.FIXTURES / "formats"
HIDDEN = make_game("solitaire", hidden=True)
CARDS = 51
REACH = 12  # small enough for the plain search


def plain_chances(board):
    """Each playable fan's chance of winning."""
    chances = move_chances(model.Solitaire(board.fans, board.hole))
    return {fan: float(chance) for fan, chance in chances.items()}


class Endgame:
    """Plays as `heuristic` does, and from so many cards left as the function `finish` says."""

    def __init__(self, cards, finish):
        self.cards = cards
        self.finish = finish
        self.heuristic = load("solitaire", "heuristic", hidden=True)

    def reseed(self, seed):
        self.heuristic.reseed(seed)

    def act_batch(self, observations, masks):
        actions = np.array(self.heuristic.act_batch(observations, masks))
        states = HIDDEN.decode(observations)
        for index in np.flatnonzero(states[:, -1] <= self.cards):
            actions[index] = self.finish(states[index], masks[index])
        return actions

    def act(self, observation, mask):
        return self.act_batch(observation[None], mask[None])[0]


def best_by_the_odds(state, mask):
    return np.nanargmax(win_probabilities(HIDDEN, state[None])[0])


def first_legal(state, mask):
    return mask.argmax()


def first_illegal(state, mask):
    return mask.argmin()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hidden")
    agents = {"careless": Endgame(15, first_legal), "quitter": Endgame(10, first_illegal)}
    tournament("solitaire", agents, games=120, hidden=True, reach=REACH, out=folder)
    return json.loads((folder / "results.json").read_text())


def test_the_mistakes_and_the_regret_agree_with_a_plain_search(results):
    for game in results["games"]:
        if len(game["moves"]) < CARDS - REACH:
            assert (game["mistakes"], game["regret"], game["chance_in_reach"]) == ([], 0, None)
            continue

        boards = HIDDEN.positions(game["moves"], game["deal"])
        blamed = {mistake["ply"]: mistake for mistake in game["mistakes"]}
        regret = max(plain_chances(boards[-1]).values()) if "fault" in game else 0
        for ply in range(CARDS - REACH, len(game["moves"])):
            chances = plain_chances(boards[ply])
            best = max(chances.values())
            chance = chances[game["moves"][ply]]
            regret += best - chance
            if best - chance > 1e-9:
                mistake = blamed.pop(ply)
                assert mistake["chance"] == pytest.approx(chance)
                assert mistake["best_chance"] == pytest.approx(best)
                assert chances[mistake["better"]] == pytest.approx(best)
        assert not blamed
        assert game["regret"] == pytest.approx(regret)


def test_the_regret_is_a_mean_over_every_game(results):
    for row in results["standings"]:
        regrets = [game["regret"] for game in results["games"] if game["agents"] == [row["agent"]]]
        low, high = row["regret"]["interval"]
        assert len(regrets) == 120
        assert row["regret"]["mean"] == pytest.approx(np.mean(regrets))
        assert 0 <= low < row["regret"]["mean"] < high
        assert row["ceiling"]["hindsight"]
        assert row["of_winnable"]["hindsight"]


def test_a_tournament_keeps_the_costliest_mistakes(results):
    def cost(mistake):
        return mistake["best_chance"] - mistake["chance"]

    games = [game for game in results["games"] if game["agents"] == ["careless"]]
    costs = sorted(max(map(cost, game["mistakes"])) for game in games if game["mistakes"])
    kept = [cost(mistake) for mistake in results["mistakes"] if mistake["agent"] == "careless"]
    assert len(costs) > 2
    assert sorted(kept) == costs[-2:]


def test_the_best_play_is_never_blamed_though_it_loses_winnable_deals():
    agent = Endgame(21, best_by_the_odds)
    result = evaluate_solitaire(agent, "1-150", beside=(), hidden=True, reach=21)

    assert result["mistakes"] == []
    assert result["regret"]["mean"] == 0
    unlucky = [lost for lost in result["lost_deals"] if lost["ply"] >= CARDS - 21]
    assert len(unlucky) == result["regret"]["bad_luck"] > 0
    for lost in result["lost_deals"]:
        if lost in unlucky:
            assert (lost["verdict"], lost["best_by_odds"]) == ("bad luck", lost["move"])
            assert lost["better"] != lost["move"]
            assert lost["chance"] == lost["best_chance"]
        else:
            assert lost["verdict"] == "hindsight"
            assert "chance" not in lost


def test_won_and_unwinnable_games_are_judged_too():
    result = evaluate_solitaire("heuristic", "1-150", beside=(), hidden=True, reach=21)
    blamed = {mistake["deal"] for mistake in result["mistakes"]}
    assert blamed - {lost["deal"] for lost in result["lost_deals"]}
    for lost in result["lost_deals"]:
        if lost["verdict"] == "mistake":
            assert lost["deal"] in blamed
            assert lost["chance"] < lost["best_chance"]


@pytest.mark.parametrize(
    ("chance", "best", "words"),
    [
        (0.3, 0.6, "won 3 times in 10, and that of fan c 6 times in 10."),
        (0.1, 1, "won 1 time in 10, and that of fan c 10 times in 10."),
        (0.25, 0.272, "won 25 times in 100, and that of fan c about 27 times in 100."),
    ],
)
def test_the_odds_in_words(chance, best, words):
    mistake = {"better": 2, "before": "win", "after": "win", "chance": chance, "best_chance": best}
    assert verdict(HIDDEN, mistake).endswith(words)


def test_people_are_told_the_odds_and_what_is_hindsight(blackhole, tmp_path):
    printed = blackhole("evaluate solitaire heuristic --hidden --no-baselines --deals 1-40").out
    for words in ("are hindsight", "In hindsight", "times in 10", "regret", "from 24 cards left"):
        assert words in printed

    printed = blackhole("tournament solitaire heuristic random --hidden --games 20 --out out").out
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "regret" in printed
    for words in ("That is hindsight", "Regret", " in 10", "bad luck"):
        assert words in page
    assert "turns a win" not in page


def test_nothing_is_blamed_without_wrap():
    result = evaluate_solitaire("heuristic", "1-60", beside=(), hidden=True, wrap=False)
    assert result["mistakes"] == result["lost_deals"] == []
    assert result["regret"]["mean"] == result["regret"]["mean_chance"] == 0


def test_without_analysis_nothing_is_solved(monkeypatch):
    monkeypatch.delattr(HiddenSolver, "move_chances")
    result = evaluate_solitaire("heuristic", "1-20", beside=(), hidden=True, analysis=False)
    assert result["regret"] is result["mistakes"] is result["lost_deals"] is None


def test_the_open_game_has_none_of_this():
    result = json.dumps(evaluate_solitaire("heuristic", "1-5", beside=()))
    for word in ("regret", "chance", "hindsight", "redeal", "verdict"):
        assert word not in result


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate solitaire random --reach 20", "needs the hidden solitaire"),
        ("evaluate solitaire random --hidden --reach 31", "from 1 to 30"),
        ("tournament pencil random greedy --reach 20", "no option reach"),
        ("dataset pencil --reach 20 --out a.npz", "needs the hidden solitaire"),
    ],
)
def test_a_bad_reach_is_refused(blackhole, command, cause):
    result = blackhole(command)
    assert result.status == 2
    assert cause in result.err


# Stored work.


def test_games_that_were_stored_with_hindsight_are_judged_again(tmp_path):
    def run(folder, **options):
        agents = ["heuristic", "greedy"]
        tournament("solitaire", agents, deals="11-16", hidden=True, out=folder, **options)
        return json.loads((folder / "results.json").read_text())

    shutil.copytree(FORMATS / "tournament-v1-hidden", tmp_path / "old")
    with pytest.raises(ValueError, match="reach unset, not 20"):
        run(tmp_path / "old", reach=20)
    resumed = run(tmp_path / "old")
    fresh = run(tmp_path / "new")

    assert resumed["version"] == 2
    assert any(game["regret"] for game in fresh["games"])
    assert resumed["games"] == fresh["games"]
    for old_row, new_row in zip(resumed["standings"], fresh["standings"], strict=True):
        assert old_row["regret"] == new_row["regret"]


def test_a_replay_of_version_1_calls_its_hindsight_no_mistake(blackhole):
    printed = blackhole(f"replay '{FORMATS / 'tournament-v1-hidden'}' --game 2").out
    assert "In hindsight" in printed
    assert "Mistake" not in printed


def test_a_replay_of_version_2_gives_the_odds(blackhole):
    printed = blackhole(f"replay '{FORMATS / 'tournament-v2'}'").out
    assert "deal 5 redealt" in printed
    assert "Mistake! This card won" in printed
