"""Carrying a pencil network's weights to a board of another size."""

from collections.abc import Callable
from pathlib import Path

import torch

from ..core.checks import InputError
from ..core.global_rngs import seeded
from ..envs.game import Game
from .base import Network
from .module_state import load_state, saved_state, without_compilation


def on_another_board(
    path: Path, trained: Network, game: Game, make_network: Callable[[Game], Network], seed: int
) -> Network:
    """Make a network with all that `trained` has learned, and with another board's constants.

    A buffer that training has not changed, such as an adjacency matrix, is such a constant.

    Args:
        path: the checkpoint, for messages.
        trained: the network in it.
        game: the other board.
        make_network: makes an untrained network of the same kind, for any board.
        seed: the run's, with which a module draws the same random constants again.

    Returns:
        The network for `game`. The global generators are left as they were.

    Raises:
        InputError: if something that was learned depends on the board's size.
    """
    with seeded(torch.device("cpu"), seed):
        untrained = make_network(trained.game)
    with seeded(torch.device("cpu"), seed):
        target = make_network(game)

    trained_state = saved_state(trained)
    first_state = saved_state(untrained)
    state = saved_state(target)

    parameters = _parameter_names(trained) | _parameter_names(target)
    learned = set(parameters)
    for name, tensor in trained_state.items():
        if name not in first_state or not torch.equal(tensor, first_state[name]):
            learned.add(name)

    for name in sorted(learned):
        if name in trained_state and name in state:
            fits = trained_state[name].shape == state[name].shape
        else:
            fits = name not in parameters  # it may be a float that training changed
        if not fits:
            raise InputError(
                f"{path} cannot play {game}: what it learned in "
                f"{name.removeprefix('module.')} depends on the board's size"
            )
        state[name] = trained_state[name]
    load_state(target, state)
    return target


def _parameter_names(network: Network) -> set[str]:
    return {without_compilation(name) for name, _ in network.named_parameters()}
