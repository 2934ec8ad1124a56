"""Saving, restoring and copying any ordinary torch module."""

import copy
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from .packing import pack, unpack

Module = TypeVar("Module", bound=nn.Module)

_COMPILED_CHILD = "_orig_mod"  # where `torch.compile` keeps the module that it wraps
_CHANGED_FLOAT = "changed float "  # begins the name under which such an attribute is saved

# What releases up to 0.2.0 stored as the class of any compiled or scripted module.
_WRAPPER_NAMES = ("OptimizedModule", "RecursiveScriptModule", "TopLevelTracedModule")


def is_compiled(module: nn.Module) -> bool:
    """Whether this is the wrapper that `torch.compile` puts round a module."""
    return _COMPILED_CHILD in dict(module.named_children())


def uncompiled(module: nn.Module) -> nn.Module:
    """The module inside a compiled one, and any other module itself."""
    return module.get_submodule(_COMPILED_CHILD) if is_compiled(module) else module


def without_compilation(name: str) -> str:
    """The name that a weight would have if no part of its module were compiled."""
    return name.replace(f"{_COMPILED_CHILD}.", "")


def class_name(module: nn.Module) -> str:
    """The name of the class that the user wrote, even if it has been compiled or scripted."""
    # TorchScript is being taken out of torch.
    if isinstance(module, getattr(torch.jit, "ScriptModule", ())):
        return str(module.original_name)
    return type(uncompiled(module)).__name__


def is_same_class(stored_name: object, name: object) -> bool:
    """Whether a stored file may mean the class that `class_name` calls `name`."""
    return stored_name == name or stored_name in _WRAPPER_NAMES


def float_attributes(module: nn.Module) -> dict[str, float]:
    """The floats in plain attributes of a module and its layers, named as weights are."""
    floats = {}
    for prefix, layer in _layers(module):
        for name, value in vars(layer).items():
            if isinstance(value, float | np.floating):
                floats[prefix + name] = float(value)
    return floats


def saved_state(module: nn.Module) -> dict[str, Tensor]:
    """A module's `state_dict` as dense tensors, the same whether it is compiled or not.

    If the module noted its `first_floats`, then those that have changed since are saved too, such
    as an annealed temperature. Other plain attributes are not, since a flag or a count often
    describes a cache that would be missing.
    """
    state = {without_compilation(name): value for name, value in module.state_dict().items()}
    first_floats = getattr(module, "first_floats", None)
    if first_floats is not None:
        for name, value in float_attributes(module).items():
            if value != first_floats.get(name):
                state[_CHANGED_FLOAT + name] = torch.tensor(value, dtype=torch.float64)
    return pack(state)


def load_state(module: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    """Put back what `saved_state` gave.

    Args:
        module: on any device.
        tensors: on the CPU.

    Raises:
        RuntimeError: if their names or shapes are not the module's.
    """
    stored = {without_compilation(name): value for name, value in unpack(tensors).items()}
    _take_changed_floats(module, stored)
    _resize_buffers(module, stored)

    own_state = module.state_dict()
    own_names = {without_compilation(name): name for name in own_state}
    state = OrderedDict((own_names.get(name, name), value) for name, value in stored.items())
    # Without its layers' versions, torch would take this for a state in their oldest formats.
    state._metadata = getattr(own_state, "_metadata", None)  # type: ignore[attr-defined]
    module.load_state_dict(state)


def _layers(module: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    """The module and each one within it, with the prefix of its weights' names."""
    for path, layer in module.named_modules():
        if not is_compiled(layer):
            prefix = without_compilation(f"{path}.") if path else ""
            yield prefix, layer


def _take_changed_floats(module: nn.Module, stored: dict[str, Any]) -> None:
    """Move each saved float out of `stored`, and into its attribute. One that fits none stays."""
    layers = dict(_layers(module))
    for key in [key for key in stored if key.startswith(_CHANGED_FLOAT)]:
        path, dot, name = key.removeprefix(_CHANGED_FLOAT).rpartition(".")
        layer = layers.get(path + dot)
        if layer is not None and isinstance(getattr(layer, name, None), Real | None):
            setattr(layer, name, float(stored.pop(key)))


def _resize_buffers(module: nn.Module, stored: Mapping[str, Any]) -> None:
    """Make room for the buffers that were first set, or that grew, as the module was used."""
    device = next(module.parameters()).device
    for prefix, layer in _layers(module):
        for name, buffer in list(layer._buffers.items()):  # `named_buffers` leaves out any None
            value = stored.get(prefix + name)
            if isinstance(value, Tensor) and (buffer is None or buffer.shape != value.shape):
                setattr(layer, name, torch.empty_like(value, device=device))
            elif buffer is not None and buffer.layout == torch.strided and 0 in buffer.stride():
                # A view from `expand` or `meshgrid` repeats its memory, and cannot be written to.
                setattr(layer, name, buffer.contiguous())


def snapshot(module: nn.Module) -> dict[str, Tensor]:
    """A copy on the CPU of what `saved_state` gives."""
    state = saved_state(module)
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in state.items()}


def copy_module(module: Module) -> Module:
    """As `copy.deepcopy`, which refuses any module that has kept a tensor from an update."""
    with _DetachingCopies():
        return copy.deepcopy(module)


class _DetachingCopies(TorchFunctionMode):
    """Copies a tensor that has a gradient's history without that history."""

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if func is Tensor.__deepcopy__:
            tensor = args[0]
            if not tensor.is_leaf or tensor.layout != torch.strided:  # nor can it copy all sparse
                return tensor.detach().clone()
        return func(*args, **(kwargs or {}))
