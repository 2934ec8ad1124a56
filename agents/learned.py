"""Agents made from trained networks: the built-in `ppo`, `net` and `search`, and checkpoints."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.arrays import Floats, States
from ..core.checks import InputError, flag
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.solitaire.game import Solitaire
from ..networks.architectures import BUILT_IN, ActsBy
from ..networks.base import Network, PolicyValueNetwork
from ..networks.checkpoint import load_network
from ..networks.user_module import PlainNetwork, wrap
from .base import Agent, ScoringAgent
from .pencil import learned as pencil
from .search.evaluator import PolicyValueEvaluator, masked_prediction
from .solitaire import learned as solitaire

WEIGHTS = Path(__file__).with_name("weights")


class PolicyAgent(ScoringAgent[Game]):
    """Plays the policy's likeliest move or, with `sample`, draws one from it."""

    def __init__(self, network: PolicyValueEvaluator, sample: bool = False) -> None:
        super().__init__(network.game)
        self.network = network
        self.sample = sample

    def scores(self, states: States) -> Floats:
        logits, _ = masked_prediction(self.network, states)
        if self.sample:
            # With Gumbel noise, the highest logit is a draw from their softmax.
            return logits + self._rng.gumbel(size=logits.shape)
        return logits


@dataclass(frozen=True)
class _LearnedAgents:
    """How one game is played by a network. Each agent is made from the network."""

    by_policy: Callable[..., Agent]
    by_value: Callable[..., Agent]
    by_search: Callable[..., Agent]  # also takes `evaluations`
    bundled_prefixes: Mapping[Game, str]  # of the files in `WEIGHTS`, for each variant with any


_AGENTS = {
    "pencil": _LearnedAgents(
        by_policy=PolicyAgent,
        by_value=pencil.NetAgent,
        by_search=pencil.SearchAgent,
        bundled_prefixes={Pencil(): "pencil"},
    ),
    "solitaire": _LearnedAgents(
        by_policy=PolicyAgent,
        by_value=solitaire.NetAgent,
        by_search=solitaire.search_agent,
        bundled_prefixes={Solitaire(): "solitaire", Solitaire(hidden=True): "hidden"},
    ),
}


def network_agent(network: Network, acts_by: ActsBy) -> Agent:
    """The agent that plays by a network's policy, or by its values, without search."""
    agents = _AGENTS[network.game.name]
    if acts_by == "policy":
        return agents.by_policy(network)
    return agents.by_value(network)


def from_checkpoint(game: Game, path: Path, network: object = None) -> Agent:
    """The agent that training evaluated.

    Args:
        game: the game to play.
        path: a checkpoint or a run folder.
        network: the class of a user's network, or a list to pick it from, if it needs one.
    """
    loaded, acts_by = load_network(path, game, network)
    return network_agent(loaded, acts_by)


def ppo(
    game: Game, weights: str | None = None, network: object = None, any_board: bool = False
) -> Agent:
    """The built-in `ppo`, which plays the policy's likeliest move.

    Args:
        game: the game to play.
        weights: a bundled set's name, a run folder or a checkpoint.
        network: the class of a user's network, if the weights are for one.
        any_board: whether the weights may be for a pencil board of another size.
    """
    loaded = _load_weights(game, weights, network, any_board, default="ppo", acts_by="policy")
    return network_agent(loaded, "policy")


def net(
    game: Game, weights: str | None = None, network: object = None, any_board: bool = False
) -> Agent:
    """The built-in `net`, which plays the move whose afterstate has the best value.

    Its arguments are those of `ppo`.
    """
    loaded = _load_weights(game, weights, network, any_board, default="net", acts_by="value")
    return network_agent(loaded, "value")


def search(
    game: Game,
    weights: str | None = None,
    evaluations: int | None = None,
    network: object = None,
    any_board: bool = False,
) -> Agent:
    """The built-in `search`, which looks further ahead with the network of `net`.

    Args:
        game: the game to play.
        weights: a bundled set's name, a run folder or a checkpoint.
        evaluations: the budget of a move, or in the open solitaire of a whole deal.
        network: the class of a user's network, if the weights are for one.
        any_board: whether the weights may be for a pencil board of another size.
    """
    loaded = _load_weights(game, weights, network, any_board, default="net", acts_by="value")
    make_agent = _AGENTS[game.name].by_search
    if evaluations is None:
        return make_agent(loaded)
    return make_agent(loaded, evaluations=evaluations)


def _load_weights(
    game: Game, weights: str | None, spec: object, any_board: bool, default: str, acts_by: ActsBy
) -> Network:
    """The network in `weights`, or in the bundled set `default`, for an agent that acts so."""
    name = default if weights is None else str(weights)
    is_any_board = flag("any_board", any_board) and isinstance(game, Pencil)
    bundled = _bundled_file(Pencil() if is_any_board else game, name)
    if weights is None and bundled is None:
        raise InputError(
            f"no {default} weights are bundled for {game}: train some, and give weights=PATH"
        )
    network, trained_by = load_network(bundled or Path(name), game, spec, any_board)

    # A plain module has a value, however it was trained.
    if isinstance(network, PlainNetwork) and acts_by == "value":
        by_value = wrap(network.encoded, acts_by, network.module)
        by_value.is_critic = trained_by == "policy"
        return by_value

    # Any other network must give the same outputs as the built-in one for such an agent.
    has_policy = isinstance(network, PolicyValueNetwork)
    needs_policy = issubclass(BUILT_IN[game.name][acts_by], PolicyValueNetwork)
    if has_policy != needs_policy:
        raise InputError(
            f"{name} was trained to act by {trained_by}, and its network does not suit this agent"
        )
    return network


def _bundled_file(game: Game, name: str) -> Path | None:
    """The bundled weights of this name for this game, if there are any."""
    prefix = _AGENTS[game.name].bundled_prefixes.get(game)
    if prefix is None:
        return None
    # The name may be any path of the user's, so it is looked for in the listing, and not opened.
    path = WEIGHTS / f"{prefix}-{name}.safetensors"
    return path if path in WEIGHTS.glob("*.safetensors") else None
