"""Where the recordings are, and the folder in which a probe is called."""

import json
import shutil
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "programs"
RELEASES = sorted(path.parent.name for path in ROOT.glob("*/interface.json"))


def recorded(part):
    """One part of each release's recording, such as "answers", as {name: {release: answer}}."""
    by_name = {}
    for release in RELEASES:
        path = ROOT / release / f"{part}.json"
        if not path.exists():  # the release is older than this part
            continue
        for name, answer in json.loads(path.read_text()).items():
            by_name.setdefault(name, {})[release] = answer
    return by_name


def copy_programs(folder):
    for program in PROGRAMS.glob("*.py"):
        shutil.copy(program, folder)


@contextmanager
def users_folder():
    """Work in a new folder that holds a user's programs."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        copy_programs(folder)
        yield
