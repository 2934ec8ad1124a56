import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from blackhole_rl.core import checks, files, rng
from blackhole_rl.core.checks import shell_words


@pytest.mark.parametrize(
    "value", [-1, 6, True, 1.0, "1", None, np.array([1]), pytest.param(10**5000, id="huge")]
)
def test_whole_number_names_what_it_refuses(value):
    with pytest.raises(ValueError, match="count must be a whole number from 0 to 5"):
        checks.whole_number("count", value, 0, 5)


@pytest.mark.parametrize("value", [float("nan"), -0.1, 1.1, True, "1"])
def test_number_names_what_it_refuses(value):
    with pytest.raises(ValueError, match="share must be a number from 0 to 1"):
        checks.number("share", value, 0, 1)


def test_numpy_values_come_back_plain():
    clean = [
        checks.whole_number("", np.array(3), 0),
        checks.one_of("", np.int8(6), [6]),
        checks.flag("", np.True_),
    ]
    assert json.dumps(clean) == "[3, 6, true]"


def test_messages_are_short_and_cannot_steer_a_terminal():
    assert checks.printable("é\x1b[2J\n") == "é\\x1b[2J\\n"
    assert len(checks.brief("\x1b" * 9999)) <= 60


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "new" / "file"
    files.write_file(path, "old")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_folder_has_one_holder_at_a_time(tmp_path):
    for _ in range(2):
        with (
            files.locked(tmp_path),
            pytest.raises(ValueError, match="in use"),
            files.locked(tmp_path),
        ):
            pass


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "damaged"),
        ("[]", "not a blackhole-rl run"),
        (json.dumps(files.stamp("game", 1)), "not a blackhole-rl run"),
        (json.dumps(files.stamp("run", "1")), "its version"),
        (json.dumps(files.stamp("run", 2)), "upgrade"),
    ],
)
def test_a_foreign_document_is_refused_by_name(text, cause):
    with pytest.raises(ValueError, match=f"saved.json.*{cause}"):
        files.parse_document(text, "run", 1, "saved.json")


def test_the_rng_is_splitmix64():
    state = rng.new_rngs(0)
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [rng.below(state, 0, 2**31) for _ in published] == [bits >> 33 for bits in published]


def test_shuffles_and_picks_are_uniform_across_neighbouring_seeds():
    many = rng.new_rngs(0, 6000)
    orders = Counter()
    picks = Counter()
    for index in range(len(many)):
        items = np.arange(3)
        rng.shuffle(many, index, items, 3)
        orders[tuple(items)] += 1
        picks[rng.pick_bit(many, index, 0b11010)] += 1
    assert list(orders.values()) == pytest.approx([1000] * 6, abs=120)
    assert picks == pytest.approx({1: 2000, 3: 2000, 4: 2000}, abs=150)


@pytest.mark.parametrize(
    ("platform", "typed"),
    [("linux", r"--out 'runs\a' 'my run'"), ("win32", r'--out runs\a "my run"')],
)
def test_a_suggested_command_is_quoted_for_the_users_shell(monkeypatch, platform, typed):
    monkeypatch.setattr("blackhole_rl.core.checks.sys", SimpleNamespace(platform=platform))
    assert shell_words("--out", "runs\\a", "my run") == typed
