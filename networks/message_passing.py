"""Summing rows along a graph's edges, which is all that our networks need beside matrix products.

A batch of small graphs is one matrix with a row for each node, and no padding.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Array
from ..core.jit import kernel

# Once a block this large has been freed, glibc keeps smaller ones for reuse. Until then it returns each forward pass's
# activations to the system, and the page faults that follow can take a fifth of the time.
np.empty(2**24, np.uint8)


def add_rows(totals: Tensor, targets: Array, rows: Tensor, sources: Array) -> Tensor:
    """Add `rows[sources[edge]]` to `totals[targets[edge]]` for each edge, in place, and return `totals`.

    Args:
        totals: [any, width], contiguous.
        targets: int64 [edges], which must be in range.
        rows: [any, width].
        sources: as `targets`.
    """
    if not rows.is_cpu:
        return totals.index_add_(
            0, torch.from_numpy(targets).to(rows.device), rows[torch.from_numpy(sources)]
        )
    if torch.is_grad_enabled():
        return _AddRows.apply(totals, targets, rows, sources)  # type: ignore[no-untyped-call]
    _add_rows(
        totals.numpy(), targets, rows.detach().contiguous().numpy(), sources
    )  # a search makes many small calls
    return totals


class _AddRows(torch.autograd.Function):
    """On a CPU, `index_add_` of a gathered copy would cost more than the matrix products round it."""

    @staticmethod
    def forward(
        context: Any, totals: Tensor, targets: Array, rows: Tensor, sources: Array
    ) -> Tensor:
        context.mark_dirty(totals)
        context.edges, context.shape = (targets, sources), rows.shape
        _add_rows(totals.detach().numpy(), targets, rows.detach().contiguous().numpy(), sources)
        return totals

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, None]:
        targets, sources = context.edges
        for_rows = gradient.new_zeros(context.shape)
        _add_rows(for_rows.numpy(), sources, gradient.contiguous().numpy(), targets)
        return gradient, None, for_rows, None


@kernel
def _add_rows(totals: Array, targets: Array, rows: Array, sources: Array) -> None:
    for edge in range(len(targets)):
        total, row = totals[targets[edge]], rows[sources[edge]]
        for column in range(len(row)):
            total[column] += row[column]
