"""What every trainer's settings share, and reading them from users."""

import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from ..core.checks import brief, number, whole_number
from ..core.files import PathLike


def setting(default: Any, lowest: float, highest: float) -> Any:
    """A dataclass field with its allowed range. The default's type says whether it must be whole."""
    return field(default=default, metadata={"range": (lowest, highest)})


@dataclass(frozen=True)
class Settings:
    steps: int = setting(300_000, 1, 10**12)  # moves to learn from, rounded up to a whole round of training
    checkpoint_every: int = setting(50_000, 1, 10**12)  # steps between evaluations, logs and checkpoints
    evaluation_games: int = setting(1000, 2, 10**6)
    threads: int = setting(1, 1, 1024)  # for torch; a run repeats exactly only with the same number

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
            config = tomllib.loads(file.read(2**20))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    return {name.replace("-", "_"): value for name, value in config.items()}
