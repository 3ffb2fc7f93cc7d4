"""The lane operations for AVX2 and NEON, built on their one 16-byte shuffle.

Tables indexed by eight bits of a mask hold the shuffle that those bits call for.
"""

from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder.compiler.decorators import Operand, call, inline, primitive
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import INSTRUCTION_SET
from entcoder.compiler.spans import Span, View, constant, i8, recast, u8, u16, u32
from entcoder.compiler.vectors import (
    Vector,
    astype,
    join,
    load,
    part,
    permutation,
    pick,
    reinterpret,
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
    return _by_bit(indices, 4, _lookup16(table, indices), _lookup16(table[16:], indices))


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


def _merge_orders() -> npt.NDArray[np.uint8]:
    """Two tables whose rows, for the low and the high byte of a mask, add up to its shuffle.

    The k-th of the ones is named k and the k-th of the zeros 255 - k, so the shuffle picks only
    ones and its complement only zeros. With n ones in the low byte, the high byte's ones start
    at n and its zeros at 8 - n: either name grows by n, which the first table supplies.
    """
    ones_before = _BITS.cumsum(axis=1) - _BITS
    names = np.where(_BITS, ones_before, 255 - (np.arange(8) - ones_before))
    low = np.hstack([names, _BITS.sum(axis=1, keepdims=True).repeat(8, axis=1)])
    high = np.hstack([0 * names, np.where(_BITS, names, names - 8)])
    return np.stack([low, high]).astype(np.uint8)


_MERGE_ORDERS = constant(_merge_orders())


@inline
def _merge32(bits: int, zeros: View[u8], ones: View[u8]) -> Vector:
    orders = _MERGE_ORDERS()
    low = join(load(orders, (bits << 4) & 0xFF0, 16), load(orders, (bits >> 12) & 0xFF0, 16))
    orders = orders[4096:]
    high = join(load(orders, (bits >> 4) & 0xFF0, 16), load(orders, (bits >> 20) & 0xFF0, 16))
    taken = popcount(bits & 0xFFFF)
    from_ones = _shuffle(join(load(ones, 0, 16), load(ones, taken, 16)), low + high)
    from_zeros = _shuffle(join(load(zeros, 0, 16), load(zeros, 16 - taken, 16)), ~(low + high))
    return from_ones | from_zeros


@inline
def merge(bits: int, zeros: View[u8], ones: View[u8]) -> Vector:
    taken = popcount(bits & 0xFFFFFFFF)
    return join(
        _merge32(bits, zeros, ones), _merge32(bits >> 32, zeros[32 - taken :], ones[taken:])
    )


def _split_orders() -> npt.NDArray[np.uint8]:
    """Two rounds of shuffles that gather a side of 16 bytes: its zeros, or else its ones.

    The first, by the mask's high byte, gathers within the high eight bytes. The second, by the
    low byte, gathers within the low eight and brings the high eight down behind them.
    """
    orders = np.zeros((2, 256, 2, 16), np.uint8)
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


@inline
def split(bits: int, source: View[u8], zeros: Span[u8], ones: Span[u8]) -> None:
    a, b = _split16(bits, source), _split16(bits >> 16, source[16:])
    c, d = _split16(bits >> 32, source[32:]), _split16(bits >> 48, source[48:])
    after_a, after_b, after_c = popcount(bits << 48), popcount(bits << 32), popcount(bits << 16)
    # Unaligned stores set the pace, and those to one list are cheaper in a row.
    store(ones, 0, part(a, 16, 16))
    store(ones, after_a, part(b, 16, 16))
    store(ones, after_b, part(c, 16, 16))
    store(ones, after_c, part(d, 16, 16))
    store(zeros, 0, part(a, 0, 16))
    store(zeros, 16 - after_a, part(b, 0, 16))
    store(zeros, 32 - after_b, part(c, 0, 16))
    store(zeros, 48 - after_c, part(d, 0, 16))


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
def pop_words(mask: Vector, words: View[u16]) -> Vector:
    order = load(_POP_ORDERS(), 32 * to_bits(mask), 32)
    return reinterpret(_shuffle(_twice(load(recast(words, u8), 0, 16)), order), u32)


@inline
def push_words(mask: Vector, vector: Vector, words: Span[u16]) -> None:
    order = load(_PUSH_ORDERS(), 16 * to_bits(mask), 16)
    store(words, 0, _shuffle(reinterpret(astype(vector, u16), u8), order))
