"""Loaded agents, shared between the games of a server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..agents.loading import load_for
from ..envs.variants import Variant

_loading = threading.Lock()
_loaded: dict[tuple[Variant, str], tuple[Any, threading.Lock]] = {}


@contextmanager
def shared_agent(variant: Variant, spec: str) -> Iterator[Any]:
    """Loaded once, and lent to one thread at a time."""
    with _loading:
        if (variant, spec) not in _loaded:
            _loaded[variant, spec] = load_for(variant, spec), threading.Lock()
    agent, lock = _loaded[variant, spec]
    with lock:
        yield agent
