"""What all networks share. A network is called on states, and works out its own inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..core.arrays import Array, Floats, States
from ..core.checks import whole_number
from ..envs.game import Game
from ..envs.solitaire.game import Solitaire

MAX_WIDTH = 2048
MAX_LAYERS = 32


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Let torch use this many threads, and restore the caller's setting afterwards."""
    previous_count = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(previous_count)


@contextmanager
def inference() -> Iterator[None]:
    """Run torch without gradients, on one thread.

    On networks this small, more threads gain little, stall on a busy machine, and hang in a
    forked process.
    """
    with torch_threads(1), torch.inference_mode():
        yield


class Network(nn.Module):
    """A torch module that reads the states of one game.

    Attributes:
        game: the game whose states it reads.
        architecture: what a checkpoint stores in order to make the network again.
    """

    # How many states `predict` evaluates at once. More would fall out of the processor's cache.
    states_per_pass: ClassVar[int] = 512

    def __init__(self, game: Game, width: int, layers: int) -> None:
        super().__init__()
        self.game = game
        self.architecture: dict[str, Any] = {
            "name": type(self).__name__,
            "width": whole_number("width", width, 1, MAX_WIDTH),
            "layers": whole_number("layers", layers, 1, MAX_LAYERS),
        }

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return next(self.parameters()).device

    def tensor(self, array: Array) -> Tensor:
        """The array as a tensor on the network's device."""
        return torch.from_numpy(array).to(self.device)


class PolicyValueNetwork(Network):
    """A network whose `forward(states)` gives logits [games, actions] and values [games]."""

    @inference()
    def predict(self, states: States) -> tuple[Floats, Floats]:
        """Evaluate positions for an agent, without gradients.

        Args:
            states: [games, state size].

        Returns:
            Unmasked logits [games, actions], and values [games] for the player to move.
        """
        logits = np.empty((len(states), self.game.actions), np.float32)
        values = np.empty(len(states), np.float32)
        for start in range(0, len(states), self.states_per_pass):
            part = slice(start, start + self.states_per_pass)
            part_logits, part_values = self(states[part])
            logits[part] = part_logits.cpu().numpy()
            values[part] = part_values.cpu().numpy()
        return logits, values


class ValueNetwork(Network):
    """A solitaire network whose `forward(states)` gives the logit of a win, [games]."""

    game: Solitaire

    @inference()
    def predict(self, states: States) -> Floats:
        """Evaluate positions for an agent, without gradients.

        Args:
            states: [games, state size], showing only what the player sees. None may be won already.

        Returns:
            The chance of winning from each, [games].
        """
        chances = np.empty(len(states))
        for start in range(0, len(states), self.states_per_pass):
            part = slice(start, start + self.states_per_pass)
            logits = self(states[part])
            chances[part] = logits.cpu().double().sigmoid().numpy()
        return chances
