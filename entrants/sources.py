"""The files that an agent's code is in, so that one saved in the middle of a job is noticed."""

import ast
import sysconfig
from pathlib import Path
from types import ModuleType

from ..core.importing import digest

_INSTALLED = tuple(sysconfig.get_path(part) for part in ("stdlib", "purelib", "platlib"))


def hash_sources(module: ModuleType) -> dict[str, str]:
    """A hash of the module's file, and then of each file beside it that it imports, by path.

    Import statements are followed wherever they stand, even in a function that has not yet run.
    """
    own_file = Path(module.__file__ or "").resolve()
    if str(own_file).startswith(_INSTALLED):
        return {str(own_file): digest(own_file)}

    depth = module.__name__.count(".")
    if own_file.stem == "__init__":
        depth += 1
    import_root = own_file.parents[depth]
    own_package = module.__name__.partition(".")[0]

    files = [own_file]
    for file in files:  # which grows as it is read
        names = _imported_packages(file) | {own_package}
        for name in sorted(names - {"blackhole_rl"}):
            neighbours = [
                *import_root.glob(f"{name}.py"),
                *sorted(import_root.glob(f"{name}/**/*.py")),
            ]
            files += [neighbour for neighbour in neighbours if neighbour not in files]
    return {str(file): digest(file) for file in files}


def _imported_packages(file: Path) -> set[str]:
    """The first part of each module's name that the file imports."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # an unused file of a package may be broken
        return set()

    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}
