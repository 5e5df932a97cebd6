"""A numba type for 16 float32 lanes, so that kernels keep their sums in vector registers.

LLVM maps the lanes to whatever the processor has (AVX-512, AVX2, NEON). Numba's cache watches only a kernel's own
file: after editing this one, delete the `__pycache__` folders.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

Function = TypeVar("Function", bound=Callable[..., Any])

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    return cast(Function, njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract"})(function))


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = Lanes()


def _primitive(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, LANES), None))


@_primitive
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at a flat offset of a contiguous float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _lanes(array, types.intp), generate


@_primitive
def load_one(_: Any, array: Any, offset: Any) -> Any:
    """The value at a flat offset of a contiguous float32 array, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, builder.load(_address(context, builder, signature, arguments)))

    return _lanes(array, types.intp), generate


@_primitive
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, types.intp, _lanes), generate


@_primitive
def splat(_: Any, value: Any) -> Any:
    return _lanes(types.float32), lambda context, builder, signature, arguments: _broadcast(builder, arguments[0])


@_primitive
def minimum(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return _lanes(_lanes, _lanes), generate


@_primitive
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), generate


@_primitive
def any_less(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(LANES))
        return cgutils.is_not_null(builder, bits)

    return types.boolean(_lanes, _lanes), generate


@_primitive
def lane(_: Any, lanes: Any, index: Any) -> Any:
    return types.float32(_lanes, types.intp), lambda context, builder, signature, args: builder.extract_element(*args)


def _define_operator(python_operator: Any, instruction: str) -> None:
    @_primitive
    def apply(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return _lanes(_lanes, _lanes), generate

    def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the lambda's signature, annotations included
        return (lambda a, b: apply(a, b)) if a == b == _lanes else None

    overload(python_operator)(choose)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
