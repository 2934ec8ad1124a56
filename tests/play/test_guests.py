"""Users' own agents as opponents."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from starlette.requests import ClientDisconnect

from blackhole_rl.entrants.entries import Entry
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.record import Record
from blackhole_rl.play import create_app, guests, server
from blackhole_rl.play.bots import Bot

MOODY = """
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


def test_a_guest_is_known_by_name_and_its_troubles_are_its_own(tmp_path, monkeypatch, caplog):
    (tmp_path / "moody.py").write_text(MOODY)
    for name, games in {
        "USUAL_GAMES": (Pencil(),),
        "PENCILS": (Pencil(5),),
        "SOLITAIRES": (),
    }.items():
        monkeypatch.setattr(guests, name, games)  # each trial starts a process
    app = create_app([f"Moody={tmp_path}/moody.py:act"], move_time=None)
    client = TestClient(app)

    def move(agent, placed):
        record = Record(Pencil(), tuple(range(placed))).to_json()
        return client.post("/api/bot", json={"record": record, "agent": agent}).json()

    offered = client.get("/api/options").json()["pencil"]["bots"][-1]
    assert (offered["id"], offered["name"], offered["rules"]) == (
        "guest:Moody",
        "Moody",
        [{"rows": 6}],
    )
    assert (
        "Moody is not offered for the pencil game with 5 rows: RuntimeError: only six rows"
        in caplog.text
    )
    assert move("guest:Moody", 3) == move("guest-1", 3) == {"move": 3, "proved": None}

    error = move("guest:Moody", 1)["error"]
    assert error.startswith("Moody could not move: RuntimeError: long") and len(error) < 300
    assert 'moody.py", line 9' in caplog.text

    with ThreadPoolExecutor(1) as pool:
        hung = pool.submit(move, "guest:Moody", 2)
        while not (tmp_path / "thinking").exists():
            assert not wait([hung], timeout=0.02).done
        assert move("random", 2)["move"] > 1
        app.state.guests[0].bot.close()  # as Ctrl-C does
        assert "Moody" in hung.result()["error"]


def test_a_request_that_is_abandoned_while_it_waits_never_reaches_the_bot():
    async def has_left():
        return True

    level = SimpleNamespace(busy=threading.Lock())
    with level.busy, pytest.raises(ClientDisconnect):
        asyncio.run(
            server._move_in_turn(level, Record(Pencil()), SimpleNamespace(is_disconnected=has_left))
        )


def test_at_the_terminal_an_agent_that_overruns_is_named_and_the_game_is_kept(blackhole, tmp_path):
    (tmp_path / "hung.py").write_text(
        "import time\ndef act(observation, mask):\n    time.sleep(3600)\n"
    )
    result = blackhole("play pencil --against Slow=hung.py:act --move-time 0.1", "a\n")
    assert result.status == 2 and "Slow could not move: no answer within 0.1 s" in result.err
    assert "--against Slow=hung.py:act --resume" in result.out
    assert json.loads((tmp_path / "pencil-1.json").read_text())["moves"] == [0]


def test_an_agent_with_memory_sees_each_game_in_order_from_its_start():
    seen = []

    class Diarist:
        def start_game(self):
            seen.append("start")

        def act(self, observation, mask):
            seen.append(21 - int(mask.sum()))
            return int(mask.argmax())

    bot = Bot(Entry("diarist", Diarist()))
    for moves in ((20,), (20, 0, 19), (20, 0, 18), (20, 0, 18, 1, 17)):  # the third follows an undo
        bot.move(Record(Pencil(), moves))
    assert seen == ["start", 1, 3, "start", 1, 3, 5]
