"""An agent's own process: where it works, what it may start, and how it ends."""

import sys
from contextlib import closing
from pathlib import Path

import pytest

from blackhole_rl.entrants.entrant import Entrant
from blackhole_rl.entrants.entries import Entry
from blackhole_rl.envs import make_game

GAME = make_game("pencil")

READS_ITS_MOVE = """
from pathlib import Path
MOVE = int(Path("move.txt").read_text())
def choose(observation, action_mask):
    return MOVE
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def entrant_for(spec, **options):
    return closing(Entrant(GAME, Entry("bot", spec), **options))


def first_move(entrant):
    """The agent's move on the empty board, or its fault."""
    actions, faults = entrant.choose(*GAME.view(GAME.initial(1)))
    return faults.get(0, actions[0])


@pytest.mark.parametrize(
    ("spec", "options", "move"),
    [
        ("ada/bot.py:choose", {}, 3),
        ("ada/bot.py:choose", {"own_folder": True}, 7),
        ("ada.bot:choose", {"own_folder": True}, 7),
    ],
)
def test_an_agent_works_in_the_callers_folder_or_in_its_own(spec, options, move):
    Path("ada").mkdir()
    Path("ada/bot.py").write_text(READS_ITS_MOVE)
    Path("ada/move.txt").write_text("7")
    Path("move.txt").write_text("3")
    with entrant_for(spec, **options) as entrant:
        assert entrant.prepare() is None
        assert first_move(entrant) == move


def test_a_missing_folder_is_a_fault_of_that_agent():
    with entrant_for("absent/bot.py:choose", own_folder=True) as entrant:
        assert "cannot import 'absent/bot.py'" in entrant.prepare().message
