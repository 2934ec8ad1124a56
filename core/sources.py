"""A hash of a module's source and of all that it imports from this package.

It tells when a cached kernel is stale. An edit recompiles the kernels that could see it, and
leaves the others alone.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

HASH_LENGTH = 8

# The package imports itself only in this form, and a kernel sees only its module's top level. A
# pattern is used because parsing these files would slow every start.
_RELATIVE_IMPORT = re.compile(
    r"^from (?P<dots>\.+)(?P<module>[\w.]*) import (?P<names>\([^)]*\)|.*)", re.MULTILINE
)


@cache
def hash_with_imports(source: Path) -> str:
    """Hash a file together with the files that it imports, however indirectly."""
    reached = set()
    waiting = [source]
    while waiting:
        file = waiting.pop()
        if file not in reached:
            reached.add(file)
            waiting.extend(_imported_files(file))

    digest = hashlib.sha256()
    for file in sorted(reached):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:HASH_LENGTH]


@cache
def _imported_files(source: Path) -> list[Path]:
    """The files that the relative imports at the top level of `source` name."""
    candidates = []
    for statement in _RELATIVE_IMPORT.finditer(source.read_text("utf-8")):
        package = source.parents[len(statement["dots"]) - 1]
        module = package.joinpath(*statement["module"].split("."))
        candidates.append(module)
        # In `from . import rules`, the name is itself a module.
        for name in re.findall(r"\w+", statement["names"]):
            candidates.append(module / name)

    files = [module.with_suffix(".py") for module in candidates]
    files += [module / "__init__.py" for module in candidates]
    return [file for file in files if file.is_file()]
