"""SIMD for kernels: sixteen array entries at a time.

A board has too few entries for the compiler to think vector instructions worth it, and that is most of a step's cost.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .arrays import Array
from .jit import inline

LANES = 16
_declare: Any = intrinsic


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> tuple[Any, Any]:
    lanes = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, lanes.as_pointer()), lanes


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    one = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, empty, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))


def _scale_lanes(
    typing_context: Any, source: Any, start: Any, target: Any, place: Any, scale: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        loaded = builder.load(_address(context, builder, source, *values[:2])[0], align=1)
        destination, lanes = _address(context, builder, target, *values[2:4])
        scaled = builder.fmul(
            builder.sitofp(loaded, ir.VectorType(ir.FloatType(), LANES)),
            _repeated(builder, values[4]),
        )
        builder.store(
            scaled if target.dtype == types.float32 else builder.fptosi(scaled, lanes),
            destination,
            align=1,
        )

    if source.layout == target.layout == "C":
        return types.void(source, types.int64, target, types.int64, types.float32), generate
    return None


def _match_lanes(typing_context: Any, source: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, source, *values[:2])[0], align=1)
        equal = builder.icmp_signed("==", loaded, _repeated(builder, values[2]))
        return builder.zext(builder.bitcast(equal, ir.IntType(LANES)), ir.IntType(64))

    return (
        (types.int64(source, types.int64, source.dtype), generate) if source.layout == "C" else None
    )


def _spread_lanes(typing_context: Any, bits: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        destination, lanes = _address(context, builder, target, values[1], ir.IntType(64)(0))
        flags = builder.bitcast(
            builder.trunc(values[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
        )
        builder.store(builder.zext(flags, lanes), destination, align=1)

    return (types.void(types.int64, target), generate) if target.layout == "C" else None


_scale = _declare(_scale_lanes)
_match = _declare(_match_lanes)
spread = _declare(_spread_lanes)  # spread(bits, array): the low 16 bits, as the first 16 entries


@inline
def copy_scaled(
    source: Array, start: int, target: Array, place: int, count: int, scale: Any
) -> None:
    """`target[place:][:count] = source[start:][:count] * scale`, from whole numbers."""
    if count < LANES:
        for offset in range(count):
            target[place + offset] = source[start + offset] * scale
        return
    for offset in range(0, count - LANES, LANES):
        _scale(source, start + offset, target, place + offset, scale)
    _scale(
        source, start + count - LANES, target, place + count - LANES, scale
    )  # may overlap the last, harmlessly


@inline
def bits_equal(source: Array, start: int, count: int, value: int) -> int:
    """A bit for each of `source[start:][:count]` that equals the value."""
    bits = 0
    if count < LANES:
        for offset in range(count):
            bits |= (source[start + offset] == value) << offset
        return bits
    for offset in range(0, count - LANES, LANES):
        bits |= _match(source, start + offset, value) << offset
    return bits | _match(source, start + count - LANES, value) << count - LANES
