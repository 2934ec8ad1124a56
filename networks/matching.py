"""Finding which of the classes that a user names is the network in a checkpoint."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ..core.checks import InputError, UserCodeError, brief
from ..core.global_rngs import seeded
from ..envs.game import Game
from .architectures import ActsBy
from .module_state import is_same_class, load_state
from .plain_modules import is_plain_name
from .probe import Probe, take_probe
from .recipe import Kwargs, Recipe, as_call, read_recipe
from .user_module import PlainNetwork, make_module, wrap


@dataclass(frozen=True)
class StoredModule:
    """What a checkpoint holds of a user's network."""

    path: Path
    game: Game  # in the encoding that the network reads
    acts_by: ActsBy
    class_name: str
    kwargs: Kwargs
    seed: int  # the run's
    probe: Probe | None  # releases up to 0.2.0 stored none
    tensors: Mapping[str, Tensor]


class Match(NamedTuple):
    """A class that fits a checkpoint."""

    spec: object
    recipe: Recipe  # with the checkpoint's keywords
    network: PlainNetwork  # with the checkpoint's weights
    misfit: float


class _OtherClassError(InputError):
    """The class does not even have the name that the checkpoint gives."""


def match(stored: StoredModule, specs: object) -> Match:
    """Make a checkpoint's network again. The global generators are left as they were.

    Args:
        stored: what the checkpoint holds.
        specs: a `NetworkSpec` or its `Recipe`, or a list of them, of which one must fit.

    Returns:
        The one that fits best, and the network that it makes.

    Raises:
        InputError: if none fits, or if the checkpoint cannot tell two apart.
    """
    if specs is None:
        specs = []
    candidates = list(specs) if isinstance(specs, list | tuple) else [specs]
    if not candidates:
        raise InputError(
            f"{stored.path} holds the weights of the network {brief(stored.class_name)}, whose "
            "class you must name: give --network file.py:Class, or network= in Python"
        )

    matches = []
    refusals = []
    for spec in candidates:
        if is_plain_name(spec):  # it needs no naming, but may be listed among others that do
            refusals.append(_other_class(stored, spec))
            continue
        given = spec if isinstance(spec, Recipe) else read_recipe(spec)
        recipe = given.remembering(stored.kwargs)
        try:
            matches.append(_try(stored, spec, recipe))
        except InputError as refusal:
            refusals.append(refusal)

    if not matches:
        raise _likeliest_cause(stored, refusals)
    if stored.probe is None:
        _refuse_a_tie(stored, matches)
    return min(matches, key=lambda found: found.misfit)


def check_probe(path: Path, probe: Probe, network: PlainNetwork) -> float:
    """Refuse a network that has the weights in `path` but not their outputs. Returns its misfit."""
    try:
        misfit = probe.misfit(network)
    except Exception as error:
        raise UserCodeError(
            f"the network {network.name} failed with the weights in {path}: "
            f"{type(error).__name__}: {error}"
        ) from error

    if not misfit <= 1:  # it may be NaN
        raise InputError(
            f"{as_call(network.name, network.kwargs)} does not compute what {path} was trained as, "
            "though the weights fit: give the class as it was then, with the same arguments. "
            "Whatever it changes as it trains must be in its state_dict"
        )
    return misfit


def _try(stored: StoredModule, spec: object, recipe: Recipe) -> Match:
    # With the run's seed, a module draws the same constants again, even if it does not save them.
    try:
        with seeded(torch.device("cpu"), stored.seed):
            module = make_module(stored.game, recipe)
    except InputError:
        is_a_class = isinstance(recipe.source, type)
        if is_a_class and not is_same_class(stored.class_name, recipe.name):
            raise _other_class(stored, recipe.name) from None  # it may be for the other game
        raise

    network = wrap(stored.game, stored.acts_by, module, recipe.kwargs)
    if not is_same_class(stored.class_name, network.name):
        raise _other_class(stored, network.name)

    try:
        load_state(network, stored.tensors)
    except (RuntimeError, LookupError, TypeError, ValueError) as error:
        # Torch's message is a heading, and then a line for each weight that does not fit.
        heading, _, details = str(error).partition("\n")
        message = f"{stored.path} does not fit {stored.class_name} as it is now written: "
        if not details:  # so it may come from the module's own `set_extra_state`
            raise UserCodeError(f"{message}{heading:.200}") from error
        raise InputError(f"{message}{' '.join(details.split()):.200}") from None

    if stored.probe is None:
        return Match(spec, recipe, network, misfit=0)
    return Match(spec, recipe, network, check_probe(stored.path, stored.probe, network))


def _other_class(stored: StoredModule, name: str) -> InputError:
    return _OtherClassError(
        f"{stored.path} holds the weights of the network {brief(stored.class_name)}, "
        f"not {brief(name)}"
    )


def _likeliest_cause(stored: StoredModule, refusals: list[InputError]) -> InputError:
    """Why no class fits. One of the right name says more than the others."""
    for refusal in refusals:
        if not isinstance(refusal, _OtherClassError):
            return refusal
    if len(refusals) == 1:
        return refusals[0]
    return InputError(
        f"{stored.path} holds the weights of the network {brief(stored.class_name)}, which is "
        f"none of the {len(refusals)} that were named"
    )


def _refuse_a_tie(stored: StoredModule, matches: list[Match]) -> None:
    """With no probe, several classes may take the weights. That is harmless only if they agree."""
    first, *others = matches
    if not others:
        return
    probe = take_probe(first.network)
    if not all(probe.fits(other.network) for other in others):
        raise InputError(
            f"{len(matches)} different networks called {stored.class_name} fit {stored.path}, "
            "which is too old to say which it is: name only that one"
        )
