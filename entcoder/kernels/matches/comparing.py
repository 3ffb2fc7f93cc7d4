"""How far the bytes at a place agree with those at some distance before it."""

from typing import Any

from numba import types

from entcoder.compiler.decorators import Operand, inline, primitive
from entcoder.compiler.integers import trailing_zeros
from entcoder.compiler.spans import View, u8
from entcoder.compiler.vectors import load, to_bits


@primitive(int)
def either(builder: Any, condition: Operand, if_true: Operand, if_false: Operand) -> Operand:
    """A choice that the compiler must not turn into a branch, which would often be mispredicted."""
    chosen = builder.select(condition.value, if_true.value, if_false.value)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return Operand(types.int64, chosen)


@inline
def mismatches(data: View[u8], at: int, distance: int) -> int:
    """A bit for each of the next 32 bytes that differs. All the higher bits are set too."""
    return ~to_bits(load(data, at, 32) == load(data, at - distance, 32))


@inline
def short_matches(data: View[u8], at: int, distance: int) -> int:
    """A bit for each of the next 29 places where four bytes agree."""
    same = to_bits(load(data, at, 32) == load(data, at - distance, 32))
    same &= same >> 1
    return same & (same >> 2)


@inline
def match_end(data: View[u8], at: int, distance: int, stop: int) -> int:
    while at + 32 <= stop:
        differing = mismatches(data, at, distance)
        if differing & 0xFFFFFFFF:
            return at + trailing_zeros(differing)
        at += 32
    while at < stop and data[at] == data[at - distance]:
        at += 1
    return at


@inline
def match_start(data: View[u8], at: int, distance: int, floor: int) -> int:
    # The bytes are compared before the floor, since they nearly always end the loop.
    while at > distance and data[at - 1] == data[at - 1 - distance] and at > floor:
        at -= 1
    return at
