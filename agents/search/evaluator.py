"""What searches ask of a network. Anything with these members will do."""

from typing import Protocol

import numpy as np

from ...core.arrays import Floats, States
from ...core.checks import InputError
from ...envs.game import Game
from ...envs.solitaire.game import Solitaire


class PolicyValueEvaluator(Protocol):
    """Gives a policy and a value, in any game."""

    @property
    def game(self) -> Game:
        """The game whose states it reads."""

    def predict(self, states: States) -> tuple[Floats, Floats]:
        """Unmasked logits [games, actions], and values [games] for the player to move."""


class ValueEvaluator(Protocol):
    """Gives a value alone, in the solitaire."""

    @property
    def game(self) -> Solitaire:
        """The game whose states it reads."""

    def predict(self, states: States) -> Floats:
        """The chance of winning from each of these afterstates, [games]."""


def finite(outputs: Floats) -> Floats:
    """Return a network's outputs, once they are known to be finite.

    An agent that ranked NaNs would play on, at random, with no sign of why.
    """
    if not np.isfinite(outputs).all():
        raise InputError(
            "the network gave a logit or a value that is not finite: its training may have diverged"
        )
    return outputs


def masked_prediction(network: PolicyValueEvaluator, states: States) -> tuple[Floats, Floats]:
    """As `network.predict`, with logits of -inf for the illegal actions, and for those alone."""
    logits, values = network.predict(states)
    legal = network.game.legal(states)
    finite(logits[legal])
    finite(values)
    return np.where(legal, logits, -np.inf), values
