"""Sets of up to 64 things as the bits of an integer, for kernels. Bit 0 is the lowest."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .jit import inline

# What an instruction's definition returns: its signature, and a function that emits its LLVM code.
Definition = tuple[object, Callable[..., object]]


def instruction(define: Callable[..., Definition | None]) -> Callable[..., int]:
    """Make a Numba intrinsic: machine code that only kernels can call.

    Numba calls `define` while compiling, with a typing context and the types of the arguments. It
    returns None to refuse those types. A kernel passes only the arguments after the context.
    """
    return intrinsic(define)


@instruction
def count_bits(typing_context: object, bits: object) -> Definition:
    """The number of set bits."""

    def emit(context: object, builder: Any, signature: object, arguments: Any) -> object:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


@instruction
def lowest_bit(typing_context: object, bits: object) -> Definition:
    """The place of the lowest set bit. There must be one."""

    def emit(context: object, builder: Any, signature: object, arguments: Any) -> object:
        undefined_for_zero = ir.IntType(1)(True)
        return builder.cttz(arguments[0], undefined_for_zero)

    return types.int64(types.int64), emit


@inline
def nth_bit(bits: int, skipped: int) -> int:
    """The place of the set bit that has `skipped` set bits below it."""
    # A binary search. It multiplies by a boolean so that there is no branch to mispredict.
    place = 0
    for width in (32, 16, 8, 4, 2, 1):
        lower_half = (bits >> place) & ((1 << width) - 1)
        lower_count = count_bits(lower_half)
        in_upper_half = skipped >= lower_count
        place += width * in_upper_half
        skipped -= lower_count * in_upper_half
    return place
