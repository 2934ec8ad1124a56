"""The plain modules that we ship, by the names that `network` takes for them.

Each class is made as `Class(observation_size, actions, width, layers)`, and keeps the last two as
attributes. They are named as text, so that reading a run folder need not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

if TYPE_CHECKING:
    from torch import nn


class PlainModule(NamedTuple):
    """One kind of plain module."""

    classes: dict[str, str]  # "module:Class", by the game's name
    reads_any_encoding: bool


PLAIN_MODULES = {
    "mlp": PlainModule(
        classes={"pencil": ".user_module:MLP", "solitaire": ".user_module:MLP"},
        reads_any_encoding=True,
    ),
    "graph": PlainModule(
        classes={
            "pencil": ".pencil.graph:PencilGraph",
            "solitaire": ".solitaire.graph:SolitaireGraph",
        },
        reads_any_encoding=False,
    ),
}
PLAIN_NAMES = ", ".join(PLAIN_MODULES)  # for messages


def is_plain_name(network: object) -> TypeGuard[str]:
    """Whether `network` names one of these modules."""
    return isinstance(network, str) and network in PLAIN_MODULES


def is_users(network: object) -> bool:
    """Whether `network`, as it is given or as run.json has it, stands for a user's own."""
    return network is not None and not is_plain_name(network)


def plain_class(name: str, game: str) -> "type[nn.Module]":
    """The class that a name stands for in a game."""
    module, _, attribute = PLAIN_MODULES[name].classes[game].partition(":")
    return getattr(import_module(module, __package__), attribute)


def plain_name(module: "nn.Module", game: str) -> str | None:
    """The name of a game's module, or None if it is a user's. A subclass of ours is a user's."""
    for name in PLAIN_MODULES:
        if type(module) is plain_class(name, game):
            return name
    return None
