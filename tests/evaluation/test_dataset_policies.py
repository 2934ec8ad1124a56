"""A data set's policy is asked as any entrant is, and its stored parts serve no other."""

import gc
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from blackhole_rl.envs import decode, make_game
from blackhole_rl.evaluation import build_dataset
from blackhole_rl.evaluation.dataset.splits import make_split
from blackhole_rl.evaluation.dataset.writing import write_dataset

LATE = {"positions": 450, "stage": "16-19"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(out, policy, **options):
    build_dataset("pencil", out, policy=policy, **LATE, **options)
    return Path(out).read_bytes()


def stop_after_two_chunks(policy, **options):
    def stop(done, total, note):
        if done >= 400:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build("a.npz", policy, progress=stop, **options)


class Table:
    def __init__(self, seed):
        self.scores = np.random.default_rng(seed).random(21)

    def act(self, observation, mask):
        return int((self.scores * mask).argmax())


def test_the_global_generators_are_seeded_and_put_back():
    Path("bot.py").write_text(
        "import random\ndef choose(observation, mask): return random.choice(mask.nonzero()[0])\n"
    )

    def choose(observation, mask):
        return random.choice(mask.nonzero()[0])

    before = random.getstate()
    assert build("a.npz", {"bot": choose}) == build("b.npz", "bot=bot.py:choose")
    assert random.getstate() == before


@pytest.mark.slow
def test_a_policy_in_a_process_gives_the_same_file_with_workers():
    Path("bot.py").write_text(
        "import numpy\n"
        "def choose(observation, mask): return numpy.random.choice(mask.nonzero()[0])\n"
    )
    assert build("a.npz", "bot.py:choose") == build("b.npz", "bot.py:choose", workers=2)


@pytest.mark.parametrize(
    ("game", "options"), [("pencil", {"rows": 5, "stage": 9}), ("solitaire", {"cards": 12})]
)
def test_a_policy_with_a_memory_sees_one_seats_turns_in_order(game, options):
    games = []

    class Diarist:
        def start_game(self):
            games.append([])

        def act(self, observation, mask):
            games[-1].append(decode(observation))
            return int(mask.argmax())

    build_dataset(game, "a.npz", positions=5, policy=Diarist(), **options)
    assert max(map(len, games)) > 3
    for seen in games:
        if game == "pencil":
            moves = seen[-1].moves
            turns = range(2 + len(moves) % 2, len(moves) + 1, 2)
            assert [position.moves for position in seen] == [moves[:ply] for ply in turns]
        else:
            cards = [sum(map(len, board.fans)) for board in seen]
            assert cards == list(range(12, 12 - len(seen), -1))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("sys.exit(0)", "SystemExit"),
        pytest.param("os._exit(0)", "its process exited with status 0", marks=pytest.mark.slow),
        ("return 99", "illegal move 99"),
    ],
)
def test_a_policys_fault_ends_the_job_and_names_it(blackhole, body, cause):
    Path("bot.py").write_text(f"import os, sys\ndef choose(observation, mask): {body}\n")
    result = blackhole("dataset pencil --policy bot.py:choose --out a.npz")
    assert result.status == 2 and f"bot.py:choose failed: {cause}" in result.err
    assert [path.name for path in Path().iterdir()] == ["bot.py"]


@pytest.mark.parametrize("first_is_lost", [False, True])
def test_parts_are_reused_only_for_the_policy_that_made_them(first_is_lost, caplog):
    stop_after_two_chunks(Table(0))
    if first_is_lost:
        Path("a.npz.parts/chunks/chunk-000000.json").unlink()
    with pytest.raises(ValueError, match=r"Table did not repeat.*--trust Table"):
        build("a.npz", Table(1))
    assert "Resuming" not in caplog.text
    assert build("a.npz", Table(0)) == build("fresh.npz", Table(0))
    assert caplog.text.count("Resuming") == 1


def test_a_file_that_an_option_names_must_not_change():
    Path("bot.py").write_text("def make(notes): return lambda observation, mask: mask.argmax()\n")
    Path("notes.txt").write_text("old")
    stop_after_two_chunks("bot.py:make:notes=notes.txt")
    Path("notes.txt").write_text("new")
    with pytest.raises(ValueError, match=r"notes\.txt has changed"):
        build("a.npz", "bot.py:make:notes=notes.txt")


def test_a_policy_that_cannot_repeat_itself_resumes_on_trust():
    rng = np.random.default_rng(0)

    def remote(observation, mask):
        return int((rng.random(21) * mask).argmax())

    stop_after_two_chunks(remote)
    with pytest.raises(ValueError, match="cannot repeat itself"):
        build("a.npz", remote)
    with pytest.raises(ValueError, match="trust must be one of 'remote'"):
        build("a.npz", remote, trust="other")
    assert build("a.npz", remote, trust=["remote"])


@pytest.fixture
def usual_garbage_collection():
    """The suite collects seldom, and NumPy leaves cycles behind as it reads each array."""
    thresholds = gc.get_threshold()
    gc.set_threshold(700)
    yield
    gc.set_threshold(*thresholds)


def test_the_file_is_written_without_being_held_in_memory(usual_garbage_collection):
    game = make_game("pencil")
    states = game.initial(200)
    values = np.arange(200 * 21) % 3 - 1
    chunks = [{"states": states.tolist(), "values": values.tolist()}] * 200
    split = make_split(game, "train")
    write_dataset(Path("a.npz"), game, split, chunks[:1], {})  # which loads the kernels

    tracemalloc.start()
    write_dataset(Path("a.npz"), game, split, chunks, {})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    with np.load("a.npz") as stored:
        assert peak < stored["observations"].nbytes / 8
        np.testing.assert_array_equal(stored["action_values"].ravel(), np.tile(values, 200))
