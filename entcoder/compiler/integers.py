"""Operations on 64-bit integers that Python has no operator for."""

from typing import Any

from numba import types

from entcoder.compiler.decorators import I1, I64, Operand, as_int64, call, primitive


@primitive(int)
def popcount(builder: Any, number: Operand) -> Operand:
    return Operand(types.int64, builder.ctpop(as_int64(builder, number)))


@primitive(int)
def bit_length(builder: Any, number: Operand) -> Operand:
    leading_zeros = builder.ctlz(as_int64(builder, number), I1(0))
    return Operand(types.int64, builder.sub(I64(64), leading_zeros))


@primitive(int)
def trailing_zeros(builder: Any, number: Operand) -> Operand:
    """64 for zero."""
    return Operand(types.int64, builder.cttz(as_int64(builder, number), I1(0)))


@primitive(int)
def shift_right(builder: Any, number: Operand, places: Operand) -> Operand:
    """Shift in zeros, where `>>` would copy the sign bit. `places` is below 64."""
    return Operand(types.int64, builder.lshr(as_int64(builder, number), as_int64(builder, places)))


@primitive(int)
def swap_bytes(builder: Any, number: Operand) -> Operand:
    return Operand(types.int64, call(builder, "llvm.bswap.i64", I64, as_int64(builder, number)))


@primitive(int)
def divide(builder: Any, number: Operand, divisor: Operand) -> Operand:
    """`//` for positive numbers, without the steps that it takes to round negative ones down."""
    return Operand(types.int64, builder.udiv(as_int64(builder, number), as_int64(builder, divisor)))
