"""The decorators that make Numba kernels, and the cache that keeps them compiled.

Kernels never allocate: callers hand them their arrays. That lets Numba drop reference counting,
which otherwise costs more than the work in a small function. The price is that a kernel cannot
return a slice or assign one array to another. Kernels check nothing, so their callers must.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching, event, sigutils
from numba.core.compiler import CompileResult

from .sources import HASH_LENGTH, hash_with_imports

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {
    "forceinline": True,  # a call from one kernel to another costs nothing
    "error_model": "numpy",  # a division has no test for zero, and never raises
    "_nrt": False,  # no allocation, and so no reference counting
}
_SECONDS_BEFORE_NOTICE = 0.7


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the result on disk if that can be written."""
    # Numba's cache watches only the kernel's own file, yet a kernel compiles in the constants and
    # helpers that it imports. The cache is filed by name, so the name carries a hash of those.
    source = Path(function.__code__.co_filename)
    function.__qualname__ += f"_{hash_with_imports(source)}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        compiled._cache = _ForgivingCache(function)  # as cache=True would, with Numba's own class
    except RuntimeError:  # neither the package nor the home folder is writable
        _notice.advice = "set NUMBA_CACHE_DIR to a writable folder, and later runs will skip this"
    return compiled


def inline(function: Function) -> Function:
    """Compile a helper that only kernels call, and that therefore needs no cache of its own."""
    return numba.njit(**_OPTIONS)(function)


def skip_notice() -> None:
    """Say nothing of compiling in this process, since another that the user sees will say it."""
    _notice.given = True


class _ForgivingCache(caching.FunctionCache):
    """Numba's cache, where a full disk or a damaged file costs a compilation and never the run."""

    def load_overload(self, signature: object, context: object) -> CompileResult | None:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # a damaged pickle fails in many ways
            with suppress(OSError):
                self.flush()
            return None
        if found is None:
            return None
        # Numba writes its index before the code, so a kill or a race can leave the index pointing
        # at the code of another signature.
        argument_types, _ = sigutils.normalize_signature(signature)
        if found.signature.args != argument_types:
            return None
        return found

    def save_overload(self, signature: object, compiled: CompileResult) -> None:
        with suppress(Exception):  # saving reads the index too
            super().save_overload(signature, compiled)
            self._delete_stale_files()

    def _delete_stale_files(self) -> None:
        """Delete what was compiled of this kernel from earlier sources."""
        name, _, source_hash = self._py_func.__qualname__.rpartition("_")
        any_hash = "[0-9a-f]" * HASH_LENGTH
        module = Path(self._py_func.__code__.co_filename).stem  # another may use the same name
        for path in Path(self.cache_path).glob(f"{module}.{name}_{any_hash}-*.nb?"):
            if source_hash not in path.name:
                path.unlink()


class _CompilationNotice(event.Listener):
    """Explains the wait, once, when compiling our kernels has gone on long enough to notice."""

    def __init__(self) -> None:
        self.advice = "later runs skip this"
        self._first_compiled_at: float | None = None
        self.given = False

    def on_start(self, compiling: event.Event) -> None:
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if self.given or not module.startswith("blackhole_rl."):
            return
        if self._first_compiled_at is None:
            self._first_compiled_at = time.monotonic()
        if time.monotonic() - self._first_compiled_at > _SECONDS_BEFORE_NOTICE:
            self.given = True
            log = logging.getLogger("blackhole_rl")
            log.warning("blackhole-rl: compiling for this machine; %s.", self.advice)

    def on_end(self, compiling: event.Event) -> None:
        self.on_start(compiling)


_notice = _CompilationNotice()
event.register("numba:compile", _notice)
