"""Every command and call that takes an agent takes every kind.

Each kind here plays the last empty circle, so that what it should have done can be seen at once.
"""

import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient

from blackhole_rl.agents import load
from blackhole_rl.agents.loading import code_named_by, split_label
from blackhole_rl.core.importing import find
from blackhole_rl.entrants.entries import one_entry
from blackhole_rl.envs import Position, decode, make_game
from blackhole_rl.evaluation import build_dataset, evaluate_pencil, exploit
from blackhole_rl.networks.checkpoint import save_network
from blackhole_rl.networks.user_module import wrap
from blackhole_rl.play import create_app, play_pencil

PENCIL = make_game("pencil")
LAST = 20

BOTS = """
import string
from pathlib import Path

def function(observation, mask):
    return int(mask.nonzero()[0][-1])

def letters(observation, mask):
    return string.ascii_lowercase[function(observation, mask)]

def nth(observation, mask, index=0):
    return int(mask.nonzero()[0][index])

class Speaker:
    def act(self, observation, mask):
        return letters(observation, mask)

class Rememberer:
    def start_game(self):
        self.started = True

    def act(self, observation, mask):
        assert self.started
        return function(observation, mask)

def make(checkpoint, sign=1, seed=None):
    index = sign * int(Path(checkpoint).read_text())
    return lambda observation, mask: nth(observation, mask, index)

def record(seed, rows, **options):
    speaker = Speaker()
    speaker.given = {"seed": seed, "rows": rows, **options}
    speaker.act_batch = None
    return speaker

speaker = Speaker()
"""

NETS = """
import torch

class Rising(torch.nn.Module):
    def __init__(self, observation_size, actions):
        super().__init__()
        self.policy = torch.nn.Linear(observation_size, actions)
        self.act = torch.nn.ReLU()
        torch.nn.init.zeros_(self.policy.weight)
        self.policy.bias.data = torch.arange(float(actions))

    def forward(self, observations):
        return self.act(self.policy(observations)), observations[:, 0]

class Other(Rising):
    pass

def make():
    return Rising(107, 21)
"""

NETWORKS = ["nets.py:Other", "nets.py:Rising"]
NETWORK_FLAGS = " ".join(f"--network {network}" for network in NETWORKS)


@pytest.fixture(autouse=True)
def _in_a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bots.py").write_text(BOTS)
    Path("nets.py").write_text(NETS)
    Path("one.txt").write_text("1")
    for name in ("Rising", "Other"):
        network = wrap(PENCIL, "policy", find("nets.py", name)(107, 21))
        save_network(Path(name, "best.safetensors"), network, {"acts_by": "policy"})


def sb3_model():
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", gymnasium.make("BlackHole/Pencil-v0"), device="cpu")
    torch.nn.init.zeros_(model.policy.action_net.weight)
    model.policy.action_net.bias.data = torch.arange(21.0)
    return model


KINDS = {
    "function": lambda: find("bots.py", "function"),
    "letters": lambda: find("bots.py", "letters"),
    "object": lambda: find("bots.py", "speaker"),
    "class with a memory": lambda: find("bots.py", "Rememberer"),
    "module": lambda: find("nets.py", "make")(),
    "factory of a module": lambda: find("nets.py", "make"),
    "SB3 model": sb3_model,
    "run": lambda: Path("Rising"),
    "labelled weights": lambda: "mine=ppo:weights=Other",
    "file with options": lambda: "bots.py:make:checkpoint=one.txt,sign=-1",
}


# Each of these gives the agent's first move, or the last circle if that is what it plays.


def by_load(agent):
    loaded = load("pencil", agent, network=NETWORKS)
    getattr(loaded, "start_game", lambda: None)()
    return loaded.act(*Position().observe())


def by_env(agent):
    env = gymnasium.make("BlackHole/Pencil-v0", opponent=agent, seat="second", network=NETWORKS)
    observation, _ = env.reset(seed=0)
    return decode(observation).moves[0]


def by_evaluate(agent):
    options = {"games": 2, "opening": 0, "analysis": False, "network": NETWORKS}
    result = evaluate_pencil(agent, find("bots.py", "function"), **options)
    # Played backwards by both, the hole is circle a, beside the second player's 10 and the first's.
    assert result["draws"] == 2 and result["opponents"][0]["distinct_games"] == 1
    return LAST


def by_exploit(agent):
    return exploit(agent, 1, time_limit=60, network=NETWORKS)["line"][0]


def last_circles_are_filled(path):
    with np.load(path) as stored:
        moves = [decode(observation).moves for observation in stored["observations"]]
    return all(game[2] == max(set(range(21)) - set(game[:2])) for game in moves)


def by_dataset(agent):
    options = {"positions": 3, "stage": 3, "rows": 6, "epsilon": 0, "network": NETWORKS}
    build_dataset("pencil", "a.npz", policy=agent, **options)
    assert last_circles_are_filled("a.npz")
    return LAST


def by_terminal(agent):
    play_pencil(agent, seat="second", save="game.json", network=NETWORKS)
    return json.loads(Path("game.json").read_text())["moves"][0]


def by_server(agent):
    app = create_app([agent], network=NETWORKS)
    (guest,) = app.state.guests
    client = TestClient(app)
    record = client.post("/api/new", json={"game": "pencil"}).json()["record"]
    reply = client.post("/api/bot", json={"record": record, "agent": guest.id}).json()
    guest.bot.close()
    return reply["move"]


@pytest.fixture
def _quickly(monkeypatch):
    """Nobody types, no server runs, few games are played, and no label is solved for."""

    def stop_at_once(server, sockets):
        for guest in server._guests:
            guest.bot.close()

    monkeypatch.setattr("blackhole_rl.play.hosting._Server.run", stop_at_once)
    monkeypatch.setattr("builtins.input", lambda *_: "quit")
    monkeypatch.setattr("blackhole_rl.play.guests.ALL_GAMES", (PENCIL,))
    monkeypatch.setattr("blackhole_rl.evaluation.dataset.sampling._GAMES_A_BATCH", 5)
    monkeypatch.setattr(
        "blackhole_rl.evaluation.dataset.build.action_values",
        lambda game, states: np.where(game.legal(states), 0, np.nan),
    )


@pytest.mark.usefixtures("_quickly")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "call", [by_load, by_env, by_evaluate, by_exploit, by_dataset, by_terminal, by_server]
)
def test_every_call_takes_every_kind(call, kind):
    assert call(KINDS[kind]()) == LAST


COMMANDS = [
    "evaluate pencil {} --against Other --games 2 --no-analysis --json",
    "tournament pencil {} Other --games 2 --no-analysis --json",
    pytest.param("bench pencil {} Other --json", marks=pytest.mark.slow),
    "exploit {} --depth 1 --time-limit 0 --json",
    "dataset pencil --policy {} --positions 3 --stage 3 --out a.npz",
    "play pencil --against {} --seat second",
    "serve --agent {} --agent Other --port 0",
]
SPECS = [
    "Rising",
    "mine=bots.py:nth:index=-1",
    pytest.param("nets.py:make", marks=pytest.mark.slow),  # its process imports torch
]


@pytest.mark.usefixtures("_quickly")
@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_every_spec(blackhole, command, spec):
    result = blackhole(f"{command.format(spec)} {NETWORK_FLAGS}")
    assert result.status == 0, result.err
    assert '"message"' not in result.out  # which a fault has


@pytest.mark.slow
@pytest.mark.usefixtures("_quickly")
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_can_start_an_agent_in_its_own_folder(blackhole, command):
    Path("student").mkdir()
    Path("student/bots.py").write_text(BOTS)
    Path("student/beside.txt").write_text("1")
    spec = "student/bots.py:make:checkpoint=beside.txt"
    result = blackhole(f"{command.format(spec)} {NETWORK_FLAGS} --own-folder")
    assert result.status == 0, result.err


def test_a_server_takes_agents_by_name():
    guests = create_app({"mine": find("nets.py", "make")()}).state.guests
    assert [(guest.name, guest.games) for guest in guests] == [("mine", (PENCIL,))]


# Options


@pytest.mark.parametrize(
    ("spec", "label", "place", "name"),
    [
        ("bot.py:make:depth=2", None, "bot.py", "make:depth=2"),
        ("deep=bot.py:make:depth=2", "deep", "bot.py", "make:depth=2"),
        ("my.bots:Bot.make:a=1,b=x:y", None, "my.bots", "Bot.make:a=1,b=x:y"),
        (r"C:\me\bot.py:make", None, r"C:\me\bot.py", "make"),
        (r"a=C:\me\bot.py:make:w=D:\lr=1\a.pt", "a", r"C:\me\bot.py", r"make:w=D:\lr=1\a.pt"),
        ("C:bot.py:make:w=D:a", None, "C:bot.py", "make:w=D:a"),
        ("m:make:network=net.py:Net", None, "m", "make:network=net.py:Net"),
        ("/runs/a:b:c/bot.py:make", None, "/runs/a:b:c/bot.py", "make"),
    ],
)
def test_a_spec_is_split_at_the_right_colons(spec, label, place, name):
    found_label, unlabelled = split_label(spec)
    assert (found_label, code_named_by(unlabelled)) == (label, (place, name))


def test_a_folder_with_an_equals_sign_is_no_label():
    Path("lr=0.1").mkdir()
    Path("lr=0.1/bots.py").write_text(BOTS)
    assert by_load("lr=0.1/bots.py:nth:index=-1") == LAST


def test_options_are_typed_and_win_over_what_we_offer():
    agent = load("pencil", "bots.py:record:seed=7,rate=0.5,deep=true,path=./007", seed=1)
    assert agent.given == {"seed": 7, "rows": 6, "rate": 0.5, "deep": True, "path": "./007"}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bots.py:make:chekpoint=a", "make has no option 'chekpoint'; it has checkpoint, sign"),
        ("bots.py:make:checkpoint", "'checkpoint' needs a value"),
        ("bots.py:make:sign=1,sign=2", "'sign' is given twice"),
        ("bots.py:make:sign=1,seed=1", "checkpoint=VALUE"),
        ("bots.py:speaker:depth=2", "speaker takes no options"),
        ("bots.py:missing:depth=2", "nothing called 'missing'"),
    ],
)
def test_bad_options_are_refused_by_name(spec, cause):
    with pytest.raises(ValueError, match=cause):
        load("pencil", spec)


def test_an_entrys_files_include_those_that_its_options_name():
    entry = one_entry("a=bots.py:record:text=one.txt,run=Other,gone=two.txt,depth=2", NETWORKS[:1])
    assert entry.files() == ["bots.py", "one.txt", "Other/best.safetensors", "nets.py"]


# Letters and annotations


def test_a_letter_names_a_fan_of_the_drawing_in_the_compact_encoding():
    game = make_game("solitaire", encoding="compact")
    chosen = []

    def last_playable(observation, mask):
        board = decode(observation)
        _, standard_mask = board.observe()
        fan = standard_mask.nonzero()[0][-1]
        chosen.append(fan)
        return "abcdefghijklmnopq-"[fan]

    agent = load("solitaire", last_playable, encoding="compact")
    observations, masks = game.view(game.initial(40, seed=0))
    states = game.decode(observations)
    after, _, _ = game.step(states, agent.act_batch(observations, masks))
    expected, _, _ = game.standard.step(states, chosen)
    np.testing.assert_array_equal(after, expected)
    assert game.done(states).any()  # so a pass was among them


def test_an_object_with_a_policy_attribute_is_shown_the_encoding_asked_for():
    class Recorder:
        policy = "greedy"  # SB3's models have an attribute of this name too

        def __init__(self):
            self.sizes = set()

        def act(self, observation, action_mask):
            self.sizes.add(len(observation))
            return int(action_mask.argmax())

    env = gymnasium.make("BlackHole/Solitaire-v0", encoding="compact")
    observation, info = env.reset(options={"deal": 2})
    recorder = Recorder()
    load("solitaire", recorder, encoding="compact").act(observation, info["action_mask"])
    assert recorder.sizes == {len(observation)}


def test_annotations_are_not_evaluated(monkeypatch):
    """Python 3.14 evaluates them, unless told not to. On an older one, this imitates it."""
    Path("typed.py").write_text(
        "from typing import TYPE_CHECKING\n"
        "if TYPE_CHECKING:\n"
        "    from numpy import ndarray\n"
        "def choose(observation: ndarray, mask: ndarray, index: int = 0):\n"
        "    return int(mask.nonzero()[0][index])\n"
    )
    if sys.version_info < (3, 14):
        imitate_lazy_annotations(monkeypatch, Path("typed.py"))
    assert by_load("typed.py:choose") == 0
    assert by_load("typed.py:choose:index=-1") == LAST


def imitate_lazy_annotations(monkeypatch, file):
    import inspect
    from types import SimpleNamespace

    file.write_text("from __future__ import annotations\n" + file.read_text())
    plain_signature = inspect.signature

    def signature(function, *, annotation_format="VALUE", **options):
        if getattr(function, "__name__", "") == "choose":
            options["eval_str"] = annotation_format == "VALUE"
        return plain_signature(function, **options)

    formats = SimpleNamespace(VALUE="VALUE", FORWARDREF="FORWARDREF", STRING="STRING")
    monkeypatch.setitem(sys.modules, "annotationlib", SimpleNamespace(Format=formats))
    monkeypatch.setattr(inspect, "signature", signature)
