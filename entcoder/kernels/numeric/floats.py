"""Moves between floats and their bits, and fixes how floats are rounded."""

from typing import Any

from llvmlite import ir
from numba import types

from entcoder.compiler.decorators import I32, I64, Operand, as_int64, call, inline, primitive

_DOUBLE, _SINGLE = ir.DoubleType(), ir.FloatType()
TO_NEAREST = 1  # as C's FLT_ROUNDS names it

# Floats from 2**52 to 2**53 are the integers. So adding this to a float below 2**51 rounds it and
# leaves the result in the low bits, which AVX2 can do for a vector though it cannot convert one.
_SHIFTER, _SHIFTER_BITS = 1.5 * 2**52, 0x4338 << 48


@primitive(float)
def from_bits(builder: Any, bits: Operand) -> Operand:
    return Operand(types.float64, builder.bitcast(as_int64(builder, bits), _DOUBLE))


@primitive(int)
def bits_of(builder: Any, number: Operand) -> Operand:
    return Operand(types.int64, builder.bitcast(number.value, I64))


@primitive(float)
def from_single_bits(builder: Any, bits: Operand) -> Operand:
    single = builder.bitcast(builder.trunc(as_int64(builder, bits), I32), _SINGLE)
    return Operand(types.float64, builder.fpext(single, _DOUBLE))


@primitive(int)
def single_bits_of(builder: Any, number: Operand) -> Operand:
    """Rounded to a float32, whose sign bit is extended."""
    bits = builder.bitcast(builder.fptrunc(number.value, _SINGLE), I32)
    return Operand(types.int64, builder.sext(bits, I64))


@primitive(int)
def set_rounding(builder: Any, mode: Operand) -> Operand:
    """Returns the mode before. LLVM may move arithmetic past this, but not a call of an entry."""
    before = call(builder, "llvm.get.rounding", I32)
    call(builder, "llvm.set.rounding", ir.VoidType(), builder.trunc(as_int64(builder, mode), I32))
    return Operand(types.int64, builder.sext(before, I64))


@inline
def nearest_integer(number: float) -> int:
    return bits_of(number + _SHIFTER) - _SHIFTER_BITS


@inline
def as_float(integer: int) -> float:
    """Of its low 52 bits, so that no integer gives a NaN, whose bits would vary with the CPU."""
    return from_bits((integer & ((1 << 52) - 1)) ^ _SHIFTER_BITS) - _SHIFTER
