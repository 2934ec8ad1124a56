"""Importing an object that a user names as `file.py:name` or `module:name`."""

import hashlib
import importlib
import importlib.util
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from .checks import InputError, brief

_folders: set[Path] = set()  # of the files that have been imported


def find(place: str, name: str) -> Any:
    """The object called `name` in a module or a Python file."""
    return find_in(import_place(place), place, name)


def find_in(module: ModuleType, place: str, name: str) -> Any:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{brief(place)} has nothing called {brief(name)}") from None


def import_place(place: str) -> ModuleType:
    importlib.invalidate_caches()
    try:
        if place.endswith(".py"):
            return _import_file(Path(place).resolve())
        sys.path += {str(Path.cwd())} - set(sys.path)
        return importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot import {brief(place)}: {type(error).__name__}: {error}"
        ) from error


def digest(path: str | Path) -> str:
    """A short hash of a file, or nothing if it is not there."""
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16] if Path(path).is_file() else ""


def _import_file(path: Path) -> ModuleType:
    """Under a name of its own, so that a file called random.py or agents.py shadows nothing."""
    name = "blackhole_user_" + hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:16]
    if name not in sys.modules:
        _prefer(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _prefer(folder: Path) -> None:
    """Let a file import its neighbours: after installed packages, but before the neighbours of earlier files."""
    others = _folders - {folder}
    _folders.add(folder)
    if str(folder) not in sys.path or others:
        earlier = [place for place, entry in enumerate(sys.path) if Path(entry) in others]
        sys.path.insert(min(earlier, default=len(sys.path)), str(folder))
    for name, module in list(sys.modules.items()) if others else ():
        top, source = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        twins = [
            other / own for own in (top, f"{top}.py") if (folder / own).exists() for other in others
        ]
        if source and any(map(Path(source).is_relative_to, twins)):
            del sys.modules[name]  # whoever imported it keeps it
