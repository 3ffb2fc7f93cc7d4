"""Makes the targets of x86 calls absolute, so that two calls of one function are the same bytes."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i32, recast, stack, u8
from entcoder.compiler.vectors import load, to_bits

_CALL = 0xE8
_REACH = 1 << 24


@inline
def _operand(code: View[u8], at: int) -> int:
    return recast(code[at + 1 :], i32)[0]


@inline
def _is_near_call(code: View[u8], at: int) -> bool:
    return code[at] == _CALL and -_REACH <= _operand(code, at) < _REACH


@inline
def _opcodes(code: View[u8], first: int) -> int:
    """A bit for each of 64 places that may hold a call."""
    if first + 68 <= len(code):
        return to_bits(load(code, first, 64) == _CALL)
    places = 0
    for at in range(first, len(code) - 4):
        places |= int(code[at] == _CALL) << (at - first)
    return places


@entry
def repeats_gained(code: View[u8]) -> int:
    """How many more calls would repeat a recent operand if the targets were absolute."""
    relative, absolute = stack(i32, 1024), stack(i32, 1024)
    fill(relative, _REACH)
    fill(absolute, _REACH)
    gained = 0
    for first in range(0, len(code), 64):
        places = _opcodes(code, first)
        while places:
            at = first + trailing_zeros(places)
            places &= places - 1
            if _is_near_call(code, at):
                operand = _operand(code, at)
                gained += _seen(absolute, operand + at) - _seen(relative, operand)
    return gained


@inline
def _seen(recent: Span[i32], value: int) -> int:
    """1 if the hash table has the value, else 0. It has it afterwards."""
    slot = ((value * 0x9E3779B1) >> 22) & 1023
    before, recent[slot] = recent[slot], value
    return int(before == value)


@inline
def _move_target(code: Span[u8], at: int, distance: int) -> None:
    """The operand wraps within `_REACH`, so the call stays near and the change can be undone."""
    if _is_near_call(code, at):
        moved = (_operand(code, at) + distance + _REACH) % (2 * _REACH) - _REACH
        recast(code[at + 1 :], i32)[0] = moved


@entry
def make_absolute(code: Span[u8]) -> None:
    """From the last call to the first: a step changes only the bytes after its opcode."""
    for first in range(len(code) & -64, -1, -64):
        places = _opcodes(code, first)
        while places:
            place = bit_length(places) - 1
            places ^= 1 << place
            _move_target(code, first + place, first + place)


@entry
def make_relative(code: Span[u8]) -> None:
    at = 0
    while at < len(code) - 4:
        skip = trailing_zeros(_opcodes(code, at))
        if skip < 64:
            _move_target(code, at + skip, -at - skip)
        at += min(skip + 1, 64)
