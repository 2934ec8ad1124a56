"""How `make` installs on machines unlike this one. Python and pip are stand-ins."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(
    os.name != "posix" or not shutil.which("make"), reason="needs POSIX and make"
)

PYTHON = """#!/bin/sh
case "$*" in
    -c*) {is_new_enough} ;;
    "-m venv --clear .venv")
        rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python; cp "$0" .venv/bin/pip ;;
    *constraints.txt*) {has_tested_versions} && echo tested > installed ;;
    *) {has_other_versions} && echo other > installed ;;
esac
"""


@pytest.fixture(autouse=True)
def _in_a_clone(tmp_path, monkeypatch):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def python(name, **differences):
    traits = {"is_new_enough": True, "has_tested_versions": True, "has_other_versions": True}
    commands = {trait: str(holds).lower() for trait, holds in (traits | differences).items()}
    Path(name).write_text(PYTHON.format(**commands))
    Path(name).chmod(0o755)
    return f"./{name}"


def make(python, *settings):
    command = ["make", "setup", f"PYTHON={python}", *settings]
    return subprocess.run(command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]})


def installed():
    return Path("installed").read_text().strip()


def test_other_versions_are_taken_where_the_tested_ones_have_no_build():
    older_mac = python("mac", has_tested_versions=False)
    assert make(older_mac, "ONLY_TESTED_VERSIONS=1").returncode != 0
    assert make(older_mac).returncode == 0
    assert installed() == "other"


def test_too_old_a_python_is_refused_and_its_venv_is_not_kept():
    old = python("old", is_new_enough=False, has_tested_versions=False)
    assert "Python 3.11 or later" in make(old).stderr
    assert not Path(".venv").exists()

    subprocess.run([old, "-m", "venv", "--clear", ".venv"], check=True)
    assert make(python("good")).returncode == 0
    assert installed() == "tested"


def test_after_a_python_that_the_libraries_lack_another_can_be_tried():
    too_new = python("new", has_tested_versions=False, has_other_versions=False)
    assert "Nothing was installed" in make(too_new).stderr
    assert make(python("good")).returncode == 0
    assert installed() == "tested"


def test_a_failed_install_leaves_a_venv_that_the_user_made():
    offline = python("offline", has_tested_versions=False, has_other_versions=False)
    subprocess.run([offline, "-m", "venv", "--clear", ".venv"], check=True)
    assert make(offline).returncode != 0
    assert Path(".venv/bin/python").exists()
