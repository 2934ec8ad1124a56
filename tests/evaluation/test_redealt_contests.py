"""`redeal` in evaluations and tournaments."""

import base64
import csv
import json
import re

import numpy as np
import pytest

from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.envs.solitaire.deals import deal_states, redealt
from blackhole_rl.evaluation import evaluate_solitaire, tournament
from blackhole_rl.evaluation.report.templates import picture_address
from blackhole_rl.solvers.solitaire.solver import Solver

HIDDEN = make_game("solitaire", hidden=True)
DEALS = range(1, 41)
SECRET = 918273645546372819918273645546372819


def memorize(deals):
    """An agent that looks up a winning line of each public deal, by what it is shown."""
    table = {}
    solver = Solver(wrap=True)
    for start in deal_states(deals):
        states = start[None]
        for move in solver.solve(start).moves:
            table[HIDDEN.observe(states).tobytes()] = move
            states, _, _ = HIDDEN.step(states, [move])

    def recall(observation, mask):
        return table.get(observation.tobytes(), mask.argmax())

    return recall


def test_a_memorized_table_wins_the_public_deals_and_not_the_redealt():
    agent = memorize(DEALS)
    options = {"beside": (), "hidden": True, "analysis": False}

    public = evaluate_solitaire(agent, DEALS, **options)
    fresh = evaluate_solitaire(agent, DEALS, redeal=0, **options)

    assert public["win_rate"] > 0.75
    assert fresh["win_rate"] < 0.1
    assert (public["redealt"], public["redeal"]) == (False, None)
    assert (fresh["redealt"], fresh["redeal"]) == (True, 0)


def test_an_agent_is_given_the_same_with_any_redeal():
    def given_to_an_agent(redeal):
        given = []

        class Listener:
            def __init__(self, game, seed, hidden, redeal=None):
                given.append((game, seed, hidden, redeal))

            def reseed(self, seed):
                given.append((seed, np.random.random()))

            def act(self, observation, mask):
                return mask.argmax()

        evaluate_solitaire(Listener, "1-2", beside=(), hidden=True, redeal=redeal, analysis=False)
        return given

    assert given_to_an_agent(SECRET) == given_to_an_agent(None)


def gives_up_after_ten_cards(observation, mask):
    cards_left = HIDDEN.decode(observation[None])[0, -1]
    return mask.argmax() if cards_left > 41 else mask.argmin()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redealt")
    agents = ["heuristic", gives_up_after_ten_cards]
    tournament("solitaire", agents, deals=DEALS, hidden=True, redeal=SECRET, out=folder)
    return folder


def redealt_state(deal):
    return redealt(Board.deal(deal).state()[None], [deal], SECRET)[0]


def test_saved_games_and_the_ceiling_have_the_redealt_cards(folder):
    results = json.loads((folder / "results.json").read_text())
    solver = Solver(wrap=True)
    for game in results["games"]:
        start = Record.from_json(game).start
        assert np.array_equal(start.state(), redealt_state(game["deal"]))
        assert start.face_down() == Board.deal(game["deal"]).face_down()
        assert game["winnable"] == (solver.solve(start.state()).verdict == "winnable")
        assert game["redealt"]

    winnable = {game["deal"] for game in results["games"] if game["winnable"]}
    assert results["standings"][0]["ceiling"]["count"] == len(winnable)
    for name in ("games.csv", "standings.csv"):
        rows = csv.DictReader((folder / name).read_text("utf-8").splitlines())
        assert {row["redealt"] for row in rows} == {"True"}


def test_the_report_shows_the_redealt_cards_and_not_the_seed(folder):
    results = json.loads((folder / "results.json").read_text())
    page = (folder / "report.html").read_text("utf-8")
    assert "deals 1-40 for each, redealt" in page
    assert str(SECRET) not in page

    links = re.findall(r'#game=([^"]*)', page)
    for link, mistake in zip(links, results["mistakes"], strict=True):
        record = Record.from_json(json.loads(base64.urlsafe_b64decode(link + "===")))
        assert np.array_equal(record.start.state(), redealt_state(mistake["game"]["deal"]))
    assert links

    forfeited = next(game for game in results["games"] if "fault" in game)
    assert picture_address(HIDDEN.picture(Record.from_json(forfeited).position)) in page


def test_a_job_resumes_only_with_its_own_seed(blackhole):
    command = "tournament solitaire greedy random --hidden --games 3 --no-analysis"
    assert "deals 1-3, redealt" in blackhole(f"{command} --out fresh --redeal 0").out
    assert "redealt" not in blackhole(f"{command} --out public").out

    assert blackhole(f"{command} --out fresh --redeal 0").status == 0
    for flags in ("--out fresh --redeal 1", "--out fresh", "--out public --redeal 0"):
        refused = blackhole(f"{command} {flags}")
        assert refused.status == 2
        assert "holds a job with redeal" in refused.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate solitaire random --redeal 0", "needs the hidden solitaire"),
        ("evaluate solitaire random --hidden --redeal -1", "at least 0"),
        ("evaluate solitaire random --hidden --redeal " + "9" * 1001, "at most 1,000 digits"),
        ("tournament solitaire random greedy --redeal 1", "needs the hidden solitaire"),
        ("tournament pencil random greedy --redeal 1", "no option redeal"),
    ],
    ids=["open", "negative", "too long", "open tournament", "pencil"],
)
def test_a_bad_redeal_is_refused(blackhole, command, cause):
    result = blackhole(command)
    assert result.status == 2
    assert cause in result.err
