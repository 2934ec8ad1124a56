"""Summing rows along a graph's edges, which is all that our networks need beside matrix products.

A batch of small graphs is one matrix with a row for each node, and no padding.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Floats, Integers
from ..core.jit import kernel

# Allocate a large block and free it at once. From then on, glibc keeps smaller blocks for reuse.
# Otherwise it returns each forward pass's activations to the system, and the page faults that
# follow can take a fifth of the time.
np.empty(2**24, np.uint8)


def add_rows(totals: Tensor, targets: Integers, rows: Tensor, sources: Integers) -> Tensor:
    """Add `rows[sources[edge]]` to `totals[targets[edge]]` for each edge, in place.

    Args:
        totals: [any, width], contiguous.
        targets: int64 [edges]. They are not checked, and must be in range.
        rows: [any, width].
        sources: as `targets`.

    Returns:
        `totals`.
    """
    if not rows.is_cpu:
        targets_on_device = torch.from_numpy(targets).to(rows.device)
        return totals.index_add_(0, targets_on_device, rows[torch.from_numpy(sources)])

    if torch.is_grad_enabled():
        return _AddRows.apply(totals, targets, rows, sources)  # type: ignore[no-untyped-call]

    # A search makes many small calls, so it is spared the overhead of an autograd function.
    _add_rows(totals.numpy(), targets, rows.detach().contiguous().numpy(), sources)
    return totals


class _AddRows(torch.autograd.Function):
    """`add_rows` with gradients, on a CPU.

    There, `index_add_` of a gathered copy would cost more than the matrix products round it.
    """

    @staticmethod
    def forward(
        context: Any, totals: Tensor, targets: Integers, rows: Tensor, sources: Integers
    ) -> Tensor:
        context.mark_dirty(totals)
        context.targets = targets
        context.sources = sources
        context.rows_shape = rows.shape
        _add_rows(totals.detach().numpy(), targets, rows.detach().contiguous().numpy(), sources)
        return totals

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, None]:
        # The gradient flows along the same edges, from their targets back to their sources.
        rows_gradient = gradient.new_zeros(context.rows_shape)
        _add_rows(
            rows_gradient.numpy(), context.sources, gradient.contiguous().numpy(), context.targets
        )
        return gradient, None, rows_gradient, None


@kernel
def _add_rows(totals: Floats, targets: Integers, rows: Floats, sources: Integers) -> None:
    for edge in range(len(targets)):
        total = totals[targets[edge]]
        row = rows[sources[edge]]
        for column in range(len(row)):
            total[column] += row[column]
