"""Trouble with the cache of compiled kernels costs time, and nothing else."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("resource", reason="needs POSIX limits")

SCRIPT = """
import resource, sys
from blackhole_rl.core.jit import kernel

@kernel
def double(number):
    return 2 * number

if "full" in sys.argv:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
print(double(2), double(0.25), "cached:", len(double.stats.cache_hits))
"""


def test_a_full_disk_and_damaged_or_muddled_files_only_mean_compiling_again(tmp_path):
    def run(*arguments):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, tmp_path / "script.py", *arguments]
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    (tmp_path / "script.py").write_text(SCRIPT)
    assert run("full") == run() == "4 0.5 cached: 0"
    for_whole_numbers, for_fractions = sorted(tmp_path.rglob("*.nbc"))
    for_fractions.write_bytes(for_whole_numbers.read_bytes())
    assert run() == "4 0.5 cached: 1"
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:50])
    assert [run(), run()] == ["4 0.5 cached: 0", "4 0.5 cached: 2"]
