"""SIMD vectors for kernels, with a lane for each circle.

They add, subtract and invert as arrays do, with a number standing for a vector full of it. Comparing them gives a set
of lanes, as the bits of a number. LLVM picks the instructions, so they work on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

Vector = Any
LANES = {8: 32, 16: 64}  # by the bits in a lane: small boards have small sums too

_declare: Any = intrinsic
_overload: Any = overload
_register: Any = register_model


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.llvm = (
            dtype,
            ir.VectorType(ir.IntType(dtype.bitwidth), LANES[dtype.bitwidth]),
        )
        super().__init__(f"Vector({dtype})")


_register(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _VectorType(kind.dtype).llvm.as_pointer()), [row])


def _load(typing_context: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, array, *values), align=1)

    return _VectorType(array.dtype)(array, types.int64), generate


def _store(typing_context: Any, array: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.int64, _VectorType(array.dtype)), generate


def _prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(
            _row(context, builder, array, *values), ir.IntType(8).as_pointer()
        )
        arguments = [
            address,
            *map(ir.IntType(32), (0, 3, 1)),
        ]  # to be read, kept in every cache, as data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", fnty=kind), arguments)

    return types.void(array, types.int64), generate


def _broadcast(builder: Any, value: Any, vector: Any) -> Any:
    if value.type == vector:
        return value
    first = builder.insert_element(
        vector(None), builder.trunc(value, vector.element), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _operands(*kinds: Any) -> tuple[Any, list[Any]]:
    """The type of vector among these, and the types to which they are cast."""
    vector = next(kind for kind in kinds if isinstance(kind, _VectorType))
    return vector, [vector if kind == vector else types.int64 for kind in kinds]


def _where(typing_context: Any, lanes: Any, chosen: Any, others: Any) -> Any:
    vector, operands = _operands(chosen, others)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = vector.llvm.count
        flags = builder.bitcast(
            builder.trunc(values[0], ir.IntType(count)), ir.VectorType(ir.IntType(1), count)
        )
        return builder.select(
            flags, *(_broadcast(builder, value, vector.llvm) for value in values[1:])
        )

    return vector(types.int64, *operands), generate


def _define(
    operation: Any, instruction: Callable[[Any, Any, Any], Any], compares: bool = False
) -> None:
    def typed(typing_context: Any, left: Any, right: Any) -> Any:
        vector, operands = _operands(left, right)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = instruction(
                builder, *(_broadcast(builder, value, vector.llvm) for value in values)
            )
            if compares:
                return builder.zext(
                    builder.bitcast(result, ir.IntType(vector.llvm.count)), ir.IntType(64)
                )
            return result

        return (types.int64 if compares else vector)(*operands), generate

    compiled = _declare(typed)
    _overload(operation, jit_options={"forceinline": True})(
        lambda left, right: (
            (lambda left, right: compiled(left, right)) if isinstance(left, _VectorType) else None
        )
    )


load = _declare(_load)  # load(array, row), from a contiguous array [rows, lanes]
store = _declare(_store)  # store(array, row, vector)
prefetch = _declare(
    _prefetch
)  # prefetch(array, row) starts bringing it from memory, and does not wait
where = _declare(_where)  # where(lanes, chosen, others), as NumPy's

_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.xor, ir.IRBuilder.xor)
_define(
    operator.lt, lambda builder, left, right: builder.icmp_signed("<", left, right), compares=True
)
_define(
    operator.eq, lambda builder, left, right: builder.icmp_signed("==", left, right), compares=True
)
