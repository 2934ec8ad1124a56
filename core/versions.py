"""The library versions that results depend on."""

import platform
from importlib.metadata import version

from .. import __version__

_LIBRARIES = (
    "numpy",
    "numba",
    "scipy",
    "torch",
    "gymnasium",
    "pettingzoo",
    "stable-baselines3",
    "sb3-contrib",
)


def library_versions() -> dict[str, str]:
    ours = {"python": platform.python_version(), "blackhole-rl": __version__}
    return ours | {name: version(name) for name in _LIBRARIES}
