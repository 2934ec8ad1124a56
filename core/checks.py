"""The errors for bad input, and checks of what users pass in.

Each check takes the name by which the user knows a value. It returns the value as a plain Python
object, or raises an `InputError` that says what was wanted.
"""

import math
import numbers
import reprlib
import shlex
import subprocess
import sys
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Choice = TypeVar("Choice")

_LONGEST_SHOWN = 60  # characters of a user's value in a message
_LARGEST_NUMBER = 1e300  # stands for infinity, and for integers too large for a float

_short_repr = reprlib.Repr()
_short_repr.maxstring = _LONGEST_SHOWN
_short_repr.maxother = _LONGEST_SHOWN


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
    """Show a user's value in a message, shortened and escaped."""
    try:
        return _short_repr.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a value too long to show"


def printable(text: str) -> str:
    """Escape control characters, so that the text cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else _escaped(letter) for letter in text)


def shell_words(*words: object) -> str:
    """Words as they must be typed into this system's shell. Windows knows no single quotes."""
    texts = [str(word) for word in words]
    if sys.platform == "win32":
        return subprocess.list2cmdline(texts)
    return shlex.join(texts)


def _escaped(letter: str) -> str:
    return ascii(letter).strip("'")


def whole_number(name: str, value: object, lowest: int, highest: int | None = None) -> int:
    """Check an integer from `lowest` to `highest` inclusive. It may be NumPy's, but no boolean."""
    if isinstance(value, np.ndarray) and value.shape == ():
        value = value.item()

    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        whole = int(value)
        if lowest <= whole and (highest is None or whole <= highest):
            return whole

    span = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
    raise InputError(f"{name} must be a whole number {span}, not {brief(value)}")


def number(name: str, value: Any, lowest: float, highest: float = math.inf) -> float:
    """Check a real number from `lowest` to `highest` inclusive. The result is always finite."""
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if is_real and lowest <= value <= highest:
        return float(min(value, _LARGEST_NUMBER))

    span = f"of at least {lowest:g}" if highest == math.inf else f"from {lowest:g} to {highest:g}"
    raise InputError(f"{name} must be a number {span}, not {brief(value)}")


def flag(name: str, value: object) -> bool:
    """Check a boolean. Other values that are merely truthy are refused."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[Choice]) -> Choice:
    """Check that a value is among `choices`, by type too: neither 1.0 nor True passes for 1."""
    if isinstance(value, np.integer):
        value = int(value)

    if not isinstance(value, bool):
        for choice in choices:
            if isinstance(value, type(choice)) and value == choice:
                return choice

    listed = ", ".join(repr(choice) for choice in choices)
    raise InputError(f"{name} must be one of {listed}, not {brief(value)}")


def as_array(name: str, value: object) -> NDArray[Any]:
    """Make an array of any shape and type. Lists of uneven lengths are refused."""
    try:
        return np.asarray(value)
    except ValueError:
        raise InputError(f"{name} must make an even array, not {brief(value)}") from None


def parse_value(text: str) -> bool | int | float | str:
    """Read what was typed after a flag or an equals sign: a number, a truth value, or else text."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue

    if text.lower() == "true":
        return True
    if text.lower() == "false":
        return False
    return text
