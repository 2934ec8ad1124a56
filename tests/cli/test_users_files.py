"""The commands show where a user's code failed, and leave a user's files alone."""

import json
from pathlib import Path

import pytest

from blackhole_rl.core.importing import find
from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.evaluation import exploit


def test_an_os_error_in_a_users_code_keeps_its_traceback(blackhole, monkeypatch):
    Path("mine.py").write_text("def callback(*arguments, **options):\n    open('absent.txt')\n")
    monkeypatch.setattr("blackhole_rl.evaluation.plot_curves", find("mine.py", "callback"))
    result = blackhole("plot runs")
    assert result.status == 2 and 'mine.py", line 2, in callback' in result.err
    assert result.err.splitlines()[-1].startswith("error: ")


def test_an_os_error_of_ours_is_one_line(blackhole):
    result = blackhole("replay absent.json")
    assert result.status == 2 and result.err.count("\n") == 1


@pytest.mark.parametrize(
    "text",
    [
        'print(line["safe_depth"])',
        '{"safe_depth": 3}',
        json.dumps({**Record(make_game("pencil")).to_json(), "note": "safe_depth"}),
    ],
)
def test_exploit_replaces_only_its_own_kind_of_file(tmp_path, text):
    file = tmp_path / "mine.json"
    file.write_text(text)
    with pytest.raises(ValueError, match="not an earlier exploit"):
        exploit("perfect", 1, time_limit=0, out=file)
    assert file.read_text() == text
