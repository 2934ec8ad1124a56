"""What an agent's network says of some positions, and what that means for their exact values."""

from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Floats, Observations, States
from ..core.checks import InputError, as_array
from ..envs.game import Game
from ..envs.solitaire.determinize import as_seen
from ..envs.solitaire.game import Solitaire
from ..envs.solitaire.rules import FACE_DOWN
from ..networks.base import Network, PolicyValueNetwork, ValueNetwork
from ..networks.user_module import PlainNetwork
from .base import Agent
from .encoded import EncodedAgent, encoded_for
from .learned import PolicyAgent
from .pencil import learned as pencil
from .sb3 import SB3Agent, StatefulSB3Agent
from .solitaire import learned as solitaire
from .solitaire.values import value_if_stuck, value_moves
from .torch_module import ModuleAgent

PlaysBy = Literal["policy", "look-ahead", "search"]

_SEARCHES = (pencil.SearchAgent, solitaire.BeamAgent, solitaire.ExpectimaxAgent)
_POSITIONS_AT_ONCE = 4096  # bounds the memory that a user's module needs


class NetworkOutputs(NamedTuple):
    """A network's answers for a batch of positions."""

    logits: Floats | None  # [games, actions], or None if the network has no policy
    values: Floats  # [games]


def network_outputs(agent: Agent, observations: Observations) -> NetworkOutputs:
    """Ask a loaded agent's network about some positions, with no search and no gradients.

    Args:
        agent: what `load` gives for `ppo`, `net`, `search`, a run folder, a checkpoint, a torch
            module, or a Stable-Baselines3 model that has values and no memory.
        observations: [games, observation size], in any encoding of the agent's game.

    Returns:
        logits: [games, actions] in the same encoding, with -inf for illegal actions. They are None
            for a solitaire network that acts by value, and Q-values for a DQN.
        values: [games], for the player to move. docs/diagnosis.md gives each kind's scale.

    Raises:
        ValueError: if the agent has no such network, or the observations are not of its game.
    """
    networks_game = _networks_game(agent)
    if networks_game is None:
        raise InputError(
            f"this {type(agent).__name__} is no agent with a network: give load(game, spec), where "
            "spec is a learned bot, a run folder, a torch module or a Stable-Baselines3 model"
        )
    observations = as_array("observations", observations)
    callers_game = encoded_for(networks_game, observations.shape[1:]) or networks_game.standard
    states = callers_game.decode_visible(observations)
    if isinstance(callers_game, Solitaire):
        _check_face_down_cards(callers_game, states)

    logits, values = _outputs(_unwrapped(agent), networks_game, states)
    if logits is not None:
        logits = _translated(logits, states, networks_game, callers_game)
    return NetworkOutputs(logits, values)


def own_values(agent: Agent, states: States) -> Floats | None:
    """What the agent's network takes some positions to be worth, if it can be asked.

    Args:
        agent: any agent.
        states: [games, state size], showing only what the player sees.

    Returns:
        [games]. If the agent `estimates_results`, they are on the scale of `action_values`, or in
        the hidden game of `win_probabilities`. Otherwise they are as the network gives them.
    """
    game = _networks_game(agent)
    inner = _unwrapped(agent)
    if game is None or isinstance(inner, StatefulSB3Agent):
        return None

    _, values = _outputs(inner, game, states)
    if game.name == "solitaire" and not game.rules["hidden"] and estimates_results(agent):
        return 2 * values - 1  # a win is 1, and a loss -1
    return values


def estimates_results(agent: Agent) -> bool:
    """Whether an agent's values stand for the game's result.

    In the solitaire, a policy's critic predicts a reward that counts cards.
    """
    game = _networks_game(agent)
    if game is not None and game.name == "pencil":
        return True
    network = _our_network(_unwrapped(agent))
    if isinstance(network, PlainNetwork) and network.is_critic:
        return False
    return isinstance(network, ValueNetwork)


def plays_by(agent: Agent) -> PlaysBy | None:
    """How an agent uses its network to choose a move, or None if it has none that we know."""
    inner = _unwrapped(agent)
    if isinstance(inner, _SEARCHES):
        return "search"
    if isinstance(inner, pencil.NetAgent | solitaire.NetAgent):
        return "look-ahead"
    if isinstance(inner, PolicyAgent | ModuleAgent | SB3Agent):
        return "policy"
    return None


def _check_face_down_cards(game: Solitaire, states: States) -> None:
    """The open and the hidden game's observations have one shape, so either could be given."""
    if game.hidden and (as_seen(states, hidden=True) != states).any():
        raise InputError("this agent plays the hidden game, and these observations show every card")
    if not game.hidden and (states == FACE_DOWN).any():
        raise InputError("these observations have face-down cards: load the agent with hidden=True")


def _unwrapped(agent: Agent) -> Agent:
    while isinstance(agent, EncodedAgent):
        agent = agent.agent
    return agent


def _our_network(agent: Agent) -> Network | None:
    if isinstance(agent, PolicyAgent | pencil.NetAgent | solitaire.NetAgent):
        return agent.network if isinstance(agent.network, Network) else None
    return None


def _networks_game(agent: Agent) -> Game | None:
    """The game in the encoding of the network's actions, or None if it has no network."""
    inner = _unwrapped(agent)
    if isinstance(inner, SB3Agent):
        return inner.encoded
    if isinstance(inner, ModuleAgent):
        return inner.game
    network = _our_network(inner)
    return None if network is None else network.game


def _outputs(agent: Agent, game: Game, states: States) -> NetworkOutputs:
    """The logits, unmasked and for the actions of `game`, and the values."""
    network = _our_network(agent)
    if isinstance(network, PolicyValueNetwork):
        return NetworkOutputs(*network.predict(states))
    if isinstance(network, ValueNetwork):
        return NetworkOutputs(None, _best_afterstate_values(network, states))

    assert isinstance(agent, ModuleAgent | SB3Agent)
    logits = np.empty((len(states), game.actions))
    values = np.empty(len(states))
    for start in range(0, len(states), _POSITIONS_AT_ONCE):
        part = slice(start, start + _POSITIONS_AT_ONCE)
        logits[part], values[part] = agent.outputs(game.observe(states[part]))
    return NetworkOutputs(logits, values)


def _best_afterstate_values(network: ValueNetwork, states: States) -> Floats:
    """Such a network is trained on afterstates, so a position is worth its best move's value."""
    values = value_if_stuck(states, network.game.wrap)
    can_move = ~network.game.done(states)
    moves = value_moves(network, states[can_move])
    values[can_move] = moves.after.by_action(moves.values, int(can_move.sum())).max(axis=1)
    return values


def _translated(logits: Floats, states: States, source: Game, target: Game) -> Floats:
    """Logits for the actions of one encoding, as masked logits for those of another."""
    games, actions = source.legal(states).nonzero()
    standard = np.full((len(states), source.standard.actions), -np.inf)
    standard[games, source.standard_actions(states)[games, actions]] = logits[games, actions]
    return np.take_along_axis(standard, target.standard_actions(states), axis=1)
