"""What every trainer's settings share, and reading them from users."""

import math
import tomllib
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, model_validator

from ..core.checks import InputError, brief
from ..core.files import PathLike, as_path
from ..networks.base import MAX_LAYERS, MAX_WIDTH

_LONGEST_CONFIG = 64 * 1024
_OPTIONAL = ("algo", "network", "seed")  # for these, None means "not given"

# The first release's names for these settings. Both are accepted, and run.json keeps the first release's.
_STORED_AS = {"td_lambda": "trace", "replay_ratio": "reuse", "opponent_pool": "past_selves"}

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
    """A numeric field with its allowed range."""
    return Field(default, strict=True, ge=lowest, le=highest)


def stored_name(name: str) -> str:
    return _STORED_AS.get(name, name)


class Settings(BaseModel):
    """The settings that the training loop reads. An algorithm adds its own as pydantic fields of a subclass."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=stored_name,
        populate_by_name=True,
        loc_by_alias=False,
    )
    before: ClassVar[
        dict[str, Any]
    ] = {}  # how runs behaved that were stored before these settings existed

    steps: int = setting(300_000, 1, 10**12)  # moves to learn from, rounded up to a whole iteration
    checkpoint_every: int = setting(
        50_000, 1, 10**12
    )  # steps between evaluations, logs and checkpoints
    evaluation_games: int = setting(1000, 2, 10**6)
    threads: int = setting(1, 1, 64)  # for torch; a run repeats exactly only with the same number
    keep_checkpoints: StrictBool = False  # every one, not just the best and the latest
    width: int = setting(128, 1, MAX_WIDTH)
    layers: int = setting(2, 1, MAX_LAYERS)

    @model_validator(mode="after")
    def _fit_in_memory(self) -> Self:
        for names, most in _MOST_TOGETHER.items():
            values = [getattr(self, name, 0) for name in names]
            if math.prod(values) > most:
                raise InputError(
                    f"{' x '.join(names)} must be at most {most:,}, not {' x '.join(map(str, values))}"
                )
        return self

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A copy with `changes`. A bad one raises a ValueError of one line."""
        plain = {  # NumPy's numbers become Python's
            stored_name(name): value.item() if getattr(value, "shape", None) == () else value
            for name, value in changes.items()
        }
        try:
            return self.model_validate(self.model_dump(by_alias=True) | plain)
        except ValidationError as errors:
            error = errors.errors()[0]
        name, cause = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            name = next((new for new, old in _STORED_AS.items() if old == name), name)
            raise InputError(
                f"unknown setting {brief(name)}; the settings are {', '.join(type(self).model_fields)}"
            )
        raise InputError(
            f"{name} {cause.replace('Input should', 'must')}, not {brief(error['input'])}"
            if name
            else cause
        )


def read_options(config: PathLike | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The `name = value` lines of a TOML file, overridden by `options`. Settings go by their stored names."""
    text = ""
    try:
        if config:
            with as_path(config).open(encoding="utf-8-sig") as file:
                text = file.read(_LONGEST_CONFIG + 1)
        if len(text) > _LONGEST_CONFIG:
            raise InputError(f"it is over {_LONGEST_CONFIG // 1024} KB")
        configured = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{config} is not valid TOML: {error}") from None
    for name in ("algo", "network"):
        if ":" in str(configured.get(name)):
            raise InputError(
                f"{config} names code to import, which a settings file may not: give --{name} instead"
            )
    chosen = {
        name: value for name, value in options.items() if value is not None or name not in _OPTIONAL
    }
    return {
        stored_name(name.replace("-", "_")): value
        for name, value in [*configured.items(), *chosen.items()]
    }
