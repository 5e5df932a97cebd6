"""A numba type for 32 lanes of 16-bit integers, twice as many to a register as `lanes.py`'s floats.

`+` and `-` wrap around. Arrays are contiguous, and offsets are flat.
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
_WIDE = ir.VectorType(ir.IntType(32), WORDS)
_words = VectorType("Words", _VECTOR)
load_words, store_words = load_and_store(_words, 2)
load_doubled = spreading_load(_words, _WIDE.element, WORDS // 2)
"""An int32 that holds one word twice, in every lane. Spreading a single word would take a shuffle."""


@primitive
def splat_word(_: Any, value: Any) -> Any:
    return _words(types.int16), lambda context, builder, signature, arguments: broadcast(builder, arguments[0], WORDS)


@primitive
def at_most_bits(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set where a ≤ b in lane i."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(builder.icmp_signed("<=", *arguments), ir.IntType(WORDS)), ir.IntType(64))

    return types.int64(_words, _words), generate


@primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit of an integer that isn't 0."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


def _binary(build: Callable[[Any, Any, Any], Any]) -> Any:
    def typer(_: Any, a: Any, b: Any) -> Any:
        return _words(_words, _words), lambda context, builder, signature, arguments: build(builder, *arguments)

    return primitive(typer)


def _llvm(name: str) -> Any:
    def build(builder: Any, a: Any, b: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WORDS}i16"), (a, b))

    return _binary(build)


@_binary
def high_product(builder: Any, a: Any, b: Any) -> Any:
    """a × b ÷ 65536, rounded down."""
    product = builder.mul(builder.sext(a, _WIDE), builder.sext(b, _WIDE))
    return builder.trunc(builder.lshr(product, ir.Constant(_WIDE, [16] * WORDS)), _VECTOR)


lesser, saturated_sum = _llvm("smin"), _llvm("sadd.sat")
less = _binary(lambda builder, a, b: builder.sext(builder.icmp_signed("<", a, b), _VECTOR))
"""−1 where a < b, and 0 elsewhere."""

overload_operator(operator.add, _words, _binary(lambda builder, a, b: builder.add(a, b)))
overload_operator(operator.sub, _words, _binary(lambda builder, a, b: builder.sub(a, b)))
overload_operator(operator.and_, _words, _binary(lambda builder, a, b: builder.and_(a, b)))
