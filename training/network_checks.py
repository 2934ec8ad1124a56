"""A rehearsal of all that training will ask of a user's network, before anything is written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from ..core.arrays import States
from ..core.checks import InputError, UserCodeError
from ..networks.module_state import load_state, snapshot
from ..networks.probe import probe_states, take_probe
from ..networks.user_module import PlainNetwork

_TRAINABLE_DTYPES = (torch.float32, torch.float64, torch.bfloat16)
_UPDATES = 2  # a tensor that is wrongly carried from one update to the next fails in the second
_SHRINKAGE = 0.9


def rehearse(make_network: Callable[[], PlainNetwork], with_updates: bool) -> None:
    """Play, update, save and load a network that is made for the purpose.

    Args:
        make_network: makes the run's network as it is at the start. The caller seeds the global
            generators for the rehearsal's own use.
        with_updates: whether it must suit the built-in algorithms' updates. A user's algorithm
            may learn in any way.

    Raises:
        InputError: if the network cannot work.
        UserCodeError: if its code raises.
    """
    network = make_network()
    first_state = _saved(network)
    states = probe_states(network.game)

    with _blaming(network, "play"), torch.no_grad():
        _check_finite(network, states, "before any training")
        network.call_module(network.encoded.observe(states[:1]))
    if with_updates:
        _check_parameters(network)
        for _ in range(_UPDATES):
            _check_update(network, states)
        _move_weights(network)
    _check_loading(network, make_network())

    # A user's function may give the same module, or the same layers, each time that it is called.
    network.zero_grad()
    load_state(network, first_state)


def _saved(network: PlainNetwork) -> dict[str, Tensor]:
    try:
        return snapshot(network)
    except InputError as error:
        raise InputError(f"in the network {network.name}, {error}") from None


def _check_finite(network: PlainNetwork, states: States, when: str) -> None:
    observations, masks = network.encoded.view(states)
    logits, values = network.call_module(observations)
    outputs = values
    if network.has_policy:
        legal_logits = logits[network.tensor(masks).bool()]
        outputs = torch.cat([values, legal_logits])
    if not outputs.isfinite().all():
        raise InputError(
            f"the network {network.name} gives NaN or infinite outputs {when}: look at its first "
            "weights, and in its forward for a division by zero, or the log or root of zero or less"
        )


def _check_parameters(network: PlainNetwork) -> None:
    for name, weights in network.module.named_parameters():
        if weights.requires_grad and weights.dtype not in _TRAINABLE_DTYPES:
            raise InputError(
                f"the network {network.name} has {weights.dtype} weights in {name}, which the "
                "optimizers cannot train: use float32, float64 or bfloat16, or autocast"
            )


def _check_update(network: PlainNetwork, states: States) -> None:
    """Work out the gradients of the outputs that the algorithm learns from."""
    network.zero_grad()
    with _blaming(network, "learn"), torch.enable_grad():
        _check_finite(network, states, "in training mode, before any training")
        if network.has_policy:
            logits, values = network(states)
            total = logits[network.tensor(network.game.legal(states))].sum() + values.sum()
        else:
            total = network(states).sum()
        if not total.requires_grad:
            raise InputError(
                f"the network {network.name} cannot learn: the outputs that this algorithm uses "
                "depend on no parameter that requires a gradient"
            )
        total.backward()

    learning = {}
    for name, weights in network.module.named_parameters():
        if weights.grad is not None:
            learning[name] = weights.grad
    if not learning:
        raise InputError(
            f"the network {network.name} cannot learn: its outputs depend on none of its own "
            "parameters. Keep layers in attributes or in an nn.ModuleList, and not in a list"
        )

    for name, gradient in learning.items():
        if gradient.is_sparse:
            raise InputError(
                f"the network {network.name} has a sparse gradient for {name}, which the "
                "optimizers cannot use: make that layer with sparse=False"
            )
        if not gradient.isfinite().all():
            raise InputError(
                f"the network {network.name} has a NaN or infinite gradient for {name} before any "
                "training: look in its forward for a division by zero, or the log or root of zero"
            )


@torch.no_grad()
def _move_weights(network: PlainNetwork) -> None:
    """Stand in for an optimizer, in a way that takes no weight across zero."""
    for weights in network.parameters():
        if weights.grad is not None:
            weights.mul_(_SHRINKAGE)


def _check_loading(used: PlainNetwork, new: PlainNetwork) -> None:
    """Refuse a network whose checkpoints would be refused."""
    state = _saved(used)
    with _blaming(used, "be loaded from its own state_dict"):
        probe = take_probe(used)
        load_state(new, state)
        fits = probe.fits(new)
    if not fits:
        raise InputError(
            f"the network {used.name} could not be loaded again, as its outputs depend on "
            "something that is not in its state_dict: keep that in a buffer, or in extra state"
        )


@contextmanager
def _blaming(network: PlainNetwork, task: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise UserCodeError(
            f"the network {network.name} cannot {task}: {type(error).__name__}: {error}"
        ) from error
