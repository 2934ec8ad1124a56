"""What is on an agent's clock. Here time passes only when an agent says that it thinks."""

import importlib
import importlib.util
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from blackhole_rl.entrants import clock
from blackhole_rl.entrants.entrant import Entrant
from blackhole_rl.entrants.entries import Entry
from blackhole_rl.entrants.replies import Fault
from blackhole_rl.envs import make_game

GAME = make_game("pencil")
LIMIT = 1
TOO_LONG = 5


@pytest.fixture
def think(monkeypatch):
    """Stops the clock, and gives the function that moves it on."""
    now = [0.0]

    def think(seconds):
        now[0] += seconds

    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    monkeypatch.setattr(time, "think", think, raising=False)  # where a module can reach it
    return think


@pytest.fixture
def package(tmp_path, monkeypatch, think):
    """The name of a new package, whose module `heavy` is slow to import."""
    name = tmp_path.name
    (tmp_path / name).mkdir()
    (tmp_path / name / "__init__.py").touch()
    (tmp_path / name / "heavy.py").write_text(f"import time\ntime.think({TOO_LONG})\nready = 1\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module(name)
    yield name
    sys.modules.pop(name)
    sys.modules.pop(f"{name}.heavy", None)


def entrant_for(agent):
    entrant = Entrant(GAME, Entry("bot", agent), move_time=LIMIT)
    assert entrant.prepare() is None
    return entrant


def fault_of_a_move(entrant):
    return entrant.choose(*GAME.view(GAME.initial(1))).faults.get(0)


def by_statement(package):
    exec(f"import {package}.heavy")


def from_its_package(package):
    exec(f"from {package} import heavy")


def by_function(package):
    importlib.import_module(f"{package}.heavy")


def by_path(package):
    spec = importlib.util.spec_from_file_location("heavy", Path(package, "heavy.py").resolve())
    spec.loader.exec_module(importlib.util.module_from_spec(spec))


def by_lazy_loader(package):
    spec = importlib.util.find_spec(f"{package}.heavy")
    spec.loader = importlib.util.LazyLoader(spec.loader)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.ready


@pytest.mark.parametrize(
    "importing", [by_statement, from_its_package, by_function, by_path, by_lazy_loader]
)
def test_a_lazy_import_is_off_the_clock(importing, package):
    def agent(observation, action_mask):
        importing(package)
        return 0

    entrant = entrant_for(agent)
    assert fault_of_a_move(entrant) is None
    assert clock.time.perf_counter() == TOO_LONG
    assert entrant.usage.seconds == 0


def test_running_a_module_again_is_on_the_clock(package):
    def agent(observation, action_mask):
        importlib.reload(importlib.import_module(f"{package}.heavy"))
        return 0

    assert fault_of_a_move(entrant_for(agent)).kind == "timeout"


def test_a_deprecated_module_still_blames_its_importer(package):
    clock.pause_for_imports()
    Path(package, "heavy.py").write_text("import warnings\nwarnings.warn('old', stacklevel=2)\n")
    with pytest.warns(UserWarning) as warned:
        __import__(f"{package}.heavy")
    assert warned[0].filename == __file__


@pytest.mark.parametrize(("method", "arguments"), [("start_game", ()), ("reseed", (0, 0))])
def test_setting_up_is_timed_as_a_move_after_its_first_call(method, arguments, think):
    durations = [TOO_LONG, LIMIT, TOO_LONG]
    waits = iter(durations)
    agent = SimpleNamespace(act=lambda observation, action_mask: 0)
    setattr(agent, method, lambda *_: think(next(waits)))
    entrant = entrant_for(agent)

    faults = []
    for _ in durations:
        getattr(entrant, method)(*arguments)
        faults.append(fault_of_a_move(entrant))
    assert faults == [None, None, Fault("timeout", f"{method} did not return within 1 s")]
    assert entrant.usage.seconds == sum(durations)
