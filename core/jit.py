"""The decorators that make Numba kernels.

Kernels never allocate: callers hand them their arrays. That lets Numba drop reference counting, which otherwise costs
more than the work in a small function. The price: a kernel cannot return a slice or assign one array to another.
Kernels check nothing, so their callers must.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the result on disk where there is somewhere to write."""
    # Numba's cache watches only the kernel's own file, but is filed by name: so the name carries the other files.
    function.__qualname__ += f"_{_fingerprint(function.__module__)}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


def inline(function: Function) -> Function:
    """A small helper for kernels, compiled into each caller."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of this module's source and of each module of ours that it reaches."""
    reached, waiting = set(), [module_name]
    while waiting:
        name = waiting.pop()
        if isinstance(name, str) and name.startswith("blackhole_rl.") and name not in reached:
            reached.add(name)
            for value in vars(sys.modules[name]).values():
                waiting.append(value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", ""))
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in sorted(reached))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]
