"""Checks of what users pass in. Each returns the clean value, or raises an InputError that names the cause."""

import math
import numbers
import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

Choice = TypeVar("Choice")

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60


class InputError(ValueError):
    """Something that the user gave us is wrong, and the message says what.

    Commands and the server show this error alone as one line. Any other is a bug, ours or in a
    user's code, and keeps its traceback.
    """


class UserCodeError(InputError):
    """A user's own code raised while we were calling it. Raise this `from` that exception.

    The message says what we were doing. A command prints the cause's traceback above it, so that
    the user can find the line.
    """


def brief(value: object) -> str:
    """A user's value, short and escaped, for a message."""
    try:
        return _brief.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a value too long to show"


def printable(text: str) -> str:
    """The text with control characters escaped, so that it cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def whole_number(name: str, value: Any, lowest: int, highest: int | None = None) -> int:
    if isinstance(value, np.ndarray) and value.shape == ():
        value = value.item()
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not whole or value < lowest or (highest is not None and value > highest):
        span = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
        raise InputError(f"{name} must be a whole number {span}, not {brief(value)}")
    return int(value)


def number(name: str, value: Any, lowest: float, highest: float = math.inf) -> float:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not lowest <= value <= highest:
        span = (
            f"of at least {lowest:g}" if highest == math.inf else f"from {lowest:g} to {highest:g}"
        )
        raise InputError(f"{name} must be a number {span}, not {brief(value)}")
    return float(min(value, 1e300))


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[Choice]) -> Choice:
    if isinstance(value, np.integer):
        value = int(value)
    for choice in choices:
        if isinstance(value, type(choice)) and not isinstance(value, bool) and value == choice:
            return choice
    raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {brief(value)}")


def parse_value(text: str) -> Any:
    """A value typed after a flag or an equals sign: a number or a truth value if it reads as one."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)
