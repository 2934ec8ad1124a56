"""Whatever is typed or given as a file, a command gets to work or exits 2 with a one-line cause."""

import inspect
import json
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
import typer

from blackhole_rl.agents import loading
from blackhole_rl.cli.app import app, main
from blackhole_rl.envs.registry import GAMES

FORMATS = Path(__file__).parents[1] / "fixtures/formats"
ENORMOUS = str(10**30)
ENDLESS = "9" * 5000
NEVER_RIGHT = ("-1", "nan", "-inf", "one", ENDLESS)

# A quick way to call each command. A flag given twice takes its last value.
CALLS = {
    "demo": "",
    "deal": "",
    "train": f"pencil --config {FORMATS}/settings.toml",
    "evaluate pencil": "random --against random --games 2 --no-analysis",
    "evaluate solitaire": "random --deals 1 --no-baselines --no-analysis",
    "solve pencil": "--rows 2",
    "solve solitaire": "--deal 27",
    "tournament": "pencil random random --games 2 --no-analysis",
    "bench": "solitaire-18 random",
    "exploit": "random --depth 1 --time-limit 0",
    "dataset": "pencil --positions 2 --out data.npz",
    "replay": f"{FORMATS}/tournament-v1",
    "book": "--out job",
    "suite": "--out job",
    "census": "--deals 27",
    "play pencil": "",
    "play solitaire": "",
    "serve": "",
}
MAY_BE_ZERO = {
    "curve_points",
    "seed",
    "opening",
    "time_limit",
    "port",
    "judge_from",
    "epsilon",
    "learning_rate",
    "gamma",
    "gae_lambda",
    "clip_range",
    "entropy_weight",
    "baseline_share",
}
MAY_BE_ENORMOUS = {"seed", "number", "deal", "time_limit", "curve_points"}
TAKES_LONG = {("demo", "seed", "0"), ("serve", "port", "0")}


def numeric_flags(group=None, words=()):
    """Yield (command, parameter, flag) for each number that a command takes."""
    if group is None:
        group = typer.main.get_command(app)
    for name, command in group.commands.items():
        path = (*words, name)
        if hasattr(command, "commands"):
            yield from numeric_flags(command, path)
            continue
        hints = get_type_hints(inspect.unwrap(command.callback))
        for parameter in command.params:
            hint = hints[parameter.name]
            if {hint, *get_args(hint)} & {int, float}:
                is_option = parameter.opts[0].startswith("-")
                flag = parameter.opts[0] if is_option else "--"
                yield " ".join(path), parameter.name, flag


def assert_refused(result, cause=""):
    assert result.status == 2, result.err
    assert result.err.startswith("error: "), result.err
    assert cause in result.err, result.err
    assert result.err.count("\n") == 1
    assert len(result.err) < 500


def test_the_walk_finds_every_command_in_the_table():
    assert {command for command, _, _ in numeric_flags()} == set(CALLS)


@pytest.mark.parametrize(("command", "name", "flag"), list(numeric_flags()))
def test_every_numeric_flag(blackhole, tmp_path, command, name, flag):
    allowed = []
    if name in MAY_BE_ZERO:
        allowed.append("0")
    if name in MAY_BE_ENORMOUS and command not in ("train", "demo"):
        allowed.append(ENORMOUS)
    refused = [value for value in (*NEVER_RIGHT, "0", ENORMOUS) if value not in allowed]
    if name == "time_limit":
        refused.remove(ENDLESS)  # as a float it is infinity, which is no limit

    for value in refused:
        assert_refused(blackhole(f"{command} {CALLS[command]} {flag} {value}"))
        assert not list(tmp_path.iterdir())
    for value in allowed:
        if (command, name, value) not in TAKES_LONG:
            assert blackhole(f"{command} {CALLS[command]} {flag} {value}").status == 0


@pytest.mark.parametrize(
    "value", ["0", "0-5", "-3", "9-2", "1-", "1.5", "nan", "''", f"1-{ENORMOUS}"]
)
def test_bad_ranges(blackhole, value):
    for command in ("census", "evaluate solitaire random", "tournament solitaire random random"):
        assert_refused(blackhole(f"{command} --deals {value}"), "deals must")
    if not value.startswith("0"):
        assert_refused(blackhole(f"train pencil --seeds {value}"), "seeds must")


@pytest.mark.parametrize(
    "settings",
    [
        "pencil --envs 65536 --rollout-steps 4096",
        "solitaire --algo selfplay --envs 65536 --rollout-steps 4096",
        "pencil --algo selfplay --games 65536 --simulations 10000",
        "pencil --algo distill --positions 1000000 --early-share 10",
        "pencil --algo distill --batch-size 1000000",
        "pencil --width 2048 --layers 32",
    ],
)
def test_settings_that_multiply_to_more_than_memory(blackhole, settings):
    assert_refused(blackhole(f"train {settings}"), "must be at most")


def agent_options():
    for game in GAMES:
        for agent, place in loading._BUILT_IN.items():
            module, _, name = place.format(game=game).partition(":")
            make = getattr(import_module(module, "blackhole_rl.agents"), name)
            options = list(inspect.signature(make).parameters)[1:]
            for option in options:
                if option != "network":  # bundled weights need none
                    yield game, agent, option


@pytest.mark.parametrize(("game", "agent", "option"), list(agent_options()))
def test_every_agent_option(blackhole, game, agent, option):
    values = ["-1", "nan", "one", ""]
    if option != "time_limit":
        values += ["0", ENORMOUS]
    cause = "" if option == "weights" else option
    for value in values:
        assert_refused(blackhole(f"evaluate {game} {agent}:{option}={value}"), cause)


@pytest.mark.parametrize(
    "command",
    [
        "census --deals 1-1000000000",
        "evaluate solitaire random --deals 1-1000000000 --no-baselines --no-analysis",
        "tournament solitaire random random --deals 1-1000000000 --no-analysis",
        "evaluate pencil random --against random --games 10000000 --opening 1 --no-analysis",
    ],
)
def test_the_longest_jobs_begin_in_little_memory(blackhole, monkeypatch, command):
    def first_chunk(work, chunks, *_, **__):
        assert len(chunks) >= 100_000
        assert chunks[0] != chunks[-1]
        raise KeyboardInterrupt

    for module in ("solvers.solitaire.census", "evaluation.contest"):
        monkeypatch.setattr(import_module(f"blackhole_rl.{module}"), "run_chunks", first_chunk)
    tracemalloc.start()
    try:
        assert blackhole(command).status == 130
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def newer(contents):
    """Raise the version, in plain JSON and in JSON that is quoted inside a safetensors header."""
    contents = contents.replace(b'"version": 1', b'"version": 7')
    return contents.replace(b'version\\": 1', b'version\\": 7')


DAMAGE = {
    "empty": lambda contents: b"",
    "cut": lambda contents: contents[: len(contents) // 3],
    "binary": lambda contents: bytes(range(255, -1, -1)),
    "foreign": lambda contents: b'{"format": "other", "version": 1}',
    "a list": lambda contents: b"[1]",
    "newer": newer,
}


def resuming(sample):
    job = json.loads((FORMATS / sample / "job.json").read_text())
    if job["job"] == "census":
        return f"census --deals {job['deals']} --out {sample}"
    flags = " ".join(f"--{name} {job[name]}" for name in ("games", "seed", "opening", "positions"))
    return f"tournament pencil {' '.join(job['agents'])} {flags} --out {sample}"


STORED_RUN = json.loads((FORMATS / "run-v1/run.json").read_text())
RESUME_RUN = f"train {STORED_RUN['game']} --resume --out run-v1"


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("run-v1/best.safetensors", "evaluate pencil run-v1"),
        ("run-v1/state.safetensors", RESUME_RUN),
        ("run-v1/run.json", RESUME_RUN),
        ("run-v1/run.json", "plot run-v1"),
        ("game-v1/pencil.json", "play pencil --resume game-v1/pencil.json"),
        ("game-v1/pencil.json", "replay game-v1/pencil.json"),
        ("tournament-v1/results.json", "replay tournament-v1 --game 4"),
        ("census-v1/job.json", resuming("census-v1")),
        ("census-v1/chunks/chunk-000000.json", resuming("census-v1")),
        ("tournament-v1/chunks/games-000000.json", resuming("tournament-v1")),
    ],
    ids=lambda text: text.split()[0],
)
def test_a_damaged_file_is_named_and_left_alone(blackhole, file, command, damage):
    sample = Path(file).parts[0]
    shutil.copytree(FORMATS / sample, sample)
    damaged = DAMAGE[damage](Path(file).read_bytes())
    Path(file).write_bytes(damaged)
    result = blackhole(command)
    assert_refused(result, "upgrade" if damage == "newer" else Path(file).name)
    assert Path(file).read_bytes() == damaged


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"steps = ", "TOML"),
        (b"\xff\xfe", "TOML"),
        (b"#" * 70_000, "64 KB"),
        (b"[tool]", "tool"),
        (b"envs=[]", "envs"),
    ],
    ids=range(5),
)
def test_bad_settings_files(blackhole, contents, cause):
    Path("settings.toml").write_bytes(contents)
    assert_refused(blackhole("train pencil --config settings.toml"), cause)


def test_an_empty_host_is_not_taken_for_every_address(blackhole, monkeypatch):
    monkeypatch.setattr("socket.create_server", None)
    assert_refused(blackhole("serve --host ''"), "host must be")


@pytest.mark.parametrize("command", ["play pencil", "play solitaire", "solve solitaire -"])
def test_closed_input(capsys, monkeypatch, command):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert "standard input is closed" in capsys.readouterr().err


def start(command, folder, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    plain = os.environ | {"PYTHONIOENCODING": "ascii", "NO_COLOR": "1"}
    return subprocess.Popen(
        f"exec {sys.executable} -m blackhole_rl {command}",
        shell=True,
        cwd=folder,
        env=plain,
        **options,
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
@pytest.mark.parametrize(
    ("command", "status", "error"),
    [
        ("--version >&- 2>&-", 0, b""),
        ("--version >/dev/full", 2, b"error: No space left on device\n"),
    ],
)
def test_closed_and_full_streams(tmp_path, command, status, error):
    process = start(command, tmp_path)
    assert process.communicate()[1] == error
    assert process.returncode == status


def test_a_closed_pipe_is_no_error_to_report(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("--version", tmp_path, stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b""
    assert process.returncode == 1


def wait_until_asleep(process):
    """Wait until the process blocks, as it does to read a line. Only Linux can tell."""
    stat = Path(f"/proc/{process.pid}/stat")
    while stat.exists():
        _, _, fields = stat.read_text().rpartition(") ")
        if fields[0] in "SZ":  # sleeping, or ended
            return
        os.sched_yield()


def test_ctrl_c_saves_a_game_on_a_plain_terminal(tmp_path):
    process = start("play solitaire --deal 2", tmp_path, stdin=subprocess.PIPE)
    process.stdin.write(b"\xff\nb\n")
    process.stdin.flush()
    shown = b""
    while shown.count(b"Your fan: ") < 3 and process.poll() is None:
        shown += process.stdout.read1()
    wait_until_asleep(process)
    process.send_signal(signal.SIGINT)
    process.wait(timeout=60)
    assert b"Traceback" not in process.communicate()[1]
    assert shown.isascii()
    assert b"\x1b" not in shown
    assert json.loads((tmp_path / "solitaire-1.json").read_text())["moves"] == [1]
