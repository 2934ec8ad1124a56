import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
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


def result(game):
    return np.sign(positions.pencil_margin(game))


def test_a_finished_games_view_agrees_with_the_model(client):
    game = positions.pencil(0, 20)
    view = ask(client, "view", record=pencil(game.moves))
    assert [view["hole"]] == game.empty() and view["winner"] == (game.margin(0) < 0)
    assert [circle["sums"] for circle in view["circles"]] == [
        [game.total(0, at), game.total(1, at)] for at in range(21)
    ]


def test_every_offered_bot_moves_legally_under_all_its_rules(client):
    for game, offer in client.get("/api/options").json().items():
        for bot in offer["bots"]:
            for rules in bot["rules"]:
                view = ask(
                    client,
                    "new",
                    game=game,
                    rules=rules,
                    **({"deal": "2"} if game == "solitaire" else {}),
                )
                move = ask(client, "bot", record=view["record"], agent=bot["id"])["move"]
                assert move in view.get("playable", range(len(view.get("circles", ()))))


def test_twenty_games_at_once_all_get_right_answers(client):
    games = [positions.pencil(seed, 15 + seed % 2) for seed in range(20)]
    with ThreadPoolExecutor(20) as pool:
        hints = list(pool.map(lambda game: ask(client, "hint", record=pencil(game.moves)), games))
        replies = list(
            pool.map(
                lambda game: ask(client, "bot", record=pencil(game.moves), agent="perfect"), games
            )
        )
    for game, hint, reply in zip(games, hints, replies, strict=True):
        assert hint["proved"] and reply["proved"]
        assert -result(game.play(hint["move"])) == -result(game.play(reply["move"])) == result(game)


def test_following_the_hints_wins_a_winnable_deal(client):
    view = ask(client, "new", game="solitaire", deal="26464608654870335080")
    while not view["over"]:
        view["record"]["moves"].append(ask(client, "hint", record=view["record"])["move"])
        view = ask(client, "view", record=view["record"])
    assert view["won"] and view["record"]["start"] == {"deal": "26464608654870335080"}
    record = ask(client, "new", game="solitaire", winnable=True)["record"]
    assert ask(client, "winnable", record=record)["verdict"] == "winnable"


def test_the_hidden_variant_gives_away_no_buried_card(client):
    fans = Board.deal(2).fans
    reburied = [(*other[:2], fan[2]) for fan, other in zip(fans, reversed(fans), strict=True)]
    hints = []
    for layout in (fans, reburied):
        view = ask(
            client,
            "new",
            game="solitaire",
            rules={"hidden": True},
            board=format_board(Board(layout)),
        )
        hints.append(ask(client, "hint", record=view["record"]))
        assert set(re.findall(r"\b[2-9TJQKA][SHDC]\b", json.dumps(view).replace(r"\n", " "))) == {
            "AS",
            *(fan[2] for fan in fans),
        }
        for route in ("winnable", "review"):
            assert (
                "face-down"
                in client.post(f"/api/{route}", json={"record": view["record"]}).json()["error"]
            )
    assert hints[0] == hints[1]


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
    assert 400 <= response.status_code < 500 and cause in response.json()["error"]


def test_there_are_no_pages_that_load_from_elsewhere(client):
    assert {client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")} == {404}
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


def test_an_agent_named_at_the_start_is_offered_where_it_can_play():
    client = TestClient(create_app([positions.FIXTURES / "formats/run-v1"]))
    guests = [
        bot
        for offer in client.get("/api/options").json().values()
        for bot in offer["bots"]
        if "run-v1" in bot["name"]
    ]
    assert [len(guest["rules"]) for guest in guests] == [1]
    with pytest.raises(ValueError, match="unknown agent"):
        create_app(["nothing"])


def test_a_port_in_use_gets_a_clear_message(blackhole):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = blackhole(f"serve --port {taken.getsockname()[1]}")
    assert result.status == 2 and "already in use" in result.err


def test_the_pages_types_do_not_depend_on_the_systems(client, monkeypatch):
    monkeypatch.setattr("starlette.responses.guess_type", lambda name: ("text/plain", None))
    types = [
        client.get(path).headers["content-type"] for path in ("/", "/js/main.js", "/css/page.css")
    ]
    assert [kind.partition(";")[0] for kind in types] == [
        "text/html",
        "text/javascript",
        "text/css",
    ]


def test_a_random_deal_always_has_a_first_move(client):
    for seed in range(30):
        assert ask(client, "new", game="solitaire", rules={"wrap": False}, seed=seed)["playable"]


def test_the_addresses_for_a_phone(monkeypatch):
    own = [
        SimpleNamespace(family=socket.AF_INET, address=address)
        for address in ("127.0.0.1", "192.0.2.7")
    ]
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"all": own})
    assert network_addresses("0.0.0.0", 8000) == ["http://192.0.2.7:8000/"]
    assert network_addresses("127.0.0.1", 8000) == []
