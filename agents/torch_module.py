"""A bare torch module as an agent. It reads observations, and gives logits and values."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from ..core.arrays import Actions, Booleans, Floats, Observations
from ..core.checks import InputError, UserCodeError
from ..core.global_rngs import borrowed_globals
from ..envs.game import Game
from ..networks.base import torch_threads
from .base import Agent, BaseAgent
from .encoded import EncodedAgent
from .search.evaluator import finite

_TRIAL_BATCH = 3  # how many observations a module is tried on


def module_agent(module: nn.Module, game: Game) -> Agent:
    """Make an agent of a module. A trial in each encoding shows which one it reads.

    Args:
        module: takes observations [batch, size], and gives logits [batch, actions] and values.
        game: the standard game that it is to play.

    Returns:
        An agent for `game`, which shares the module and so follows its later training.

    Raises:
        InputError: if its outputs fit no encoding of the game.
        UserCodeError: if it raises in each.
    """
    failures = []
    for encoded in game.encodings():
        agent = ModuleAgent(module, encoded)
        try:
            _give_trial(agent)
        except InputError as failure:
            failures.append(failure)
        else:
            return agent if encoded == game else EncodedAgent(agent, encoded)

    # If it could read one of the encodings, its outputs there are what is wrong.
    wrong_outputs = [failure for failure in failures if not isinstance(failure, UserCodeError)]
    raise (wrong_outputs or failures)[0]


class ModuleAgent(BaseAgent[Game]):
    """Plays the legal action with the module's highest logit.

    Args:
        module: the user's own, which is left as it was after each call.
        game: the game, in the encoding that the module reads.
    """

    def __init__(self, module: nn.Module, game: Game) -> None:
        super().__init__(game)
        self.module = module

    def outputs(self, observations: Observations) -> tuple[Floats, Floats]:
        """The module's logits [games, actions] and values [games], for a batch of observations."""
        # Not inference mode, since a tensor that the module kept could never be trained through.
        with _in_eval_mode(self.module), torch.no_grad(), torch_threads(1):
            outputs = self.module(_as_input(self.module, observations))
        self._check_shapes(outputs, len(observations))
        logits, values = (output.detach().cpu().double().numpy() for output in outputs)
        return logits, values.reshape(len(observations))

    def _choose(self, observations: Observations, masks: Booleans) -> Actions:
        logits, _ = self.outputs(observations)
        is_ruled_out = np.isneginf(logits)  # as by a module that does its own masking
        finite(logits[masks & ~is_ruled_out])
        return self._best(logits, masks)

    def _check_shapes(self, outputs: object, batch: int) -> None:
        parts = outputs if isinstance(outputs, tuple | list) else [outputs]
        shapes = [_shape_or_type(part) for part in parts]
        logits_shape = [batch, self.game.actions]
        has_logits = len(shapes) == 2 and shapes[0] == logits_shape
        # A value head that ends in `squeeze()` gives a single number for a batch of one.
        if has_logits and isinstance(parts[1], Tensor) and parts[1].numel() == batch:
            return
        returned = ", ".join(str(shape) for shape in shapes)
        raise InputError(
            f"the module {type(self.module).__name__} must return logits "
            f"[batch, {self.game.actions}] and values [batch], "
            f"but for a batch of {batch} it returned {returned}"
        )


def _give_trial(agent: ModuleAgent) -> None:
    game = agent.game
    observations = game.observe(game.initial(_TRIAL_BATCH, seed=0))
    try:
        with borrowed_globals(0):  # which a module may draw from
            agent.outputs(observations)
    except InputError:
        raise
    except Exception as error:
        raise UserCodeError(
            f"the module {type(agent.module).__name__} must read observations "
            f"[batch, {game.observation_size}] of {game}: {type(error).__name__}: {error}"
        ) from error


@contextmanager
def _in_eval_mode(module: nn.Module) -> Iterator[None]:
    """Turn off dropout and the like, and then give each part back the mode that it had."""
    modes = {part: part.training for part in module.modules()}
    if not any(modes.values()):
        yield
        return

    module.eval()
    try:
        yield
    finally:
        module.train(modes[module])  # its own `train` may do more than set the flags
        for part, was_training in modes.items():
            part.training = was_training


def _as_input(module: nn.Module, observations: Observations) -> Tensor:
    """A copy of the observations, with the dtype and the device of the module's weights."""
    for weights in chain(module.parameters(), module.buffers()):
        if weights.is_floating_point():
            return torch.tensor(observations, dtype=weights.dtype, device=weights.device)
    return torch.tensor(observations)


def _shape_or_type(output: object) -> list[int] | str:
    if isinstance(output, Tensor):
        return list(output.shape)
    return type(output).__name__
