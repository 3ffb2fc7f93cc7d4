"""The lane operations for AVX2 and NEON, built on their one 16-byte shuffle.

`merge` computes its shuffles. The others look theirs up, by eight bits of a mask at a time.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder.compiler.decorators import Operand, call, inline, primitive
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import INSTRUCTION_SET
from entcoder.compiler.spans import Span, View, constant, i8, i32, i64, recast, u8, u16, u32
from entcoder.compiler.vectors import (
    Vector,
    astype,
    join,
    load,
    part,
    permutation,
    pick,
    reinterpret,
    splat,
    store,
    to_bits,
    where,
)

_SHUFFLES = {
    "avx2": {16: "llvm.x86.ssse3.pshuf.b.128", 32: "llvm.x86.avx2.pshuf.b"},
    "neon": {16: "llvm.aarch64.neon.tbl1.v16i8"},
}[INSTRUCTION_SET]


def _emit_shuffle(builder: Any, table: Any, indices: Any) -> Any:
    lanes = table.type.count
    if lanes in _SHUFFLES:
        return call(builder, _SHUFFLES[lanes], table.type, table, indices)
    low, high = (
        _emit_shuffle(builder, pick(builder, table, half), pick(builder, indices, half))
        for half in (range(lanes // 2), range(lanes // 2, lanes))
    )
    return pick(builder, low, range(lanes), high)


@primitive(Vector)
def _shuffle(builder: Any, table: Operand, indices: Operand) -> Operand:
    """Within each 16 bytes: table[index] for indices below 16, and 0 for those from 128 up."""
    return Operand(table.type, _emit_shuffle(builder, table.value, indices.value))


_four_times = permutation([*range(16)] * 4)


@inline
def _by_bit(indices: Vector, bit: int, clear: Vector, set_: Vector) -> Vector:
    # A byte's sign bit picks directly, and x86 has no shift of bytes to bring a bit there.
    return where(reinterpret(reinterpret(indices, u16) << (7 - bit), i8) < 0, set_, clear)


@inline
def _lookup16(table: View[u8], indices: Vector) -> Vector:
    return _shuffle(_four_times(load(table, 0, 16)), indices & 15)


@inline
def _lookup32(table: View[u8], indices: Vector) -> Vector:
    # A shuffle gives 0 for a negative index, which is quicker than choosing between two results.
    signed = ((indices & 31) + 0x70) & 0x8F
    low, high = _four_times(load(table, 0, 16)), _four_times(load(table, 16, 16))
    return _shuffle(low, signed) | _shuffle(high, signed ^ 0x80)


@inline
def _lookup64(table: View[u8], indices: Vector) -> Vector:
    return _by_bit(indices, 5, _lookup32(table, indices), _lookup32(table[32:], indices))


@inline
def _lookup128(table: View[u8], indices: Vector) -> Vector:
    return _by_bit(indices, 6, _lookup64(table, indices), _lookup64(table[64:], indices))


@inline
def lookup(table: View[u8], indices: Vector, size: int) -> Vector:
    if size == 16:
        return _lookup16(table, indices)
    if size == 32:
        return _lookup32(table, indices)
    if size == 64:
        return _lookup64(table, indices)
    low = _lookup128(table, indices)
    return low if size == 128 else _by_bit(indices, 7, low, _lookup128(table[128:], indices))


_BITS = (np.arange(256)[:, None] >> np.arange(8)) & 1  # row m holds the bits of m, lowest first


def _in_each_16(pattern: npt.NDArray[Any]) -> Callable[[], Vector]:
    table = constant(pattern.astype(np.uint8))
    return inline(lambda: _four_times(load(table(), 0, 16)))


_LANES = np.arange(16)
_BYTE_OF_MASK = constant(np.arange(64, dtype=np.uint8) // 8)
_bit_of_byte, _lane = _in_each_16(1 << (_LANES % 8)), _in_each_16(_LANES)
# Times this, four bytes that are each 0 or 255 become the running count of those that are 255.
_COUNT_UP = (0x01010101 * pow(255, -1, 1 << 32)) & 0xFFFFFFFF
# These hand the last of four lanes on to the next four, and the last of eight to the next eight.
_carry_4 = _in_each_16(np.where(_LANES & 4, (_LANES & 8) + 3, 128))
_carry_8 = _in_each_16(np.where(_LANES & 8, 7, 128))


@inline
def _windows(source: View[u8], second: int, third: int, fourth: int) -> Vector:
    """16 bytes from the start, and from each of three other places."""
    low = join(load(source, 0, 16), load(source, second, 16))
    return join(low, join(load(source, third, 16), load(source, fourth, 16)))


@inline
def merge(bits: int, zeros: View[u8], ones: View[u8]) -> Vector:
    a, b, c = popcount(bits & 0xFFFF), popcount(bits & 0xFFFFFFFF), popcount(bits << 16)
    # Computing the shuffles is quicker than loading them, since the lists keep the load ports busy.
    spread = _shuffle(reinterpret(splat(bits, i64, 8), u8), load(_BYTE_OF_MASK(), 0, 64))
    is_one = (spread & _bit_of_byte()) == _bit_of_byte()
    minus_one = where(is_one, splat(-1, u8, 64), 0)
    ones_so_far = reinterpret(reinterpret(minus_one, u32) * _COUNT_UP, u8)  # within each four
    ones_so_far += _shuffle(ones_so_far, _carry_4())
    ones_so_far += _shuffle(ones_so_far, _carry_8())
    from_ones = _shuffle(_windows(ones, a, b, c), ones_so_far + minus_one)
    from_zeros = _shuffle(_windows(zeros, 16 - a, 32 - b, 48 - c), _lane() - ones_so_far)
    return where(is_one, from_ones, from_zeros)


def _split_orders() -> npt.NDArray[np.uint8]:
    """Two rounds of shuffles that gather a side of 16 bytes: its zeros, or else its ones.

    The first, by the mask's high byte, gathers within the high eight bytes. The second, by the
    low byte, gathers within the low eight and brings the high eight down behind them.
    """
    orders = np.full((2, 256, 2, 16), 128, np.uint8)
    for mask, side in np.ndindex(256, 2):
        places = np.flatnonzero(_BITS[mask] == side)
        orders[0, mask, side, : 8 + len(places)] = [*range(8), *(8 + places)]
        orders[1, mask, side, : 8 + len(places)] = [*places, *range(8, 16)]
    return orders


_SPLIT_ORDERS = constant(_split_orders())
_twice = permutation([*range(16)] * 2)


@inline
def _split16(bits: int, source: View[u8]) -> Vector:
    orders = _SPLIT_ORDERS()
    halfway = _shuffle(_twice(load(source, 0, 16)), load(orders, (bits >> 3) & 0x1FE0, 32))
    return _shuffle(halfway, load(orders[8192:], (bits << 5) & 0x1FE0, 32))


def _append_orders() -> npt.NDArray[np.uint8]:
    """By the ones in 16 bytes: shuffles that put the sides of the next 16 behind theirs.

    The first of a pair fills up each side's 16 bytes, and the second takes what is left over.
    """
    orders = np.full((17, 2, 2, 16), 128, np.uint8)
    for ones, side in np.ndindex(17, 2):
        used = ones if side else 16 - ones
        orders[ones, 0, side, used:] = range(16 - used)
        orders[ones, 1, side, :used] = range(16 - used, 16)
    return orders


_APPEND_ORDERS = constant(_append_orders())
_by_side = permutation([*range(16), *range(32, 48), *range(16, 32), *range(48, 64)])


@inline
def _split32(bits: int, source: View[u8]) -> Vector:
    """32 bytes for the zeros, then 32 for the ones. Unaligned stores are slow, so few are best."""
    first, second = _split16(bits, source), _split16(bits >> 16, source[16:])
    orders = _APPEND_ORDERS()[64 * popcount(bits & 0xFFFF) :]
    low = first | _shuffle(second, load(orders, 0, 32))
    return _by_side(join(low, _shuffle(second, load(orders, 32, 32))))


@inline
def split(bits: int, source: View[u8], zeros: Span[u8], ones: Span[u8]) -> None:
    low, high = _split32(bits, source), _split32(bits >> 32, source[32:])
    taken = popcount(bits & 0xFFFFFFFF)
    store(ones, 0, part(low, 32, 32))
    store(ones, taken, part(high, 32, 32))
    store(zeros, 0, part(low, 0, 32))
    store(zeros, 32 - taken, part(high, 0, 32))


GROUP = 8


def _word_orders() -> tuple[npt.NDArray[np.uint8], npt.NDArray[np.uint8]]:
    """The shuffles that pop words into lanes of four bytes, and those that push eight words."""
    pops, pushes = np.full((256, 8, 4), 128, np.uint8), np.zeros((256, 8, 2), np.uint8)
    for mask, lane in np.argwhere(_BITS):
        pops[mask, lane, :2] = 2 * (7 - _BITS[mask, :lane].sum()) + np.arange(2)
        pushes[mask, _BITS[mask, lane + 1 :].sum()] = 2 * lane + np.arange(2)
    return pops, pushes


_POP_ORDERS, _PUSH_ORDERS = map(constant, _word_orders())


@inline
def pop_words(states: Span[u32], words: View[u16]) -> int:
    state = load(states, 0, 8)
    # Comparing halves puts the answer in each lane's sign, in one step fewer than comparing lanes.
    low = reinterpret(where(reinterpret(state, u16) == 0, splat(-1, u16, 16), 0), i32) < 0
    order = load(_POP_ORDERS(), 32 * to_bits(low), 32)
    popped = reinterpret(_shuffle(_twice(load(recast(words, u8), 0, 16)), order), u32)
    store(states, 0, where(low, (state << 16) | popped, state))
    return popcount(to_bits(low))


@inline
def push_words(mask: Vector, vector: Vector, words: Span[u16]) -> None:
    order = load(_PUSH_ORDERS(), 16 * to_bits(mask), 16)
    store(words, 0, _shuffle(reinterpret(astype(vector, u16), u8), order))
