"""Trouble with the cache of compiled kernels costs time, and nothing else."""

import importlib
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource", reason="needs POSIX limits")

MODULE = """
from blackhole_rl.core.jit import kernel

@kernel
def double(number):
    return 2 * number
"""


def test_a_full_disk_and_damaged_or_muddled_files_only_mean_compiling_again(tmp_path, monkeypatch):
    def cache_hits(disk_full=False):
        """A fresh import makes a fresh kernel, which knows only what is on the disk."""
        double = importlib.import_module("doubling").double
        del sys.modules["doubling"]
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]) if disk_full else limits)
        try:
            assert double(2) == 4
            assert double(0.25) == 0.5
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        return len(double.stats.cache_hits)

    (tmp_path / "doubling.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert cache_hits(disk_full=True) == 0
    assert cache_hits() == 0
    for_whole_numbers, for_fractions = sorted(tmp_path.rglob("*.nbc"))
    for_fractions.write_bytes(for_whole_numbers.read_bytes())
    assert cache_hits() == 1
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:50])
    assert cache_hits() == 0
    assert cache_hits() == 2


def test_kernels_of_one_name_in_two_modules_are_both_kept(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    for name in ("one_namesake", "other_namesake"):
        (tmp_path / f"{name}.py").write_text(f"# {name}{MODULE}")
    for name in ("one_namesake", "other_namesake"):
        assert importlib.import_module(name).double(2) == 4
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


PACKAGE = {
    "__init__.py": "",
    "sizes.py": "FANS = 17",
    "rules/__init__.py": "from ..sizes import (\n    FANS,\n)",
    "report.py": "TITLE = 'Results'",
    "counting.py": """
from blackhole_rl.core.jit import kernel

from . import rules

@kernel
def cards(depth):
    return depth * rules.FANS
""",
}
USE_THE_KERNEL = "from game.counting import cards; print(cards(3), len(cards.stats.cache_hits))"


def test_only_an_edit_that_a_kernel_can_see_compiles_it_again(tmp_path, monkeypatch):
    def cards_and_cache_hits():
        command = [sys.executable, "-B", "-c", USE_THE_KERNEL]
        printed = subprocess.check_output(command, cwd=tmp_path, text=True)
        return [int(word) for word in printed.split()]

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "game/rules").mkdir(parents=True)
    for name, source in PACKAGE.items():
        (tmp_path / "game" / name).write_text(source)
    assert cards_and_cache_hits() == [51, 0]

    (tmp_path / "game/report.py").write_text("TITLE = 'Standings'")
    assert cards_and_cache_hits() == [51, 1]

    (tmp_path / "game/sizes.py").write_text("FANS = 16")
    assert cards_and_cache_hits() == [48, 0]
    assert len(list(tmp_path.rglob("*.nbi"))) == 1, "the stale files are still there"


SOLVE_AN_ENDGAME = """
from blackhole_rl.agents import win_probabilities
from blackhole_rl.envs import make_game

game = make_game("solitaire", hidden=True, cards=6, uniform=True)
win_probabilities(game, game.initial(1, seed=0))
"""


@pytest.mark.slow
def test_the_recursive_kernel_caches_no_code_that_only_its_own_process_can_link(
    tmp_path, monkeypatch
):
    # Workers that compile at once can leave just such a file, and LLVM aborts whoever loads it.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    subprocess.run([sys.executable, "-c", SOLVE_AN_ENDGAME], check=True)
    cached = list(tmp_path.rglob("*count_wins*.nbc"))
    assert cached
    assert not [path for path in cached if b".numba.unresolved" in path.read_bytes()]
