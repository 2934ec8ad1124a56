"""SIMD vectors for kernels, with a lane for each circle.

    load(array, row)            a row of a contiguous array [rows, lanes], as a vector
    store(array, row, vector)   the reverse
    prefetch(array, row)        start bringing a row from memory, and do not wait for it
    a + b, a - b, a ^ b         lane by lane; `b` may be a number, which fills every lane
    a < b, a == b               the set of lanes where that holds, as the bits of a number
    where(lanes, a, b)          `a` in that set of lanes, and `b` in the others

Each is a Numba intrinsic: a function that takes its arguments' types, and returns a signature and a
function that emits the LLVM code. LLVM picks the instructions, so they work on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

# How many lanes a vector has, by the bits in each. A small board has few circles and small sums.
LANES = {8: 32, 16: 64}

Vector = Any  # exists only inside kernels

# Numba gives no types for these parts of its extension interface.
_Context = Any
_Type = Any
_Signature = Any
_Emitter = Callable[[_Context, ir.IRBuilder, _Signature, list[ir.Value]], ir.Value | None]
_Intrinsic = tuple[_Signature, _Emitter]
_Decorator = Callable[[Callable[..., object]], Callable[..., Any]]

_intrinsic: _Decorator = intrinsic
_overload: Callable[..., _Decorator] = overload
_register_model: Callable[..., _Decorator] = register_model

_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)


class _VectorType(types.Type):
    """Numba's type for a vector of integers."""

    def __init__(self, dtype: _Type) -> None:
        self.dtype = dtype
        self.llvm = ir.VectorType(ir.IntType(dtype.bitwidth), LANES[dtype.bitwidth])
        super().__init__(f"Vector({dtype})")


@_register_model(_VectorType)
def _vector_model(manager: object, vector: _VectorType) -> object:
    """A vector is one LLVM value, which can live in a register."""
    return models.PrimitiveModel(manager, vector, vector.llvm)


@_intrinsic
def load(typing_context: _Context, array: _Type, row: _Type) -> _Intrinsic:
    def emit(
        context: _Context, builder: ir.IRBuilder, signature: _Signature, values: list[ir.Value]
    ) -> ir.Value:
        array_value, row_value = values
        address = _row_address(context, builder, array, array_value, row_value)
        return builder.load(address, align=1)

    vector = _VectorType(array.dtype)
    return vector(array, types.int64), emit


@_intrinsic
def store(typing_context: _Context, array: _Type, row: _Type, vector: _Type) -> _Intrinsic:
    def emit(
        context: _Context, builder: ir.IRBuilder, signature: _Signature, values: list[ir.Value]
    ) -> None:
        array_value, row_value, vector_value = values
        address = _row_address(context, builder, array, array_value, row_value)
        builder.store(vector_value, address, align=1)

    return types.void(array, types.int64, _VectorType(array.dtype)), emit


@_intrinsic
def prefetch(typing_context: _Context, array: _Type, row: _Type) -> _Intrinsic:
    def emit(
        context: _Context, builder: ir.IRBuilder, signature: _Signature, values: list[ir.Value]
    ) -> None:
        array_value, row_value = values
        address = _row_address(context, builder, array, array_value, row_value)
        first_byte = builder.bitcast(address, ir.IntType(8).as_pointer())
        for_reading = _INT32(0)
        into_every_cache = _INT32(3)
        as_data = _INT32(1)

        arguments = [first_byte, for_reading, into_every_cache, as_data]
        function_type = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=function_type)
        builder.call(function, arguments)

    return types.void(array, types.int64), emit


@_intrinsic
def where(typing_context: _Context, lanes: _Type, chosen: _Type, others: _Type) -> _Intrinsic:
    vector, operands = _operand_types(chosen, others)

    def emit(
        context: _Context, builder: ir.IRBuilder, signature: _Signature, values: list[ir.Value]
    ) -> ir.Value:
        lanes_value, chosen_value, others_value = values
        count = vector.llvm.count
        bits = builder.trunc(lanes_value, ir.IntType(count))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), count))
        chosen_vector = _broadcast(builder, chosen_value, vector)
        others_vector = _broadcast(builder, others_value, vector)
        return builder.select(flags, chosen_vector, others_vector)

    return vector(types.int64, *operands), emit


def _row_address(
    context: _Context, builder: ir.IRBuilder, array_type: _Type, array: ir.Value, row: ir.Value
) -> ir.Value:
    """Emit a pointer to a row of an array, typed as a vector."""
    data = context.make_array(array_type)(context, builder, array).data
    first_row = builder.bitcast(data, _VectorType(array_type.dtype).llvm.as_pointer())
    return builder.gep(first_row, [row])


def _broadcast(builder: ir.IRBuilder, value: ir.Value, vector: _VectorType) -> ir.Value:
    """Emit a vector full of a number. A vector stays as it is."""
    if value.type == vector.llvm:
        return value
    element = builder.trunc(value, vector.llvm.element)
    in_first_lane = builder.insert_element(vector.llvm(None), element, _INT32(0))
    all_from_first_lane = ir.VectorType(_INT32, vector.llvm.count)(None)  # None gives zeros
    return builder.shuffle_vector(in_first_lane, in_first_lane, all_from_first_lane)


def _operand_types(first: _Type, second: _Type) -> tuple[_VectorType, list[_Type]]:
    """The type of the vector among two operands, and the types to which the two are cast."""
    vector = first if isinstance(first, _VectorType) else second
    return vector, [vector if operand == vector else types.int64 for operand in (first, second)]


def _define_operator(
    operation: Callable[..., object], instruction: Callable[..., ir.Value], compares: bool = False
) -> None:
    """Give a binary operator its meaning in kernels, for a vector on its left.

    Args:
        operation: such as `operator.add`.
        instruction: emits it, given a builder and two vectors.
        compares: whether it gives a set of lanes, and not a vector.
    """

    @_intrinsic
    def on_vectors(typing_context: _Context, left: _Type, right: _Type) -> _Intrinsic:
        vector, operands = _operand_types(left, right)

        def emit(
            context: _Context, builder: ir.IRBuilder, signature: _Signature, values: list[ir.Value]
        ) -> ir.Value:
            left_vector, right_vector = (_broadcast(builder, value, vector) for value in values)
            result = instruction(builder, left_vector, right_vector)
            if not compares:
                return result
            bits = builder.bitcast(result, ir.IntType(vector.llvm.count))
            return builder.zext(bits, _INT64)

        result_type = types.int64 if compares else vector
        return result_type(*operands), emit

    # Numba wants an overload and its implementation to have the same parameters, annotations too.
    @_overload(operation, jit_options={"forceinline": True})
    def choose_implementation(left: Any, right: Any) -> object:
        def implementation(left: Any, right: Any) -> object:
            return on_vectors(left, right)

        return implementation if isinstance(left, _VectorType) else None


def _less_than(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.icmp_signed("<", left, right)


def _equal(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.icmp_signed("==", left, right)


_define_operator(operator.add, ir.IRBuilder.add)
_define_operator(operator.sub, ir.IRBuilder.sub)
_define_operator(operator.xor, ir.IRBuilder.xor)
_define_operator(operator.lt, _less_than, compares=True)
_define_operator(operator.eq, _equal, compares=True)
