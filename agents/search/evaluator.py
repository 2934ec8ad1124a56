"""What searches ask of a network. Anything with these members will do, such as a user's module once it is wrapped."""

from typing import Any, Protocol

import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError


class PolicyValueEvaluator(Protocol):
    game: Any

    def predict(self, states: Array) -> tuple[Array, Array]:
        """Unmasked logits [games, actions], and values [games] for the player to move."""


class ValueEvaluator(Protocol):
    game: Any

    def predict(self, states: Array) -> Array:
        """The chance of winning from each of the solitaire's afterstates, [games]."""


def finite(outputs: Array) -> Array:
    """A network's `outputs`, checked: an agent that ranked NaNs would play on, at random, with no sign of why."""
    if not np.isfinite(outputs).all():
        raise InputError(
            "the network gave a logit or a value that is not finite: its training may have diverged"
        )
    return outputs


def masked_prediction(network: PolicyValueEvaluator, states: Array) -> tuple[Array, Array]:
    """`network.predict(states)`, with logits of -inf for the illegal actions, and for those alone."""
    (logits, values), legal = network.predict(states), network.game.legal(states)
    finite(logits[legal])
    return np.where(legal, logits, -np.inf), finite(values)
