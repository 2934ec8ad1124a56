"""What every trainer's settings share, and reading them from users."""

import math
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from ..core.checks import brief, number, whole_number
from ..core.files import PathLike

_LONGEST_CONFIG = 64 * 1024

# Settings that are each in range can still multiply to more than memory holds. These limits come to a few gigabytes.
_MOST_TOGETHER = {
    ("envs", "rollout_steps"): 2**22,
    ("games", "simulations"): 2**22,
    ("positions", "early_share"): 2**18,
    ("width", "layers"): 2**13,
    ("envs", "width"): 2**23,
    ("batch_size", "width", "layers"): 2**23,
}


def setting(default: Any, lowest: float, highest: float) -> Any:
    """A dataclass field with its allowed range. The default's type says whether it must be whole."""
    return field(default=default, metadata={"range": (lowest, highest)})


@dataclass(frozen=True)
class Settings:
    steps: int = setting(300_000, 1, 10**12)  # moves to learn from, rounded up to a whole round of training
    checkpoint_every: int = setting(50_000, 1, 10**12)  # steps between evaluations, logs and checkpoints
    evaluation_games: int = setting(1000, 2, 10**6)
    threads: int = setting(1, 1, 64)  # for torch; a run repeats exactly only with the same number

    def __post_init__(self) -> None:
        for names, most in _MOST_TOGETHER.items():
            values = [getattr(self, name, 0) for name in names]
            if math.prod(values) > most:
                raise ValueError(f"{' x '.join(names)} must be at most {most:,}, not {' x '.join(map(str, values))}")

    def updated(self, changes: dict[str, Any]) -> Self:
        known = {each.name: each for each in fields(self)}
        checked: dict[str, Any] = {}
        for name, value in changes.items():
            if name not in known:
                raise ValueError(f"unknown setting {brief(name)}; the settings are {', '.join(known)}")
            check = whole_number if isinstance(known[name].default, int) else number
            checked[name] = check(name, value, *known[name].metadata["range"])
        return replace(self, **checked)


def read_config(path: PathLike) -> dict[str, Any]:
    """The settings in a TOML file, which holds `name = value` lines."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(_LONGEST_CONFIG + 1)
        if len(text) > _LONGEST_CONFIG:
            raise ValueError(f"it is over {_LONGEST_CONFIG // 1024} KB")
        config = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    return {name.replace("-", "_"): value for name, value in config.items()}
