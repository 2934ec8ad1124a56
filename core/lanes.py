"""SIMD for kernels: sixteen array entries at a time.

A board has too few entries for the compiler to think vector instructions worth it, yet copying
and scanning boards is most of a step's cost. So the instructions are written out here.
`copy_scaled`, `bits_equal` and `spread` are for use; all need contiguous arrays.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .arrays import Array, Integers
from .bits import Definition, instruction
from .jit import inline

LANES = 16


@inline
def copy_scaled(
    source: Integers, start: int, target: Array, place: int, count: int, scale: float | np.float32
) -> None:
    """Set `target[place:][:count]` to `source[start:][:count] * scale`."""
    if count < LANES:
        for offset in range(count):
            target[place + offset] = source[start + offset] * scale
        return

    last = count - LANES  # the last block may overlap the one before it, harmlessly
    for offset in range(0, last, LANES):
        _copy_block(source, start + offset, target, place + offset, scale)
    _copy_block(source, start + last, target, place + last, scale)


@inline
def bits_equal(source: Array, start: int, count: int, value: int) -> int:
    """A bit for each of `source[start:][:count]`, set where the entry equals `value`."""
    bits = 0
    if count < LANES:
        for offset in range(count):
            bits |= (source[start + offset] == value) << offset
        return bits

    last = count - LANES  # the last block may overlap the one before it, harmlessly
    for offset in range(0, last, LANES):
        bits |= _match_block(source, start + offset, value) << offset
    bits |= _match_block(source, start + last, value) << last
    return bits


# In the instructions below, a parameter is an argument's Numba type. The values reach `emit`.


@instruction
def spread(typing_context: object, bits: object, target: Any) -> Definition | None:
    """Write the low sixteen bits into the first sixteen entries of `target`, as 0 or 1."""
    if target.layout != "C":
        return None

    def emit(context: Any, builder: Any, signature: object, arguments: Any) -> None:
        bits_value, target_array = arguments
        low_bits = builder.trunc(bits_value, ir.IntType(LANES))
        flags = builder.bitcast(low_bits, ir.VectorType(ir.IntType(1), LANES))
        entries = builder.zext(flags, _block_type(context, target))
        address = _block_address(context, builder, target, target_array, ir.IntType(64)(0))
        builder.store(entries, address, align=1)

    return types.void(types.int64, target), emit


@instruction
def _copy_block(
    typing_context: object, source: Any, start: object, target: Any, place: object, scale: object
) -> Definition | None:
    """`copy_scaled` for exactly sixteen entries."""
    if source.layout != "C" or target.layout != "C":
        return None

    def emit(context: Any, builder: Any, signature: object, arguments: Any) -> None:
        source_array, start_index, target_array, place_index, factor = arguments
        source_address = _block_address(context, builder, source, source_array, start_index)
        target_address = _block_address(context, builder, target, target_array, place_index)

        entries = builder.load(source_address, align=1)
        floats = builder.sitofp(entries, ir.VectorType(ir.FloatType(), LANES))
        scaled = builder.fmul(floats, _in_every_lane(builder, factor))
        if target.dtype != types.float32:
            scaled = builder.fptosi(scaled, _block_type(context, target))
        builder.store(scaled, target_address, align=1)

    return types.void(source, types.int64, target, types.int64, types.float32), emit


@instruction
def _match_block(
    typing_context: object, source: Any, start: object, value: object
) -> Definition | None:
    """`bits_equal` for exactly sixteen entries."""
    if source.layout != "C":
        return None

    def emit(context: Any, builder: Any, signature: object, arguments: Any) -> object:
        source_array, start_index, wanted = arguments
        address = _block_address(context, builder, source, source_array, start_index)
        entries = builder.load(address, align=1)
        equal = builder.icmp_signed("==", entries, _in_every_lane(builder, wanted))
        bits = builder.bitcast(equal, ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(source, types.int64, source.dtype), emit


def _block_type(context: Any, array_type: Any) -> Any:
    """The LLVM type of sixteen of an array's entries."""
    return ir.VectorType(context.get_data_type(array_type.dtype), LANES)


def _block_address(
    context: Any, builder: Any, array_type: Any, array: object, start: object
) -> object:
    """Emit a pointer to the sixteen entries from `array[start]`."""
    data = context.make_array(array_type)(context, builder, array).data
    first_entry = builder.gep(data, [start])
    return builder.bitcast(first_entry, _block_type(context, array_type).as_pointer())


def _in_every_lane(builder: Any, value: Any) -> object:
    """Emit a vector of sixteen copies of `value`."""
    undefined = ir.VectorType(value.type, LANES)(ir.Undefined)
    in_first_lane = builder.insert_element(undefined, value, ir.IntType(32)(0))
    from_first_lane = ir.VectorType(ir.IntType(32), LANES)([0] * LANES)
    return builder.shuffle_vector(in_first_lane, undefined, from_first_lane)
