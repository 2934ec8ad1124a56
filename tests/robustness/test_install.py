"""The package as a new user gets it.

Its libraries are borrowed from this environment, so nothing is downloaded.
"""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("pip")
ROOT = Path(__file__).parents[2]
SHIPPED = (
    "agents",
    "cli",
    "core",
    "entrants",
    "envs",
    "evaluation",
    "networks",
    "play",
    "solvers",
    "text",
    "training",
    "__init__.py",
    "__main__.py",
    "py.typed",
)
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
pytestmark = pytest.mark.skipif(
    os.name != "posix" or not (ROOT / ".git").exists(), reason="needs POSIX and a clone"
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr
    return done


def install(source, folder):
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = [*OFFLINE, "--no-compile", "--ignore-installed"]
    run(folder / "bin/python", "-m", "pip", "install", *options, source, cwd=folder)
    return packages / "blackhole_rl"


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree, committed, under a name with a space, and with the litter of use."""
    folder = tmp_path_factory.mktemp("source") / "my clone"
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    names = [name for name in listing.stdout.split("\0") if name and (ROOT / name).exists()]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    git = ["git"]
    for setting in ("user.name=test", "user.email=test@example.org", "commit.gpgsign=false"):
        git += ["-c", setting]
    for step in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Copy"]):
        run(*git, *step, cwd=folder, env={"PATH": os.environ["PATH"]})
    for name in (
        "envs/__pycache__/kernel.nbi",
        "envs/pencil/__pycache__/kernel.nbc",
        "runs/one/run.json",
    ):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).touch()
    shipped = {name for name in names if name.split("/")[0] in SHIPPED}
    return SimpleNamespace(path=folder, shipped=shipped)


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """Built from the sdist, so that both are tried."""
    folder = tmp_path_factory.mktemp("dist")
    build = "import sys, setuptools.build_meta as backend; backend.build_sdist(sys.argv[1])"
    run(sys.executable, "-c", build, folder, cwd=clone.path)
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, *folder.glob("*.tar.gz"), cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def user(wheel, tmp_path_factory):
    """An install that cannot be written to, and a project with folders named as ours are."""
    folder = tmp_path_factory.mktemp("user")
    package = install(wheel, folder / "venv")
    for name in ("envs", "agents", "core"):
        (folder / "project" / name).mkdir(parents=True)
        (folder / "project" / name / "__init__.py").write_text(
            "raise SystemExit('the wrong package was imported')"
        )
    (folder / "project/agents/mine.py").write_text(
        "def first(observation, mask):\n    return mask.argmax()\n"
    )
    shutil.copy(Path(__file__).with_name("newcomer.py"), folder / "project")
    humbly = []  # a prefix that makes a command obey file permissions
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root can write anywhere")
        humbly = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    (folder / "home").mkdir()
    run("chmod", "-R", "a-w", package)
    environment = {
        "PATH": f"{folder / 'venv/bin'}:{os.environ['PATH']}",
        "HOME": str(folder / "home"),
    }
    yield SimpleNamespace(
        humbly=humbly, package=package, place={"cwd": folder / "project", "env": environment}
    )
    run("chmod", "-R", "u+w", package)


def test_the_wheel_holds_the_package_and_nothing_else(clone, wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert names == {f"blackhole_rl/{name}" for name in clone.shipped}
    assert {Path(name).suffix for name in names} > {".py", ".safetensors", ".json", ".html", ".js"}


@pytest.mark.slow
def test_a_git_url_installs_the_same_files(clone, tmp_path):
    assert files_in(install(f"git+{clone.path.as_uri()}", tmp_path)) == clone.shipped
    assert run(tmp_path / "bin/blackhole", "--version").stdout.startswith("blackhole-rl ")


@pytest.mark.slow
def test_training_evaluating_solving_serving_and_workers(clone, user):
    assert run(*user.humbly, "python", "newcomer.py", **user.place).stdout == "all done\n"
    assert files_in(user.package) == clone.shipped
    assert any(Path(user.place["env"]["HOME"]).rglob("*.nbc"))


@pytest.mark.slow
def test_solving_with_nowhere_to_write(user, tmp_path):
    tmp_path.chmod(0o555)
    environment = user.place["env"] | {"HOME": str(tmp_path)}
    command = ["blackhole", "solve", "solitaire", "--deal", "2", "--json"]
    done = run(*user.humbly, *command, cwd=tmp_path, env=environment)
    assert json.loads(done.stdout)["verdict"] == "winnable"
    assert "later runs skip" not in done.stderr
    assert not list(tmp_path.iterdir())
