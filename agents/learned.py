"""Agents made from trained networks: the bundled `ppo`, `net` and `search`, and users' checkpoints."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.arrays import Array
from ..core.checks import InputError
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.solitaire.game import Solitaire
from ..networks.architectures import BUILT_IN, ActsBy
from ..networks.base import Network, PolicyValueNetwork
from ..networks.checkpoint import load_network
from ..networks.user_module import PlainNetwork, wrap
from .base import Agent, ScoringAgent
from .pencil import learned as pencil
from .search.evaluator import masked_prediction
from .solitaire import learned as solitaire

WEIGHTS = Path(__file__).with_name("weights")
_BUNDLED: dict[Game, str] = {
    Pencil(): "pencil",
    Solitaire(): "solitaire",
    Solitaire(hidden=True): "hidden",
}


class PolicyAgent(ScoringAgent[Game]):
    """Plays the policy's likeliest move or, with `sample`, draws one from it."""

    def __init__(self, network: PolicyValueNetwork, sample: bool = False) -> None:
        super().__init__(network.game)
        self.network, self.sample = network, sample

    def scores(self, states: Array) -> Array:
        logits, _ = masked_prediction(self.network, states)
        return logits + self._rng.gumbel(size=logits.shape) if self.sample else logits


def _solitaire_search(network: Any, **budget: int) -> Agent:
    return (solitaire.ExpectimaxAgent if network.game.hidden else solitaire.BeamAgent)(
        network, **budget
    )


_AGENTS: dict[str, dict[str, Callable[..., Agent]]] = {
    "pencil": {"policy": PolicyAgent, "value": pencil.NetAgent, "search": pencil.SearchAgent},
    "solitaire": {"policy": PolicyAgent, "value": solitaire.NetAgent, "search": _solitaire_search},
}


def network_agent(network: Network, acts_by: ActsBy) -> Agent:
    """The agent that plays by `network`, without search."""
    return _AGENTS[network.game.name][acts_by](network)


def ppo(game: Game, weights: str | None = None, network: Any = None) -> Agent:
    """Plays the policy's likeliest move. `network` is the class of a user's network, if `weights` are for one."""
    return network_agent(_network(game, weights, network, "ppo", "policy"), "policy")


def net(game: Game, weights: str | None = None, network: Any = None) -> Agent:
    """Plays the move whose afterstate has the best value."""
    return network_agent(_network(game, weights, network, "net", "value"), "value")


def search(
    game: Game, weights: str | None = None, evaluations: int | None = None, network: Any = None
) -> Agent:
    """`evaluations` is the budget: of a move, or in the open solitaire of a whole deal."""
    budget = {} if evaluations is None else {"evaluations": evaluations}
    return _AGENTS[game.name]["search"](_network(game, weights, network, "net", "value"), **budget)


def from_checkpoint(game: Game, path: Path, network: Any = None) -> Agent:
    """The agent that training evaluated. `network` is the class of a user's network, if the checkpoint is of one."""
    return network_agent(*load_network(path, game, network))


def _network(game: Game, weights: str | None, spec: Any, default: str, acts_by: ActsBy) -> Network:
    """`weights` is a bundled set's name, a run folder or a checkpoint."""
    name = default if weights is None else str(weights)
    bundled = WEIGHTS / f"{_BUNDLED.get(game)}-{name}.safetensors"
    is_bundled = bundled in WEIGHTS.glob("*.safetensors")
    if weights is None and not is_bundled:
        raise InputError(
            f"no {default} weights are bundled for {game}: train some, and give weights=PATH"
        )
    network, trained_by = load_network(bundled if is_bundled else Path(name), game, spec)
    if (
        isinstance(network, PlainNetwork) and acts_by == "value"
    ):  # it has a value, however it was trained
        return wrap(network.encoded, acts_by, network.module)
    if isinstance(network, PolicyValueNetwork) != issubclass(
        BUILT_IN[game.name][acts_by], PolicyValueNetwork
    ):
        raise InputError(
            f"{name} was trained to act by {trained_by}, and its network does not suit this agent"
        )
    return network
