"""A numba type for 32 unsigned 16-bit integers, twice as many to a register as `lanes.py`'s floats.

`+` and `-` wrap around. The functions named for bytes take the same vector as 64 signed bytes.
Arrays are contiguous, and offsets are flat.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from msid_core.simd import WORDS
from msid_core.simd.lanes import VectorType, broadcast, load_and_store, overload_operator, primitive, spreading_load

_VECTOR = ir.VectorType(ir.IntType(16), WORDS)
_BYTES = ir.VectorType(ir.IntType(8), 2 * WORDS)
_WIDE = ir.VectorType(ir.IntType(32), WORDS)
_words = VectorType("Words", _VECTOR)
load_words, store_words = load_and_store(_words, 2)
load_one_byte = spreading_load(_words, _BYTES.element, _BYTES.count)
"""The value at a flat offset of an int8 array, in every byte."""


@primitive
def splat_word(_: Any, value: Any) -> Any:
    return _words(types.uint16), lambda context, builder, signature, arguments: broadcast(builder, arguments[0], WORDS)


@primitive
def least_word(_: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.umin", _VECTOR.element, arguments)

    return types.uint16(_words), generate


@primitive
def at_most_bits(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set where a ≤ b in lane i."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.icmp_unsigned("<=", *arguments), ir.IntType(WORDS))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_words, _words), generate


@primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit of an integer that isn't 0."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


@primitive
def where_byte_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, then, otherwise = _as_bytes(builder, *arguments)
        return builder.bitcast(builder.select(builder.icmp_signed("<", a, b), then, otherwise), _VECTOR)

    return _words(_words, _words, _words, _words), generate


def _as_bytes(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(words, _BYTES) for words in vectors]


def _call(builder: Any, name: str, result: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WORDS}i16"), arguments)


def _binary(build: Callable[[Any, Any, Any], Any]) -> Any:
    def typer(_: Any, a: Any, b: Any) -> Any:
        return _words(_words, _words), lambda context, builder, signature, arguments: build(builder, *arguments)

    return primitive(typer)


def _llvm(name: str) -> Any:
    return _binary(lambda builder, a, b: _call(builder, name, _VECTOR, (a, b)))


@_binary
def high_product(builder: Any, a: Any, b: Any) -> Any:
    """a × b ÷ 65536, rounded down."""
    product = builder.mul(builder.zext(a, _WIDE), builder.zext(b, _WIDE))
    return builder.trunc(builder.lshr(product, ir.Constant(_WIDE, [16] * WORDS)), _VECTOR)


@_binary
def byte_less(builder: Any, a: Any, b: Any) -> Any:
    """−1 in the bytes where a < b, and 0 in the others."""
    return builder.bitcast(builder.sext(builder.icmp_signed("<", *_as_bytes(builder, a, b)), _BYTES), _VECTOR)


@_binary
def byte_difference(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.sub(*_as_bytes(builder, a, b)), _VECTOR)


lesser = _llvm("umin")
saturated_sum = _llvm("uadd.sat")
excess = _llvm("usub.sat")
"""a − b, or 0 where that would be negative."""

overload_operator(operator.add, _words, _binary(lambda builder, a, b: builder.add(a, b)))
overload_operator(operator.sub, _words, _binary(lambda builder, a, b: builder.sub(a, b)))
overload_operator(operator.mul, _words, _binary(lambda builder, a, b: builder.mul(a, b)))
overload_operator(operator.lshift, _words, _binary(lambda builder, a, b: builder.shl(a, b)))
overload_operator(operator.rshift, _words, _binary(lambda builder, a, b: builder.lshr(a, b)))
