"""Bit tricks for kernels."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .jit import inline


def _instruction(generate: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(typing_context: Any, value: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, arguments: generate(
            builder, arguments[0]
        )

    declare: Any = intrinsic
    return declare(typed)


count_bits = _instruction(lambda builder, bits: builder.ctpop(bits))
lowest_bit = _instruction(
    lambda builder, bits: builder.cttz(bits, ir.IntType(1)(True))
)  # its place; there must be one


@inline
def nth_bit(bits: int, skipped: int) -> int:
    """The place of a set bit, after so many lower ones. By halving, with no branch to mispredict."""
    place = 0
    for width in (32, 16, 8, 4, 2, 1):
        lower = count_bits(bits >> place & (1 << width) - 1)
        beyond = skipped >= lower
        place, skipped = place + width * beyond, skipped - lower * beyond
    return place
