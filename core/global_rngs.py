"""The global generators, which SB3 and users' code draw from. Torch's counts once something has imported torch."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

# Held while the global generators are borrowed, so that seeded work in threads repeats.
GLOBAL_RNG_LOCK = threading.RLock()


def seed_globals(seed: int, torch_seed: int | None = None, device: Any = None) -> None:
    """Seed Python's, NumPy's and torch's: on the CPU, and on `device` if that is an accelerator."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := _torch():
        # Not torch.manual_seed, which would also reseed every accelerator that is not in use.
        torch.default_generator.manual_seed(
            torch_seed := seed if torch_seed is None else torch_seed
        )
        for each in _accelerators(device):
            torch.get_device_module(each).set_rng_state(
                torch.Generator(each).manual_seed(torch_seed).get_state(), each
            )


@contextmanager
def borrowed_globals(
    seed: int, torch_seed: int | None = None, device: Any = None
) -> Iterator[None]:
    """As `seed_globals`, but the caller gets their own states back afterwards. Other threads wait their turn."""
    with GLOBAL_RNG_LOCK, ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        if torch := _torch():
            restore.enter_context(
                torch.random.fork_rng(
                    _accelerators(device), device_type=getattr(device, "type", "cpu")
                )
            )
        seed_globals(seed, torch_seed, device)
        yield


@contextmanager
def seeded(device: Any, *key: int) -> Iterator[np.random.Generator]:
    """Borrow the global generators for training, seeded from `key`. Yields a generator of its own from the same key."""
    rng = np.random.default_rng(key)
    torch_seed, seed = int(rng.integers(2**62)), int(rng.integers(2**32))
    with borrowed_globals(seed, torch_seed, device):
        yield rng


def _torch() -> Any:
    torch = sys.modules.get("torch")
    return (
        torch if hasattr(torch, "random") else None
    )  # another thread may be halfway through importing it


def _accelerators(device: Any) -> list[Any]:
    return [] if device is None or device.type == "cpu" else [device]
