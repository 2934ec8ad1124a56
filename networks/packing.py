"""Any ordinary state as dense tensors by name, which is all that a safetensors file holds.

A dense tensor keeps its name. Any other value NAME, such as a module's extra state, becomes the
bytes of a JSON text "NAME#json", with the tensors inside it as "NAME#0", "NAME#1" and so on.
Nothing is pickled, so only the types that are listed here come back.
"""

import json
from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.checks import InputError, brief

_JSON_SUFFIX = "#json"
_SEQUENCES: dict[str, type] = {"list": list, "tuple": tuple}
_SPARSE_LAYOUTS = {
    "coo": torch.sparse_coo,
    "csr": torch.sparse_csr,
    "csc": torch.sparse_csc,
}
_NUMERIC_KINDS = "biuf"  # of NumPy's dtypes


def pack(values: Mapping[str, object]) -> dict[str, Tensor]:
    """Turn values into dense tensors.

    Args:
        values: by name. Each is a tensor, a NumPy array, a number, a text, None, or a list, tuple,
            deque or dict of those.

    Returns:
        Tensors by name. They may share memory with the values.

    Raises:
        InputError: if a value is of any other type.
    """
    tensors = {}
    for name, value in values.items():
        if isinstance(value, Tensor) and value.layout == torch.strided:
            tensors[name] = value
            continue

        inner: list[Tensor] = []
        try:
            text = json.dumps(_encode(value, inner))
        except TypeError as error:
            raise InputError(
                f"{brief(name)} holds {error}, which cannot be saved: use tensors, arrays, "
                "numbers and texts, or lists and dicts of them"
            ) from None
        tensors[name + _JSON_SUFFIX] = torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
        for index, tensor in enumerate(inner):
            tensors[f"{name}#{index}"] = tensor
    return tensors


def unpack(tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """Undo `pack`.

    Args:
        tensors: what `pack` gave, on the CPU.

    Returns:
        The values by name.

    Raises:
        ValueError, LookupError, TypeError: if `pack` did not make these tensors.
    """
    values: dict[str, Any] = dict(tensors)
    for key in tensors:
        if not key.endswith(_JSON_SUFFIX):
            continue
        name = key.removesuffix(_JSON_SUFFIX)
        encoded = json.loads(values.pop(key).numpy().tobytes())
        inner: list[Tensor] = []
        while f"{name}#{len(inner)}" in values:
            inner.append(values.pop(f"{name}#{len(inner)}"))
        values[name] = _decode(encoded, inner)
    return values


def _encode(value: object, tensors: list[Tensor]) -> object:
    """A JSON scalar, or a list that begins with the kind of value. Tensors go into `tensors`."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in _NUMERIC_KINDS:
        tensors.append(torch.from_numpy(np.array(value, order="C")))
        return ["array" if isinstance(value, np.ndarray) else "scalar", len(tensors) - 1]
    if isinstance(value, Tensor):
        tensors.append(value.to_dense())
        layout_names = {layout: name for name, layout in _SPARSE_LAYOUTS.items()}
        return [layout_names.get(value.layout, "tensor"), len(tensors) - 1]

    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        kind = "list" if isinstance(value, list) else "tuple"
        return [kind, [_encode(item, tensors) for item in value]]
    if isinstance(value, deque):
        return ["deque", _encode((list(value), value.maxlen), tensors)]
    if isinstance(value, Mapping):
        kind = "counter" if isinstance(value, Counter) else "dict"
        return [kind, _encode(list(value.items()), tensors)]
    raise TypeError(f"an object of type {type(value).__name__}")


def _decode(encoded: Any, tensors: list[Tensor]) -> Any:
    if not isinstance(encoded, list):
        return encoded

    kind, content = encoded
    if kind == "tensor":
        return tensors[content]
    if kind == "array":
        return tensors[content].numpy()
    if kind == "scalar":
        return tensors[content].numpy()[()]
    if kind in _SPARSE_LAYOUTS:
        return tensors[content].to_sparse(layout=_SPARSE_LAYOUTS[kind])
    if kind == "deque":
        items, most_items = _decode(content, tensors)
        return deque(items, most_items)
    if kind == "dict":
        return dict(_decode(content, tensors))
    if kind == "counter":
        return Counter(dict(_decode(content, tensors)))
    return _SEQUENCES[kind](_decode(item, tensors) for item in content)
