"""The server's routes, its refusals, and its addresses."""

import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import numpy as np
import pytest
from fastapi.testclient import TestClient

import positions
from blackhole_rl.envs import Board, format_board
from blackhole_rl.play import create_app
from blackhole_rl.play.hosting import network_addresses


@pytest.fixture(scope="module")
def client():
    return TestClient(create_app())


def pencil(moves, rows=6):
    """The record of a pencil game, as a client writes it."""
    return {
        "format": "blackhole-rl/game",
        "version": 1,
        "game": "pencil",
        "rules": {"rows": rows},
        "moves": list(moves),
    }


def ask(client, route, **body):
    response = client.post(f"/api/{route}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def keeps_the_result(game, move):
    before = np.sign(positions.pencil_margin(game))
    after = -np.sign(positions.pencil_margin(game.play(move)))
    return after == before


# Playing


def test_a_finished_games_view_agrees_with_the_model(client):
    game = positions.pencil(0, 20)
    view = ask(client, "view", record=pencil(game.moves))
    assert [view["hole"]] == game.empty()
    assert view["winner"] == (1 if game.margin(0) < 0 else 0)
    sums = [[game.total(0, circle), game.total(1, circle)] for circle in game.circles()]
    assert [circle["sums"] for circle in view["circles"]] == sums


def test_every_offered_pencil_bot_moves_legally_under_all_its_rules(client):
    for bot in client.get("/api/options").json()["pencil"]["bots"]:
        for rules in bot["rules"]:
            view = ask(client, "new", game="pencil", rules=rules)
            reply = ask(client, "bot", record=view["record"], agent=bot["id"])
            assert reply["move"] in range(len(view["circles"]))


def test_every_offered_solitaire_bot_moves_legally_under_all_its_rules(client):
    for bot in client.get("/api/options").json()["solitaire"]["bots"]:
        for rules in bot["rules"]:
            view = ask(client, "new", game="solitaire", rules=rules, deal="2")
            reply = ask(client, "bot", record=view["record"], agent=bot["id"])
            assert reply["move"] in view["playable"]


def test_twenty_games_at_once_all_get_right_answers(client):
    def ask_coach(game):
        return ask(client, "hint", record=pencil(game.moves))

    def ask_bot(game):
        return ask(client, "bot", record=pencil(game.moves), agent="perfect")

    games = [positions.pencil(seed, 15 + seed % 2) for seed in range(20)]
    with ThreadPoolExecutor(len(games)) as pool:
        hints = list(pool.map(ask_coach, games))
        bot_moves = list(pool.map(ask_bot, games))

    for replies in (hints, bot_moves):
        for game, reply in zip(games, replies, strict=True):
            assert reply["proved"]
            assert keeps_the_result(game, reply["move"])


def test_following_the_hints_wins_a_winnable_deal(client):
    deal = "26464608654870335080"  # too large for a number in JavaScript
    view = ask(client, "new", game="solitaire", deal=deal)
    while not view["over"]:
        record = view["record"]
        hint = ask(client, "hint", record=record)
        record["moves"].append(hint["move"])
        view = ask(client, "view", record=record)
    assert view["won"]
    assert view["record"]["start"] == {"deal": deal}


def test_a_random_deal_can_be_asked_to_be_winnable(client):
    record = ask(client, "new", game="solitaire", winnable=True)["record"]
    assert ask(client, "winnable", record=record)["verdict"] == "winnable"


def test_a_random_deal_always_has_a_first_move(client):
    for seed in range(30):
        assert ask(client, "new", game="solitaire", rules={"wrap": False}, seed=seed)["playable"]


def test_the_hidden_variant_gives_away_no_buried_card(client):
    fans = Board.deal(2).fans
    tops = [fan[-1] for fan in fans]
    buried = [fan[:-1] for fan in fans]
    reburied_fans = [(*under, top) for under, top in zip(reversed(buried), tops, strict=True)]

    hints = []
    for layout in (fans, reburied_fans):
        board = format_board(Board(layout))
        view = ask(client, "new", game="solitaire", rules={"hidden": True}, board=board)
        hints.append(ask(client, "hint", record=view["record"]))

        sent = json.dumps(view).replace(r"\n", " ")
        assert set(re.findall(r"\b[2-9TJQKA][SHDC]\b", sent)) == {"AS", *tops}
        for route in ("winnable", "review"):
            response = client.post(f"/api/{route}", json={"record": view["record"]})
            assert "face-down" in response.json()["error"]
    assert hints[0] == hints[1]


def test_an_agent_named_at_the_start_is_offered_where_it_can_play():
    app = create_app([positions.FIXTURES / "formats/run-v1"])
    options = TestClient(app).get("/api/options").json()
    bots = options["pencil"]["bots"] + options["solitaire"]["bots"]
    (guest,) = [bot for bot in bots if "run-v1" in bot["name"]]
    assert len(guest["rules"]) == 1


def test_an_unknown_agent_is_refused_at_the_start():
    with pytest.raises(ValueError, match="unknown agent"):
        create_app(["nothing"])


def test_an_older_files_own_use_of_a_new_field_does_no_harm(client):
    view = ask(client, "view", record=pencil([0]) | {"agents": 2, "moment": "after lunch"})
    assert view["record"].keys().isdisjoint({"agents", "moment"})


def test_the_server_answers_while_it_warms_up_and_says_what_is_left(monkeypatch, caplog):
    is_at_last_stage = threading.Event()
    may_finish = threading.Event()

    def slow_odds():
        is_at_last_stage.set()
        may_finish.wait()

    monkeypatch.setattr("blackhole_rl.play.warm_up._give_odds", slow_odds)
    app = create_app()
    client = TestClient(app)
    app.state.warm_up.start()
    try:
        is_at_last_stage.wait()
        assert client.get("/api/status").json() == {"preparing": ["the odds of hidden cards"]}
        assert ask(client, "bot", record=pencil([0]), agent="search")["move"] != 0
    finally:
        may_finish.set()
    while client.get("/api/status").json()["preparing"]:
        time.sleep(0.01)
    assert "could not be made ready" not in caplog.text


# Errors


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("view", [], "JSON object"),
        ("view", {}, "record: Field required"),
        ("view", {"record": {}}, "not a blackhole-rl game"),
        ("view", {"record": pencil([0, 0])}, "already filled"),
        ("view", {"record": pencil([0.5])}, "whole number"),
        ("view", {"record": pencil([], rows=1000)}, "rows must be"),
        ("view", {"record": pencil([]) | {"version": 9}}, "upgrade"),
        ("view", {"record": pencil([0] * 100_000)}, "128 KB"),
        ("bot", {"record": pencil([]), "agent": "json:loads"}, "no bot called"),
        ("bot", {"record": pencil([]), "agent": "mcts:simulations=1000000"}, "no bot called"),
        ("hint", {"record": pencil(range(20))}, "game is over"),
        ("explain", {"record": pencil([0]), "move": 0}, "already filled"),
        ("explain", {"record": pencil([]), "move": 21}, "from 0 to 20"),
        ("view", {"record": pencil([0]) | {"moment": {"ply": 2}}}, "moment's ply"),
        ("view", {"record": pencil([0]) | {"moment": {"ply": 0, "note": 1}}}, "must be text"),
        ("winnable", {"record": pencil([])}, "only the solitaire"),
        ("new", {"game": "\ud800"}, "JSON object"),
        ("new", {"game": "solitaire", "rules": {"encoding": "compact"}}, "for training"),
        ("new", {"game": "pencil", "puzzle": 0}, "from 1 to 4"),
        ("new", {"game": "chess"}, "game must be"),
        ("new", {"game": "solitaire", "board": "QD JC XX"}, "XX"),
        ("new", {"game": "solitaire", "deal": "0"}, "deal number"),
        ("new", {"game": "solitaire", "rules": {"wrap": False}, "winnable": True}, "without wrap"),
    ],
)
def test_a_bad_request_gets_a_4xx_with_the_cause(client, route, body, cause):
    response = client.post(f"/api/{route}", content=json.dumps(body))
    assert 400 <= response.status_code < 500
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("route", "broken"),
    [
        ("view", "blackhole_rl.envs.record.Record.from_json"),
        ("hint", "blackhole_rl.play.coach.pencil.PencilCoach.hint"),
        ("bot", "blackhole_rl.play.opponents.perfect_move"),
    ],
)
def test_a_bug_gets_a_500_and_its_traceback_is_logged(server, monkeypatch, caplog, route, broken):
    def fail(*arguments):
        raise ValueError("our own slip")

    monkeypatch.setattr(broken, fail)
    body = json.dumps({"record": pencil(range(18)), "agent": "perfect"})
    connection = HTTPConnection("127.0.0.1", server.port)
    with closing(connection):
        connection.request("POST", f"/api/{route}", body)
        response = connection.getresponse()
        assert response.status == 500
        assert b"our own slip" not in response.read()
        assert connection.sock.recv(1) == b""  # the server hangs up once it has logged the error

    (logged,) = [entry for entry in caplog.records if entry.name == "uvicorn.error"]
    assert "our own slip" in str(logged.exc_info[1])


# The page


def test_there_are_no_pages_that_load_from_elsewhere(client):
    for path in ("/docs", "/redoc", "/openapi.json"):
        assert client.get(path).status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("path", "media_type"),
    [("/", "text/html"), ("/js/main.js", "text/javascript"), ("/css/page.css", "text/css")],
)
def test_the_pages_types_do_not_depend_on_the_systems(client, monkeypatch, path, media_type):
    monkeypatch.setattr("starlette.responses.guess_type", lambda name: ("text/plain", None))
    assert client.get(path).headers["content-type"].partition(";")[0] == media_type


# Addresses


def test_a_port_in_use_gets_a_clear_message(blackhole):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = blackhole(f"serve --port {taken.getsockname()[1]}")
    assert result.status == 2
    assert "already in use" in result.err


def test_the_addresses_for_a_phone(monkeypatch):
    interfaces = {
        "loopback": [SimpleNamespace(family=socket.AF_INET, address="127.0.0.1")],
        "wireless": [SimpleNamespace(family=socket.AF_INET, address="192.0.2.7")],
    }
    monkeypatch.setattr("psutil.net_if_addrs", lambda: interfaces)
    assert network_addresses("0.0.0.0", 8000) == ["http://192.0.2.7:8000/"]
    assert network_addresses("127.0.0.1", 8000) == []
