"""Seeding the global generators of Python, NumPy and torch, which SB3 and users' code draw from.

Torch is never imported here. Its generators count only once something else has imported it.
"""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from torch import device as Device

# Held while the global generators are borrowed, so that seeded work in threads repeats.
GLOBAL_RNG_LOCK = threading.RLock()


def seed_globals(seed: int, torch_seed: int | None = None, device: "Device | None" = None) -> None:
    """Seed the global generators.

    Args:
        seed: the seed of Python's and NumPy's, under 2**32.
        torch_seed: the seed of torch's. By default it is `seed`.
        device: if this is an accelerator, its generator is seeded as well as the CPU's.
    """
    random.seed(seed)
    np.random.seed(seed)

    torch = _imported_torch()
    if torch is None:
        return
    if torch_seed is None:
        torch_seed = seed
    # Not torch.manual_seed, which would also reseed every accelerator that is not in use.
    torch.default_generator.manual_seed(torch_seed)
    if _is_accelerator(device):
        generator = torch.Generator(device).manual_seed(torch_seed)
        torch.get_device_module(device).set_rng_state(generator.get_state(), device)


@contextmanager
def borrowed_globals(
    seed: int, torch_seed: int | None = None, device: "Device | None" = None
) -> Iterator[None]:
    """Seed as `seed_globals` does for the length of a block, and then restore the generators.

    Other threads that want to borrow them wait their turn.
    """
    with GLOBAL_RNG_LOCK, ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        torch = _imported_torch()
        if torch is not None:
            accelerators = [device] if _is_accelerator(device) else []
            device_type = "cpu" if device is None else device.type
            restore.enter_context(torch.random.fork_rng(accelerators, device_type=device_type))

        seed_globals(seed, torch_seed, device)
        yield


@contextmanager
def seeded(device: "Device", *key: int) -> Iterator[np.random.Generator]:
    """Borrow the global generators for a stretch of training.

    Args:
        device: where the training runs.
        *key: the numbers that all seeds are made from, such as the run's seed and its step.

    Yields:
        A generator for the caller's own use, from the same key.
    """
    rng = np.random.default_rng(key)
    torch_seed = int(rng.integers(2**62))
    seed = int(rng.integers(2**32))
    with borrowed_globals(seed, torch_seed, device):
        yield rng


def _imported_torch() -> ModuleType | None:
    torch = sys.modules.get("torch")
    is_ready = hasattr(torch, "random")  # another thread may be halfway through importing it
    return torch if is_ready else None


def _is_accelerator(device: "Device | None") -> bool:
    return device is not None and device.type != "cpu"
