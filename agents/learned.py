"""Agents made from trained networks: the bundled `ppo`, `net` and `search`, and users' checkpoints."""

from pathlib import Path
from typing import Any

from ..core.jit import Array
from ..envs.variants import Pencil, Solitaire, Variant
from .base import Agent, ScoringAgent
from .checkpoint import load_network
from .network import Network, PolicyValueNetwork
from .pencil import learned as pencil
from .pencil.network import CircleGraph
from .solitaire import learned as solitaire
from .solitaire.network import PositionValue

WEIGHTS = Path(__file__).with_name("weights")
_BUNDLED: dict[Variant, str] = {Pencil(): "pencil", Solitaire(): "solitaire", Solitaire(hidden=True): "hidden"}


class PolicyAgent(ScoringAgent[Variant]):
    """Plays the policy's likeliest move or, with `sample`, draws one from it."""

    def __init__(self, network: PolicyValueNetwork, sample: bool = False) -> None:
        super().__init__(network.variant)
        self.network, self.sample = network, sample

    def scores(self, states: Array) -> Array:
        logits, _ = self.network.predict(states)
        return logits + self._rng.gumbel(size=logits.shape) if self.sample else logits


def ppo(variant: Variant, weights: str | None = None) -> Agent:
    return PolicyAgent(_network(variant, weights, "ppo", PolicyValueNetwork))


def net(variant: Variant, weights: str | None = None) -> Agent:
    if isinstance(variant, Pencil):
        return pencil.NetAgent(_network(variant, weights, "net", CircleGraph))
    return solitaire.NetAgent(_network(variant, weights, "net", PositionValue))


def search(variant: Variant, weights: str | None = None, evaluations: int | None = None) -> Agent:
    """`evaluations` is the budget: of a move, or in the open solitaire of a whole deal."""
    budget = {} if evaluations is None else {"evaluations": evaluations}
    if isinstance(variant, Pencil):
        return pencil.SearchAgent(_network(variant, weights, "net", CircleGraph), **budget)
    searcher = solitaire.ExpectimaxAgent if variant.hidden else solitaire.BeamAgent
    return searcher(_network(variant, weights, "net", PositionValue), **budget)


def from_checkpoint(variant: Variant, path: Path) -> Agent:
    """The agent that training evaluated."""
    _, training = load_network(path, variant)
    return (ppo if training.get("algo") == "ppo" else net)(variant, str(path))


def _network(variant: Variant, weights: str | None, default: str, kind: type[Network]) -> Any:
    """`weights` is a bundled set's name, a run folder or a checkpoint."""
    name = default if weights is None else str(weights)
    bundled = WEIGHTS / f"{_BUNDLED.get(variant)}-{name}.safetensors"
    is_bundled = bundled in WEIGHTS.glob("*.safetensors")
    if weights is None and not is_bundled:
        raise ValueError(f"no {default} weights are bundled for {variant}: train some, and give weights=PATH")
    network, training = load_network(bundled if is_bundled else Path(name), variant)
    if not isinstance(network, kind):
        raise ValueError(f"{name} was trained by {training.get('algo')}, whose network does not suit this agent")
    return network
