"""A numba type for 16 float32 lanes, so that kernels keep their sums in vector registers.

LLVM maps the lanes to whatever the processor has (AVX-512, AVX2, NEON).
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from msid_core.simd import LANES

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, name: str, vector: Any) -> None:
        super().__init__(name)
        self.vector = vector


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def primitive(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """Of the flat offset `arguments[1]` in the array `arguments[0]`."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), pointee.as_pointer())


def broadcast(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, count), None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, count), None))


def overload_operator(python_operator: Any, kind: VectorType, apply: Any) -> None:
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the lambda's signature, annotations included
        return (lambda a, b: apply(a, b)) if a == b == kind else None

    overload(python_operator)(choose)


def load_and_store(kind: VectorType, element_bytes: int) -> tuple[Any, Any]:
    """`load(array, offset)` and `store(array, offset, lanes)`, at a flat offset of a contiguous array."""

    def read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, signature, arguments, kind.vector), align=element_bytes)

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address(context, builder, signature, arguments, kind.vector), align=element_bytes)

    return (
        primitive(lambda _, array, offset: (kind(array, types.intp), read)),
        primitive(lambda _, array, offset, lanes: (types.void(array, types.intp, kind), write)),
    )


def spreading_load(kind: VectorType, element: Any, count: int) -> Any:
    """`load(array, offset)` that fills a vector with `count` copies of one element."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(address(context, builder, signature, arguments, element))
        return builder.bitcast(broadcast(builder, value, count), kind.vector)

    return primitive(lambda _, array, offset: (kind(array, types.intp), generate))


_lanes = VectorType("Lanes", _VECTOR)
load, store = load_and_store(_lanes, 4)
load_one = spreading_load(_lanes, _VECTOR.element, LANES)
"""The value at a flat offset of a contiguous float32 array, in every lane."""


@primitive
def splat(_: Any, value: Any) -> Any:
    return _lanes(types.float32), lambda context, builder, signature, arguments: broadcast(builder, arguments[0], LANES)


@primitive
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), generate


@primitive
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, added half to half."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        while (half := sums.type.count // 2) > 0:
            halves = (ir.Constant(ir.VectorType(_INDEX, half), list(range(at, at + half))) for at in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, places) for places in halves))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_lanes), generate


def _arithmetic(instruction: str) -> Any:
    def typer(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return _lanes(_lanes, _lanes), generate

    return primitive(typer)


overload_operator(operator.add, _lanes, _arithmetic("fadd"))
overload_operator(operator.sub, _lanes, _arithmetic("fsub"))
overload_operator(operator.mul, _lanes, _arithmetic("fmul"))
