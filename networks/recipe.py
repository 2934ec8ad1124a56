"""What a user gives as `network`, taken apart into code and the arguments that can be stored."""

import hashlib
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
from torch import nn

from ..core.checks import InputError, brief
from ..core.importing import find
from .module_state import copy_module, is_compiled, without_compilation
from .plain_modules import PLAIN_NAMES

# The name of one of our plain modules; "file.py:Class"; a class or a function of
# (observation_size, actions); or a module to copy.
NetworkSpec = str | Callable[..., nn.Module] | nn.Module

Kwargs = dict[str, Any]  # keyword arguments, all of them JSON values

_LAYOUT_LENGTH = 16


@dataclass(frozen=True)
class Recipe:
    """How to make a user's module. `read_recipe` makes one.

    Attributes:
        source: a class or a function of (observation_size, actions), or a module to copy.
        kwargs: the keywords that it is called with, as far as JSON can hold them.
    """

    source: Callable[..., Any]
    kwargs: Kwargs = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What to call the source in a message."""
        source = self.source.func if isinstance(self.source, partial) else self.source
        return getattr(source, "__name__", type(source).__name__)

    def make(self, observation_size: int, actions: int) -> nn.Module:
        """Run the user's code, and return whatever it gives."""
        if isinstance(self.source, nn.Module):
            return copy_module(self.source).cpu()

        # Where a partial has the same value, it keeps its own, which may be a tuple and no list.
        bound = _json_keywords(self.source)
        keywords = {}
        for name, value in self.kwargs.items():
            if name not in bound or bound[name] != value:
                keywords[name] = _as_json(value)  # a copy, as the class may change its lists
        return self.source(observation_size, actions, **keywords)

    def remembering(self, stored: Mapping[str, Any]) -> Self:
        """The same recipe, with those of a checkpoint's keywords that it can take and lacks.

        A lambda or a ready-made module may stand for a class and its keywords. Whether it really
        does is for the checkpoint's probe to say.
        """
        bound = self.source.keywords if isinstance(self.source, partial) else {}
        added = {}
        for name, value in stored.items():
            if name not in bound and self._takes(name):
                added[name] = value
        return replace(self, kwargs=added | self.kwargs)

    def _takes(self, keyword: str) -> bool:
        if isinstance(self.source, nn.Module):
            return False
        try:
            inspect.signature(self.source).bind_partial(**{keyword: None})
        except TypeError:
            return False
        except (ValueError, NameError):  # it has no signature, or one that cannot be evaluated
            return True
        return True

    def layout(self, module: nn.Module, functions: list[str]) -> str:
        """A hash that tells most networks of one name apart where `kwargs` cannot.

        It covers the kinds and shapes of the module's layers, the names of the `functions` that it
        calls, and a partial's other arguments.
        """
        parts = list(functions)
        for name, layer in module.named_modules():
            if not is_compiled(layer):
                parts.append(f"{without_compilation(name + '.')} {type(layer).__name__}")
        for name, weights in module.named_parameters():
            parts.append(f"{without_compilation(name)} {list(weights.shape)} {weights.dtype}")

        if isinstance(self.source, partial):
            parts += [_describe(value) for value in self.source.args]
            for name in sorted(self.source.keywords.keys() - self.kwargs.keys()):
                parts.append(f"{name}={_describe(self.source.keywords[name])}")
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:_LAYOUT_LENGTH]


def read_recipe(spec: object, kwargs: Kwargs | None = None) -> Recipe:
    """Check a `NetworkSpec` for a user's own network, importing it if it is text.

    Args:
        spec: what the user gave as `network`.
        kwargs: what `read_kwargs` gave. As in a call, they override a partial's keywords.

    Returns:
        The recipe.

    Raises:
        InputError: if the spec names nothing that could make a module.
    """
    source = find_class(spec, "network", PLAIN_NAMES) if isinstance(spec, str) else spec
    if not callable(source):
        raise InputError(
            f"network must be {PLAIN_NAMES}, file.py:Class or a torch module's class, "
            f"not {brief(spec)}"
        )
    if kwargs and isinstance(source, nn.Module):
        raise InputError(
            "network_kwargs cannot reach a module that is made already: give its class"
        )
    return Recipe(source, _json_keywords(source) | (kwargs or {}))


def read_kwargs(kwargs: object) -> Kwargs:
    """Check a user's `network_kwargs`, and return them as they will come back from JSON."""
    if not isinstance(kwargs, Mapping) or not all(isinstance(name, str) for name in kwargs):
        raise InputError(f"network_kwargs must be a dict of values by name, not {brief(kwargs)}")

    checked = {}
    for name, value in kwargs.items():
        try:
            checked[name] = _as_json(value)
        except (TypeError, RecursionError):
            raise InputError(
                f"network_kwargs must hold JSON values, but {brief(name)} is {brief(value)}: "
                "bind that one with functools.partial"
            ) from None
    return checked


def as_call(name: str, kwargs: Mapping[str, Any]) -> str:
    """A network as its user would write it, such as "Net(edges=False)", or else just "Net"."""
    if not kwargs:
        return name
    arguments = ", ".join(f"{keyword}={brief(value)}" for keyword, value in kwargs.items())
    return f"{name}({arguments})"


def find_class(spec: str, what: str, others: str) -> object:
    """Import what `file.py:Class` or `module:Class` names.

    Args:
        spec: the text that the user gave.
        what: the option that it was given for, such as "network".
        others: what else that option may be, for the message if `spec` has neither form.

    Returns:
        The object of that name, whatever it is.
    """
    place, _, name = spec.rpartition(":")
    if not place or not name:
        raise InputError(f"{what} must be {others} or file.py:Class, not {brief(spec)}")
    return find(place, name)


def _json_keywords(source: object) -> Kwargs:
    """Those of a partial's keywords that JSON can hold. Other sources have none."""
    if not isinstance(source, partial):
        return {}
    keywords = {}
    for name, value in source.keywords.items():
        try:
            keywords[name] = _as_json(value)
        except (TypeError, RecursionError):
            continue
    return keywords


def _as_json(value: object) -> object:
    """A copy with lists for tuples and Python's numbers for NumPy's, or else a TypeError."""
    if isinstance(value, np.generic):
        value = value.item()

    # Subclasses, such as enums and named tuples, would come back as something else.
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    if type(value) is list or type(value) is tuple:
        return [_as_json(item) for item in value]
    if type(value) is dict and all(type(key) is str for key in value):
        return {key: _as_json(item) for key, item in value.items()}
    raise TypeError


def _describe(value: object) -> str:
    """An argument in words that are the same in every process, as its repr may not be."""
    if isinstance(value, list | tuple):
        return str([_describe(item) for item in value])
    if isinstance(value, dict):
        return _describe(list(value.items()))
    if hasattr(value, "__name__"):  # a class or a function
        return str(value.__name__)

    text = repr(value)
    has_an_address = " at 0x" in text
    has_no_order = isinstance(value, set | frozenset)
    return type(value).__name__ if has_an_address or has_no_order else text
