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
