"""Importing an object that a user names as `file.py:name` or `module:name`.

The part before the colon is called its place. A function or a class may be given options, as in
`file.py:name:option=value,option=value`.
"""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from .checks import InputError, UserCodeError, brief, parse_value

_HASH_LENGTH = 16
_PACKAGE = Path(__file__).resolve().parents[1]
_STANDARD_LIBRARY = Path(inspect.__file__).resolve().parent
_FOLDERS_OF_LIBRARIES = {"site-packages", "dist-packages"}
_TAKEN_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)

_user_folders: set[Path] = set()  # the folders of the files that have been imported
_user_modules: set[Path] = set()  # the files of the modules that have been, which may be installed


def find(place: str, name: str) -> Any:
    """Import a module or a Python file, and return its object called `name`."""
    module = import_place(place)
    return find_in(module, place, name)


def find_in(module: ModuleType, place: str, name: str) -> Any:
    """Find an object in a user's module.

    Args:
        module: what `import_place` gave.
        place: what the user called it.
        name: the object's, which may be dotted, and may end in ":option=value,option=value".

    Returns:
        The object or, if there are options, a function that calls it with them.
    """
    dotted_name, _, options = name.partition(":")
    found: Any = module
    for attribute in dotted_name.split("."):
        try:
            found = getattr(found, attribute)
        except AttributeError:
            raise InputError(f"{brief(place)} has nothing called {brief(dotted_name)}") from None

    if not options:
        return found
    return _with_options(found, dotted_name, options)


def split_options(text: str) -> list[tuple[str, str]]:
    """The names and values in "option=value,option=value". A missing value is ""."""
    options = []
    for option in filter(None, text.split(",")):
        key, _, value = option.partition("=")
        options.append((key.strip(), value))
    return options


def parameters_of(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    """The parameters of a user's function or class. Their annotations must not be relied on.

    From Python 3.14, `inspect.signature` evaluates annotations unless it is told not to, and so
    fails on a name that is imported only under `TYPE_CHECKING`.

    Raises:
        ValueError: if it has no signature, as many compiled functions do not.
    """
    options = {}
    with suppress(ModuleNotFoundError):  # before 3.14
        options["annotation_format"] = importlib.import_module("annotationlib").Format.FORWARDREF
    return inspect.signature(function, **options).parameters


def _with_options(function: Any, name: str, text: str) -> Callable[..., object]:
    """The function or class with some arguments fixed, and gone from its signature."""
    if not (inspect.isclass(function) or inspect.isroutine(function) or type(function) is partial):
        raise InputError(f"{name} takes no options, since it is not a function or a class")
    try:
        parameters = parameters_of(function)
    except ValueError as error:
        raise InputError(f"{name} takes no options: {error}") from None

    known = [key for key, parameter in parameters.items() if parameter.kind in _TAKEN_BY_NAME]
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    arguments = {}
    for key, value in split_options(text):
        if key not in known and not takes_any:
            choices = ", ".join(known) or "none"
            raise InputError(f"{name} has no option {brief(key)}; it has {choices}")
        if not value:
            raise InputError(f"{name}'s option {brief(key)} needs a value, as in {key}=VALUE")
        if key in arguments:
            raise InputError(f"{name}'s option {brief(key)} is given twice")
        arguments[key] = parse_value(value)

    remaining = [parameter for key, parameter in parameters.items() if key not in arguments]
    configured: Any = partial(function, **arguments)
    configured.__name__ = name
    configured.__signature__ = inspect.Signature(remaining)
    configured.__self__ = getattr(function, "__self__", None)  # a method's object may have `reseed`
    return configured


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

    module = _import_module(place)
    if file := getattr(module, "__file__", None):
        _user_modules.add(Path(file).resolve())
    return module


def is_users_file(file: str) -> bool:
    """Whether a file in a traceback is a user's own, and not ours, Python's or a library's."""
    path = Path(file).resolve()
    if not path.is_file() or _is_ours(path):  # generated code has no file
        return False
    is_installed = not _FOLDERS_OF_LIBRARIES.isdisjoint(path.parts)
    is_librarys = is_installed or path.is_relative_to(_STANDARD_LIBRARY)
    return path in _user_modules or not is_librarys


def digest(path: str | Path) -> str:
    """A short hash of a file's contents, or "" if it is not there."""
    file = Path(path)
    if not file.is_file():
        return ""
    return _short_hash(file.read_bytes())


def _is_ours(path: Path) -> bool:
    """A clone's root is the package, so being under it is not enough: people work there too."""
    if not path.is_relative_to(_PACKAGE):
        return False
    top_name = path.relative_to(_PACKAGE).parts[0]
    return top_name in ("__init__.py", "__main__.py") or f"blackhole_rl.{top_name}" in sys.modules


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
