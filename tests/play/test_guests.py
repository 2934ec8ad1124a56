"""Users' own agents as opponents."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from starlette.requests import ClientDisconnect

from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play import create_app, guests, server
from blackhole_rl.play.bots import opponent_bot

PENCIL = make_game("pencil")

# It raises after one move has been made, and hangs after two.
MOODY_AGENT = """
import pathlib, time

def act(observation, mask):
    empty = int(mask.sum())
    if len(mask) != 21:
        raise RuntimeError("only six rows")
    if empty == 20:
        raise RuntimeError("long " * 100)
    if empty == 19:
        pathlib.Path(__file__).with_name("thinking").write_text("")
        time.sleep(3600)
    return int(mask.argmax())
"""

HUNG_AGENT = """
import time

def act(observation, mask):
    time.sleep(3600)
"""


def ask_for_move(client, agent, placed):
    record = Record(PENCIL, tuple(range(placed)))
    return client.post("/api/bot", json={"record": record.to_json(), "agent": agent}).json()


def test_a_guest_is_known_by_name_and_its_troubles_are_its_own(tmp_path, monkeypatch, caplog):
    (tmp_path / "moody.py").write_text(MOODY_AGENT)
    # The trial of each set of rules starts a process, and two are enough here.
    monkeypatch.setattr(guests, "ALL_GAMES", (PENCIL, make_game("pencil", rows=5)))
    app = create_app([f"Moody={tmp_path}/moody.py:act"], move_time=None)
    client = TestClient(app)

    # It is offered only where it passed its trial.
    offered = client.get("/api/options").json()["pencil"]["bots"][-1]
    assert offered["id"] == "guest:Moody"
    assert offered["name"] == "Moody"
    assert offered["rules"] == [{"rows": 6}]
    refusal = "Moody is not offered for the pencil game with 5 rows: RuntimeError: only six rows"
    assert refusal in caplog.text

    # It answers to its name and to its number.
    for agent in ("guest:Moody", "guest-1"):
        assert ask_for_move(client, agent, placed=3) == {"move": 3, "proved": None}

    # When it raises, the page gets a short cause, and the log gets the traceback.
    error = ask_for_move(client, "guest:Moody", placed=1)["error"]
    assert error.startswith("Moody could not move: RuntimeError: long")
    assert len(error) < 300
    assert 'moody.py", line 9' in caplog.text

    # When it hangs, the other bots play on, and it can be stopped.
    with ThreadPoolExecutor(1) as pool:
        hung = pool.submit(ask_for_move, client, "guest:Moody", placed=2)
        while not (tmp_path / "thinking").exists():
            assert not wait([hung], timeout=0.02).done
        assert ask_for_move(client, "random", placed=2)["move"] > 1
        app.state.guests[0].bot.close()  # as Ctrl-C does
        assert "Moody" in hung.result()["error"]


def test_a_request_that_is_abandoned_while_it_waits_never_reaches_the_bot():
    async def has_left():
        return True

    level_without_bot = SimpleNamespace(busy=threading.Lock())
    request = SimpleNamespace(is_disconnected=has_left)
    with level_without_bot.busy, pytest.raises(ClientDisconnect):
        asyncio.run(server._move_in_turn(level_without_bot, Record(PENCIL), request))


def test_at_the_terminal_an_agent_that_overruns_is_named_and_the_game_is_kept(blackhole, tmp_path):
    (tmp_path / "hung.py").write_text(HUNG_AGENT)
    result = blackhole("play pencil --against Slow=hung.py:act --move-time 0.1", "a\n")
    assert result.status == 2
    assert "Slow could not move: no answer within 0.1 s" in result.err
    assert "--against Slow=hung.py:act --resume" in result.out
    assert json.loads((tmp_path / "pencil-1.json").read_text())["moves"] == [0]


def test_an_agent_with_memory_sees_each_game_in_order_from_its_start():
    seen = []

    class Diarist:
        def start_game(self):
            seen.append("start")

        def act(self, observation, mask):
            placed = 21 - int(mask.sum())
            seen.append(placed)
            return int(mask.argmax())

    bot = opponent_bot(Diarist())
    bot.move(Record(PENCIL, (20,)))
    bot.move(Record(PENCIL, (20, 0, 19)))
    bot.move(Record(PENCIL, (20, 0, 18)))  # after an undo
    bot.move(Record(PENCIL, (20, 0, 18, 1, 17)))
    assert seen == ["start", 1, 3, "start", 1, 3, 5]
