"""Importing an object that a user names as `file.py:name` or `module:name`.

The part before the colon is called its place.
"""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .checks import InputError, UserCodeError, brief

_HASH_LENGTH = 16

_user_folders: set[Path] = set()  # the folders of the files that have been imported


def find(place: str, name: str) -> Any:
    """Import a module or a Python file, and return its object called `name`."""
    module = import_place(place)
    return find_in(module, place, name)


def find_in(module: ModuleType, place: str, name: str) -> Any:
    """Return the object called `name`, which may be dotted, in the module that `place` gave."""
    found: object = module
    for attribute in name.split("."):
        try:
            found = getattr(found, attribute)
        except AttributeError:
            raise InputError(f"{brief(place)} has nothing called {brief(name)}") from None
    return found


def import_place(place: str, *, plain_name: bool = False) -> ModuleType:
    """Import a user's code.

    Args:
        place: a path that ends in ".py", or a module's name. A module may be in the working folder.
        plain_name: whether bot.py becomes the module `bot`, if that name leads to it. Spawned
            processes can then import it too. This suits a process that serves one agent.

    Raises:
        InputError: if there is no such file or module.
        UserCodeError: if the code raises or exits as it is imported.
    """
    importlib.invalidate_caches()  # the file may be newer than Python's listing of its folder
    if place.endswith(".py"):
        return _import_file(place, plain_name)
    return _import_module(place)


def digest(path: str | Path) -> str:
    """A short hash of a file's contents, or "" if it is not there."""
    file = Path(path)
    if not file.is_file():
        return ""
    return _short_hash(file.read_bytes())


def _import_module(place: str) -> ModuleType:
    if not place or place.startswith("."):
        raise InputError(f"cannot import {brief(place)}: that is not the full name of a module")

    working_folder = str(Path.cwd())
    if working_folder not in sys.path:
        sys.path.append(working_folder)

    try:
        return importlib.import_module(place)
    except (Exception, SystemExit) as error:
        if _is_missing(place, error):
            raise InputError(_cannot_import(place, error)) from error
        raise UserCodeError(_cannot_import(place, error)) from error


def _is_missing(module_name: str, error: BaseException) -> bool:
    """Whether the module or its package was not found, as against something that it imports."""
    if not isinstance(error, ModuleNotFoundError):
        return False
    return module_name == error.name or module_name.startswith(f"{error.name}.")


def _import_file(place: str, plain_name: bool) -> ModuleType:
    try:
        path = Path(place).resolve()
        source = path.read_bytes()
    except (OSError, RuntimeError, ValueError) as error:  # also a loop of links, or a null byte
        raise InputError(_cannot_import(place, error)) from error

    # The module gets a name of its own, so that a file called random.py or agents.py shadows
    # nothing. The name changes with the source, so an edited file is imported afresh.
    name = "blackhole_user_" + _short_hash(bytes(path) + source)
    if plain_name and _is_found_by_name(path):
        name = path.stem
    if name in sys.modules:
        return sys.modules[name]

    _open_folder_to_imports(path.parent)
    try:
        return _run_as_module(path, name)
    except (Exception, SystemExit) as error:
        raise UserCodeError(_cannot_import(place, error)) from error


def _is_found_by_name(path: Path) -> bool:
    """Whether importing the file's stem would give this very file."""
    if "." in path.stem:  # which would be read as a package's name
        return False
    try:
        spec = importlib.util.find_spec(path.stem)
    except ValueError:  # a module that has no spec, such as __main__
        return False
    return spec is not None and spec.origin is not None and Path(spec.origin).resolve() == path


def _run_as_module(path: Path, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:  # a link called x.py may lead to any file
        raise ImportError(f"{path} is not a Python file")

    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return sys.modules[name]  # a module may put something else in its own place


def _open_folder_to_imports(folder: Path) -> None:
    """Let a file import its neighbours.

    They come after installed packages, but before the neighbours of the users' earlier files. So
    two agents in two folders may each have a helper.py.
    """
    other_folders = _user_folders - {folder}
    _user_folders.add(folder)
    if not other_folders:
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        return

    others_at = [index for index, entry in enumerate(sys.path) if Path(entry) in other_folders]
    sys.path.insert(min(others_at, default=len(sys.path)), str(folder))

    for name, module in list(sys.modules.items()):
        if _hides_a_neighbour(name, module, folder, other_folders):
            del sys.modules[name]  # whoever imported it keeps it


def _hides_a_neighbour(name: str, module: object, folder: Path, other_folders: set[Path]) -> bool:
    """Whether a module came from one of `other_folders`, and `folder` has one of the same name."""
    # Read from the module's dict, since an attribute could make a lazy module load.
    source = getattr(module, "__dict__", {}).get("__file__")
    if not source:
        return False

    top_name = name.partition(".")[0]
    for entry in (top_name, f"{top_name}.py"):
        if not (folder / entry).exists():
            continue
        if any(Path(source).is_relative_to(other / entry) for other in other_folders):
            return True
    return False


def _cannot_import(place: str, error: BaseException) -> str:
    return f"cannot import {brief(place)}: {type(error).__name__}: {error}"


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_HASH_LENGTH]
