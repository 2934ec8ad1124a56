"""Questions to put to any release, through the public interface alone. Each answer is plain JSON.

record_release.py stores a release's answers, and the tests ask today's code the same questions.
"""

import hashlib
import inspect
import io
import json
import random
import re
import runpy
import shlex
import shutil
from collections import defaultdict
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo

from blackhole_rl.agents import load
from blackhole_rl.cli import main
from blackhole_rl.envs import Board, PencilSelfPlayEnv, Position
from blackhole_rl.evaluation import build_book, census, tournament

PENCIL, SOLITAIRE = "BlackHole/Pencil-v0", "BlackHole/Solitaire-v0"
PACKAGES = ("", ".envs", ".agents", ".evaluation", ".training", ".play", ".cli")
# Clocks and libraries differ between runs, and a solver may name any of several equally good moves.
UNSTABLE = re.compile(r"seconds|^versions$|^better$|^fingerprints$")


def stable(value):
    """The value as JSON would give it back, without what may differ between two right answers."""
    if isinstance(value, dict):
        return {key: stable(each) for key, each in value.items() if not UNSTABLE.search(key)}
    return [stable(each) for each in value] if isinstance(value, list | tuple) else value


def keys(value):
    """The keys alone, at every depth. Those of a list's items are merged under "[]"."""
    found = {}

    def add(node, value):
        if isinstance(value, dict):
            for key, each in value.items():
                add(node.setdefault(key, {}), each)
        elif isinstance(value, list | tuple):
            for each in value:
                if isinstance(each, dict):
                    add(node.setdefault("[]", {}), each)

    add(found, value)
    return found


# Names and arguments


def public_objects():
    """Everything in an `__all__`, and an env of each kind."""
    packages = [import_module(f"blackhole_rl{name}") for name in PACKAGES]
    found = {
        f"{package.__name__}.{name}": getattr(package, name)
        for package in packages
        for name in package.__all__
    }
    for env_id in (PENCIL, SOLITAIRE):
        found[f"make {env_id}"] = gymnasium.make(env_id).unwrapped
        found[f"make_vec {env_id}"] = gymnasium.make_vec(env_id, 2).unwrapped
    return found | {f"aec {PENCIL}": pettingzoo.make("aec", PENCIL).unwrapped}


def members(thing):
    """The public attributes that we give a class or an env, as against those that a library does."""
    kind = thing if inspect.isclass(thing) else type(thing)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("blackhole_rl")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    if ours and thing is not kind:
        names |= set(vars(thing))
    return sorted(name for name in names if not name.startswith("_"))


def arguments(thing):
    """Each argument's position, if it has one, and its default. None for what is not a function or a class."""
    if not inspect.isroutine(thing) and not inspect.isclass(thing):
        return None
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # an exception's, which is Python's own
        return None
    found = {}
    for position, each in enumerate(parameters):
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind)
        facts = found[stars or each.name] = {}
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            facts["position"] = position
        if each.kind is not each.POSITIONAL_ONLY:
            facts["by name"] = True
        if stars or each.default is not each.empty:
            facts["optional"] = True
        if isinstance(each.default, int | float | str | tuple | None):
            facts["default"] = stable(each.default)
    return found


# Commands and routes


def run(command):
    """What the command prints."""
    with redirect_stdout(io.StringIO()) as printed:
        try:
            main(shlex.split(command))
        except SystemExit as stop:
            assert stop.code == 0, f"`blackhole {command}` exited with {stop.code}"
    return printed.getvalue()


def flags(command=""):
    """The flags and subcommands that `--help` lists, at every depth."""
    options, _, commands = run(f"{command} --help").partition("\nCommands:")
    columns = re.findall(r"^  (-\S+(?: \S+)*)", options, re.M)
    found = {
        flag: {} for column in columns for flag in re.findall(r"(?<!\S)--?[a-z][a-z-]*", column)
    }
    return found | {
        name: flags(f"{command} {name}") for name in re.findall(r"^  (\w+)", commands, re.M)
    }


def json_values(command):
    printed = json.loads(run(f"{command} --json"))
    return {"keys": keys(printed), "values": stable(printed)}


def json_keys(command):
    return keys(json.loads(run(f"{command} --json")))


def routes():
    from fastapi.testclient import TestClient

    from blackhole_rl.play import create_app

    client, found = TestClient(create_app()), {}

    def post(route, **body):
        response = client.post(f"/api/{route}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    options = client.get("/api/options").json()
    found["options"] = keys(options)
    found["bots"] = {
        game: {bot["id"]: {} for bot in options[game]["bots"]} for game in ("pencil", "solitaire")
    }
    found["refusal"] = keys(client.post("/api/view", json={}).json())
    found["page"] = client.get("/").status_code
    found["new from a board"] = post("new", game="solitaire", board="Foundations: KH\nQD AC\n2C")[
        "fans"
    ]
    found["new winnable"] = keys(post("new", game="solitaire", winnable=True))
    for game, start, moves in [
        ("pencil", {"rules": {"rows": 5}}, list(range(14))),
        ("solitaire", {"deal": 2}, _first_legal_moves(Board.deal(2))),
    ]:
        new = post("new", game=game, **start)
        begun, finished = new["record"] | {"moves": moves[:2]}, new["record"] | {"moves": moves}
        found[game] = {
            "new": new,
            "view": post("view", record=finished),
            "bot": keys(post("bot", record=begun, agent=options[game]["bots"][0]["id"])),
            "hint": keys(post("hint", record=begun)),
            "review": keys(post("review", record=finished)),
        }
    return found | {"winnable": keys(post("winnable", record=finished))}


def _first_legal_moves(board):
    return [fans[0], *_first_legal_moves(board.play(fans[0]))] if (fans := board.playable()) else []


# Seeded play


class _Play:
    """Chooses moves, one in fifty without looking at the mask, and keeps a hash of each thing that the env gives."""

    def __init__(self, options):
        self._rng, self._hashes = random.Random(0), defaultdict(hashlib.sha256)
        self._careless = 0 if options.get("on_illegal") == "raise" else 0.02

    def choose(self, mask):
        careless = self._rng.random() < self._careless or not mask.any()
        choices = np.arange(len(mask)) if careless else np.flatnonzero(mask)
        return int(choices[int(self._rng.random() * len(choices))])

    def note(self, **values):
        for name, value in values.items():
            array = np.asarray(value)
            self._hashes[name].update(repr((array.dtype.name, array.tolist())).encode())

    def note_info(self, when, info):
        self.note(
            **{f"{when} {key}": value for key, value in info.items() if not isinstance(value, dict)}
        )

    def hashes(self):
        return {name: each.hexdigest()[:12] for name, each in self._hashes.items()}


def _with_opponent(options):
    return options | (
        {"opponent": load("pencil", options["opponent"], seed=3)} if "opponent" in options else {}
    )


def play_single(env_id, start=None, **options):
    env, play = gymnasium.make(env_id, **_with_opponent(options)), _Play(options)
    for episode in range(12):
        observation, info = env.reset(seed=7 if episode == 0 else None, options=start)
        play.note(observation=observation)
        play.note_info("reset", info)
        done = False
        while not done:
            mask = env.unwrapped.action_masks()
            observation, reward, done, truncated, info = env.step(play.choose(mask))
            play.note(
                mask=mask, observation=observation, reward=reward, done=done, truncated=truncated
            )
        play.note_info("last", info)
    return play.hashes()


def play_batch(env_id, start=None, **options):
    make = partial(gymnasium.make_vec, env_id) if env_id else PencilSelfPlayEnv
    env, play = make(5, **_with_opponent(options)), _Play(options)
    play.note(observation=env.reset(seed=7, options=start)[0])
    for _ in range(60):
        masks = env.action_masks()
        observations, rewards, done, truncated, infos = env.step(
            np.array([play.choose(mask) for mask in masks])
        )
        play.note(
            mask=masks, observation=observations, reward=rewards, done=done, truncated=truncated
        )
        for index in np.flatnonzero(done):
            last = {
                key: each
                for key, each in (infos | infos.get("final_info", {})).items()
                if key != "final_info"
            }
            play.note_info(
                "last", {key: each[index] for key, each in last.items() if not key.startswith("_")}
            )
        if done.any() and options.get("autoreset_mode") == "Disabled":
            play.note(observation=env.reset(options={"reset_mask": done})[0])
    return play.hashes()


def play_sb3(env_id):
    from blackhole_rl.training import SB3VecEnv

    env, play = SB3VecEnv(gymnasium.make_vec(env_id, 5, autoreset_mode="SameStep")), _Play({})
    env.seed(7)
    play.note(observation=env.reset())
    for _ in range(60):
        masks = env.env_method("action_masks")
        observations, rewards, done, infos = env.step(
            np.array([play.choose(mask) for mask in masks])
        )
        play.note(mask=masks, observation=observations, reward=rewards, done=done)
        for index in np.flatnonzero(done):
            play.note_info("last", infos[index])
    return play.hashes()


def play_aec(start=None, **options):
    env, play = pettingzoo.make("aec", PENCIL, **options), _Play(options)
    for _ in range(12):
        env.reset(seed=7, options=start)
        for agent in env.agent_iter():
            seen, reward, done, truncated, info = env.last()
            play.note(agent=agent, reward=float(reward), done=done, truncated=truncated, **seen)
            play.note_info("last", info if done else {})
            env.step(None if done else play.choose(seen["action_mask"]))
    return play.hashes()


# Stored work. Each of these runs in a folder that holds mine.py, and resumes from `out` if that is there.


def _tournament(game, agents, out, **options):
    agents = [runpy.run_path("mine.py")["first"] if agent is None else agent for agent in agents]
    tournament(game, agents, out=out, seed=5, **options)
    headings = {
        name: dict.fromkeys(Path(out, name).read_text("utf-8-sig").splitlines()[0].split(","), True)
        for name in ("games.csv", "standings.csv")
    }
    results = stable(json.loads(Path(out, "results.json").read_text()))
    return results | headings | {"games": results["games"][:12] + results["games"][12:][-12:]}


JOBS = {
    "pencil": partial(
        _tournament,
        "pencil",
        ["random", "mcts:simulations=20", "mine.py:first"],
        games=4,
        opening=10,
        positions=12,
    ),
    "solitaire": partial(_tournament, "solitaire", ["random", None], deals="3-258"),
    "census": lambda out: stable(census("1-1020", out=out, wrap=False)),
}

_TINY = {
    "width": 8,
    "layers": 1,
    "evaluation_games": 2,
    "steps": 64,
    "checkpoint_every": 32,
    "batch_size": 16,
}
RUNS = {
    "pencil-ppo": _TINY | {"rows": 5, "envs": 4, "rollout_steps": 8},
    "pencil-selfplay": _TINY | {"rows": 5, "games": 3, "simulations": 4},
    "pencil-distill": _TINY | {"rows": 5, "positions": 16, "most_empty": 6},
    "solitaire-ppo": _TINY | {"wrap": False, "envs": 4, "rollout_steps": 8},
    "solitaire-selfplay": _TINY | {"width": 4, "envs": 4, "rollout_steps": 8},
    "solitaire-selfplay-hidden": _TINY
    | {"width": 4, "hidden": True, "envs": 4, "rollout_steps": 8},
}


def checkpoint_moves(run_folder):
    """What the run's agent plays in a few positions."""
    plan = json.loads(Path(run_folder, "run.json").read_text())
    agent, rules = load(plan["game"], run_folder, seed=0, **plan["rules"]), plan["rules"]
    if plan["game"] == "pencil":
        seen = [
            Position(moves, **rules).observe()
            for moves in ("b", "b g", "b g f", "h c d j", "j b e a h")
        ]
    else:
        seen = [Board.deal(number).observe(**rules) for number in range(1, 13)]
    return [agent.act(observation, mask) for observation, mask in seen if mask.any()]


def agent_specs():
    """Each built-in agent loads, with each of its options."""
    runs = Path(__file__).resolve().parent / "0.1.0/runs"
    shared = [
        "random",
        "greedy",
        "heuristic",
        "mcts:simulations=9",
        "ppo",
        "net",
        "search:evaluations=60",
    ]
    specs = [("pencil", spec, {}) for spec in (*shared, "perfect:time_limit=1")]
    specs += [("solitaire", spec, {}) for spec in (*shared, "perfect:memory_mb=8")]
    specs += [("solitaire", spec, {"hidden": True}) for spec in ("net", "search")]
    for spec, name in {
        "ppo": "pencil-ppo",
        "net": "pencil-distill",
        "search": "pencil-selfplay",
    }.items():
        shutil.copy(runs / name / "best.safetensors", name)
        specs.append(("pencil", f"{spec}:weights={name}", {"rows": 5}))
    return {
        f"{game} {spec} {rules}": callable(load(game, spec, seed=0, **rules).act)
        for game, spec, rules in specs
    }


_TRAIN = (
    "train pencil --rows 5 --width 4 --envs 4 --rollout-steps 4 --steps 16 --evaluation-games 2"
)
_BASELINES = "random greedy heuristic mcts:simulations=20"

PROBES = {
    "flags": flags,
    "routes": routes,
    "agent specs": agent_specs,
    "build_book": lambda: keys(build_book("book", rows=5)),
    **{
        command: partial(json_values, command)
        for command in [
            "deal 2",
            "deal 32000",
            "deal 26464608654870335080",
            "census --deals 1-40",
            "evaluate pencil random --games 6 --no-analysis",
            "evaluate pencil mcts --against greedy --games 4 --seed 1 --opening 10 --positions 10",
            "evaluate pencil heuristic --against random --games 10 --seed 2 --rows 5",
            "evaluate solitaire random --deals 1-12",
            "evaluate solitaire mcts --deals 1-4 --hidden --no-baselines --seed 1",
            "evaluate solitaire heuristic --deals 5-12 --no-wrap --no-baselines --seed 2",
            f"tournament pencil {_BASELINES} --games 4 --rows 5 --no-analysis --seed 3 --out out",
            f"tournament solitaire {_BASELINES} --games 6 --hidden --no-analysis --seed 3 --out out",
        ]
    },
    **{
        command: partial(json_keys, command)
        for command in [
            "solve pencil --rows 5 --moves 'b g f a' --margin",
            "solve solitaire --deal 2 --max-played",
            f"{_TRAIN} --out run",
            f"{_TRAIN} --out runs --seeds 0-1",
        ]
    },
    "aec": play_aec,
    "aec, options": partial(
        play_aec, {"moves": "a c"}, rows=5, reward="margin", on_illegal="raise", render_mode="ansi"
    ),
    "self-play": partial(play_batch, None),
    "self-play, options": partial(
        play_batch, None, rows=9, reward="margin", autoreset_mode="SameStep"
    ),
    "sb3 pencil": partial(play_sb3, PENCIL),
    "sb3 solitaire": partial(play_sb3, SOLITAIRE),
    **{
        f"{play.__name__} {env_id} {options}": partial(play, env_id, **options)
        for play in (play_single, play_batch)
        for env_id, options in [
            (PENCIL, {}),
            (
                PENCIL,
                {
                    "rows": 5,
                    "seat": "second",
                    "reward": "margin",
                    "on_illegal": "raise",
                    "render_mode": "ansi",
                },
            ),
            (PENCIL, {"opponent": "heuristic", "seat": "first", "start": {"moves": "a i"}}),
            (SOLITAIRE, {}),
            (SOLITAIRE, {"hidden": True, "wrap": False, "render_mode": "ansi"}),
            (SOLITAIRE, {"reward": "win", "on_illegal": "raise", "start": {"deal": 2}}),
            (SOLITAIRE, {"start": {"board": "Foundations: KH\nQD AC\n2C"}}),
        ]
    },
    **{
        f"play_batch {env_id} {mode}": partial(play_batch, env_id, autoreset_mode=mode)
        for env_id in (PENCIL, SOLITAIRE)
        for mode in ("SameStep", "Disabled")
    },
}
