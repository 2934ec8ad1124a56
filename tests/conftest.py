import gc
import io
import json
import shlex
import signal
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from blackhole_rl.cli import main

# The same examples on every run, and no deadline, since a kernel's first call compiles it.
settings.register_profile(
    "blackhole",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("blackhole")

# A shell starts background jobs deaf to Ctrl-C, and the commands that the tests interrupt would
# inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Imports, compilation and the models' searches make millions of objects that last. At its usual
# pace, the garbage collector would go through them again and again.
gc.set_threshold(50_000)


# The order in which `make test` hands files to its processes. The rest follow, and being short,
# let the processes finish together.
FIRST_FILES = [
    # This compiles nearly every kernel.
    "test_release.py",
    # These need few kernels or none, so the other processes do not compile the same ones meanwhile.
    "test_seed_statistics.py",
    "test_board_files.py",
    "test_install.py",
    "test_kernel_cache.py",
    "test_ratings_and_coverage.py",
    "test_workers.py",
    "test_rendering.py",
    "test_curves.py",
    "test_env_contracts.py",
    # These are the longest.
    "test_browser_store.py",
    "test_explanations.py",
    "test_browser.py",
    "test_browser_explaining.py",
    "test_browser_keeping.py",
    "test_browser_screen.py",
    "test_docs.py",
    "test_hardships.py",
    "test_td.py",
    "test_own_agents.py",
    "test_entrants.py",
    "test_bad_input.py",
    "test_examples.py",
    "test_ppo.py",
    "test_runs.py",
    "test_own_networks_and_algorithms.py",
    "test_pencil_learning.py",
]


@pytest.hookimpl(trylast=True)  # after pytest has grouped the tests that share a fixture
def pytest_collection_modifyitems(items):
    def turn(item):
        if item.path.name in FIRST_FILES:
            return FIRST_FILES.index(item.path.name)
        return len(FIRST_FILES)

    items.sort(key=turn)


def pytest_collection_finish():
    gc.freeze()  # what has been imported stays, so the collector need not look at it again


@pytest.fixture
def blackhole(capsys, tmp_path, monkeypatch):
    """A function that runs the command in an empty folder.

    It returns `status`, `out` and `err`, and `json` if the command printed that.
    """
    monkeypatch.chdir(tmp_path)

    def run(command, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command))
        out, err = capsys.readouterr()
        status = stop.value.code
        parsed = None
        if status == 0 and "--json" in command:
            parsed = json.loads(out)
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return run
