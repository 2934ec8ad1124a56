"""The versions of the libraries that results depend on."""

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
    """The versions of Python, this package and its libraries, read without importing them."""
    versions = {"python": platform.python_version(), "blackhole-rl": __version__}
    for library in _LIBRARIES:
        versions[library] = version(library)
    return versions
