"""A module's outputs on a few positions, by which a checkpoint knows its network again.

Names and shapes cannot tell a network from its ablation, or from an edited copy. What it computes
can. The observations are stored with the outputs, so that no later change to the games' random
starts can move them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..core.arrays import Booleans, Floats, Observations, States
from ..core.global_rngs import borrowed_globals
from ..envs.game import Game
from ..envs.solitaire.game import Solitaire
from .base import torch_threads
from .module_state import load_state, snapshot
from .user_module import PlainNetwork

_SEED = 0
_POSITIONS = 12
_SOLITAIRE_CARDS = (None, 40, 24, 8)  # left in the starts; None is a whole deal

# The share by which an output may differ on another machine. Another CPU moves a float32 by about
# a millionth. GPUs may multiply with 10 bits, and bfloat16 has 8.
_CPU_TOLERANCE = 1e-3
_ACCELERATOR_TOLERANCE = 1e-2
_HALF_PRECISION_TOLERANCE = 5e-2
_LEAST_SCALE = 0.1  # since an output near zero may be the difference of much larger numbers

# A module that is random even in evaluation mode is known by its mean, since another device or
# another torch draws other numbers.
_DRAWS = 32
_STANDARD_ERRORS = 6


@dataclass(frozen=True)
class Probe:
    """What a module gave for some positions. `take_probe` makes one.

    Attributes:
        observations: [positions, observation size], in the module's encoding.
        masks: [positions, actions]. Only the logits of legal actions count.
        outputs: [positions, actions + 1], the logits and then the value.
        noise: the largest standard deviation of a logit and of a value, or zeros.
        tolerance: the share by which rounding may move an output.
    """

    observations: Observations
    masks: Booleans
    outputs: Floats
    noise: tuple[float, float]
    tolerance: float

    def to_json(self) -> dict[str, Any]:
        return {
            "observations": _short_lists(self.observations),
            "masks": self.masks.astype(int).tolist(),
            "outputs": _short_lists(self.outputs),
            "noise": list(self.noise),
            "tolerance": self.tolerance,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], game: Game) -> Self:
        """Read what `to_json` gave. Anything else is a KeyError, a TypeError or a ValueError."""
        positions = len(stored["observations"])
        observations = np.array(stored["observations"], np.float32)
        logit_noise, value_noise = stored["noise"]
        if positions == 0:
            raise ValueError("the probe is empty")
        return cls(
            observations=observations.reshape(positions, game.observation_size),
            masks=np.array(stored["masks"], bool).reshape(positions, game.actions),
            outputs=np.array(stored["outputs"], np.float32).reshape(positions, game.actions + 1),
            noise=(float(logit_noise), float(value_noise)),
            tolerance=float(stored["tolerance"]),
        )

    def misfit(self, network: PlainNetwork) -> float:
        """How far a network's outputs are from these. Up to 1, rounding and noise explain it."""
        misfit = self._misfit(network)
        if misfit > 1:
            # It may have cached something that it worked out from its first weights.
            _clear_caches(network, self.observations)
            misfit = self._misfit(network)
        return misfit

    def _misfit(self, network: PlainNetwork) -> float:
        draws = _draw_outputs(network, self.observations, self.masks, at_random=any(self.noise))
        gaps = np.abs(draws.mean(axis=0) - self.outputs)

        tolerance = max(self.tolerance, _device_tolerance(network))
        sizes = np.abs(self.outputs)
        typical_size = np.median(sizes[_counted(self.masks)])
        rounding = tolerance * (sizes + typical_size + _LEAST_SCALE)

        logit_noise, value_noise = self.noise
        noise = np.append(np.full(self.masks.shape[1], logit_noise), value_noise)
        error_of_a_gap = noise * np.sqrt(2 / _DRAWS)  # each of the two means has its own error
        return float((gaps / (rounding + _STANDARD_ERRORS * error_of_a_gap)).max())

    def fits(self, network: PlainNetwork) -> bool:
        """Whether a network computes these outputs."""
        return self.misfit(network) <= 1


def take_probe(network: PlainNetwork) -> Probe:
    """Record a network's outputs. It and the global generators are left as they were."""
    states = probe_states(network.game)
    observations = network.encoded.observe(states)
    masks = network.encoded.legal(states)
    draws = _draw_outputs(network, observations, masks, at_random=False)
    if not np.array_equal(draws[0], draws[1]):
        draws = _draw_outputs(network, observations, masks, at_random=True)

    deviations = draws.std(axis=0)
    tolerance = _device_tolerance(network)
    if _uses_half_precision(network, observations):
        tolerance = _HALF_PRECISION_TOLERANCE
    return Probe(
        observations=observations,
        masks=masks,
        outputs=draws.mean(axis=0),
        noise=(float(deviations[:, :-1].max()), float(deviations[:, -1].max())),
        tolerance=tolerance,
    )


def functions_used(network: PlainNetwork) -> list[str]:
    """The names of the torch functions that a network calls in play, in alphabetical order.

    They are neither counted nor ordered by call, as that may depend on the weights, and so on the
    seed: a mixture of experts skips those that it does not need.
    """
    observations = network.encoded.observe(probe_states(network.game))
    return sorted(_watch_a_call(network, observations).functions)


@cache
def probe_states(game: Game) -> States:
    """A few unfinished games, from the first moves to the last, [positions, state size]."""
    if isinstance(game, Solitaire):
        count = _POSITIONS // len(_SOLITAIRE_CARDS)
        starts = [replace(game, cards=cards).initial(count, _SEED) for cards in _SOLITAIRE_CARDS]
        states = np.concatenate(starts)
        return states[~game.done(states)]

    rng = np.random.default_rng(_SEED)
    last_ply = game.actions - 2  # every circle is filled but one
    states = game.initial(_POSITIONS)
    plies = np.linspace(0, last_ply, _POSITIONS).round()
    for ply in range(last_ply):
        going = plies > ply
        legal = game.legal(states[going])
        moves = np.where(legal, rng.random(legal.shape), -1).argmax(axis=1)
        states[going], _, _ = game.step(states[going], moves)
    return states


def _draw_outputs(
    network: PlainNetwork, observations: Observations, masks: Booleans, at_random: bool
) -> Floats:
    """The outputs of several calls, [draws, positions, actions + 1]. Illegal logits are zero.

    Two calls are enough to show whether a module is random.
    """
    draws = []
    with _leaving_no_trace(network), torch.no_grad():
        for _ in range(_DRAWS if at_random else 2):
            logits, values = network.call_module(observations)
            draws.append(torch.column_stack([logits, values]).cpu().numpy())

    # JSON has no infinities, and a module may well rule a move out with one.
    finite = np.nan_to_num(np.stack(draws))
    return np.where(_counted(masks), finite, 0).astype(float)


def _clear_caches(network: PlainNetwork, observations: Observations) -> None:
    """Call a module as an update does, which is how it learns that its weights are changing."""
    # Under a user's own algorithm, it may never have been able to run so.
    with _leaving_no_trace(network), torch.enable_grad(), suppress(Exception):
        network.call_module(observations)


@contextmanager
def _leaving_no_trace(network: PlainNetwork) -> Iterator[None]:
    """Put back the generators and the module's state, as some modules count their calls."""
    state = snapshot(network)
    with borrowed_globals(_SEED, device=network.device), torch_threads(1):
        yield
    load_state(network, state)


def _counted(masks: Booleans) -> Booleans:
    """Which outputs count, [positions, actions + 1]: the legal actions' logits, and the values."""
    return np.column_stack([masks, np.ones(len(masks), bool)])


def _device_tolerance(network: PlainNetwork) -> float:
    return _CPU_TOLERANCE if network.device.type == "cpu" else _ACCELERATOR_TOLERANCE


def _uses_half_precision(network: PlainNetwork, observations: Observations) -> bool:
    """Whether any step of a call has a 16-bit result, as under autocast."""
    return bool(_watch_a_call(network, observations).dtypes & {torch.bfloat16, torch.float16})


def _watch_a_call(network: PlainNetwork, observations: Observations) -> "_Watcher":
    watcher = _Watcher()
    with (
        _leaving_no_trace(network),
        torch.compiler.set_stance("force_eager"),  # compiled steps cannot be watched
        torch.no_grad(),
        watcher,
    ):
        network.call_module(observations)
    return watcher


class _Watcher(TorchFunctionMode):
    """Notes which of torch's functions give tensors, and the dtypes of those."""

    def __init__(self) -> None:
        super().__init__()
        self.functions: set[str] = set()
        self.dtypes: set[torch.dtype] = set()

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor):
            self.functions.add(getattr(func, "__name__", ""))
            self.dtypes.add(result.dtype)
        return result


def _short_lists(rows: Floats) -> list[list[float]]:
    """Each number as the shortest decimal that gives back its float32."""
    return [[float(str(number)) for number in row] for row in rows.astype(np.float32)]
