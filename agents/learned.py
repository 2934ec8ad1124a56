"""Agents made from trained networks."""

from pathlib import Path

from ..core.jit import Array
from ..envs.variants import Variant
from .base import Agent, ScoringAgent
from .checkpoint import load_network
from .network import PolicyValueNetwork


class PolicyAgent(ScoringAgent[Variant]):
    """Plays the policy's likeliest move or, with `sample`, draws one from it."""

    def __init__(self, network: PolicyValueNetwork, sample: bool = False) -> None:
        super().__init__(network.variant)
        self.network, self.sample = network, sample

    def scores(self, states: Array) -> Array:
        logits, _ = self.network.predict(states)
        return logits + self._rng.gumbel(size=logits.shape) if self.sample else logits


def from_checkpoint(variant: Variant, path: Path) -> Agent:
    network, _ = load_network(path, variant)
    assert isinstance(network, PolicyValueNetwork)
    return PolicyAgent(network)
