"""Bit tricks for kernels, each one processor instruction."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _instruction(generate: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(typing_context: Any, value: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, arguments: generate(builder, arguments[0])

    declare: Any = intrinsic
    return declare(typed)


count_bits = _instruction(lambda builder, bits: builder.ctpop(bits))
lowest_bit = _instruction(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(True)))  # its place; there must be one
