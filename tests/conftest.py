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

# A shell starts background jobs deaf to Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def blackhole(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder. Gives its exit status and output, and `json` if the output is that."""
    monkeypatch.chdir(tmp_path)

    def run(command, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command))
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in command and stop.value.code == 0 else None
        return SimpleNamespace(status=stop.value.code, out=out, err=err, json=parsed)

    return run
