"""What our networks share. They read the kernels' states, and work out their own features."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..core.arrays import Array
from ..core.checks import whole_number
from ..envs.game import Game

MAX_WIDTH, MAX_LAYERS = 2048, 32
SLICE = 512  # states in one pass: more would fall out of the processor's cache


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def inference() -> Iterator[None]:
    """On networks this small more threads gain little, stall on a busy machine, and hang in a forked process."""
    with torch_threads(1), torch.inference_mode():
        yield


class Network(nn.Module):
    def __init__(self, game: Game, width: int, layers: int) -> None:
        super().__init__()
        self.game = game
        self.architecture: dict[str, Any] = {
            "name": type(self).__name__,
            "width": whole_number("width", width, 1, MAX_WIDTH),
            "layers": whole_number("layers", layers, 1, MAX_LAYERS),
        }

    def tensor(self, array: Array) -> Tensor:
        """The array, on the network's device."""
        return torch.from_numpy(array).to(next(self.parameters()).device)


class PolicyValueNetwork(Network):
    """Its `forward(states)` gives a logit for each action, and a value."""

    @inference()
    def predict(self, states: Array) -> tuple[Array, Array]:
        logits, values = (
            np.empty((len(states), self.game.actions), np.float32),
            np.empty(len(states), np.float32),
        )
        for start in range(0, len(states), SLICE):
            part = slice(start, start + SLICE)
            logits[part], values[part] = (output.cpu().numpy() for output in self(states[part]))
        return logits, values


def perceptron(inputs: int, width: int, layers: int) -> nn.Sequential:
    """Hidden layers that halve in width, then one output."""
    stack = nn.Sequential()
    for _ in range(layers):
        stack.extend([nn.Linear(inputs, width), nn.ReLU(inplace=True)])
        inputs, width = width, max(width // 2, 1)
    return stack.append(nn.Linear(inputs, 1))
