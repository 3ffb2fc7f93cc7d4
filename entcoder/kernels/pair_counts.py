"""Counts each pair of neighbouring bytes, in a table with a row for each first byte."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right, swap_bytes
from entcoder.compiler.spans import Span, View, recast, u8, u16, u32
from entcoder.compiler.vectors import load, to_bits

_STRIDE = 32


@entry
def count_neighbours(data: View[u8], table: Span[u32]) -> None:
    """Add each pair of neighbouring bytes to a table of 256 by 256."""
    done = max(len(data) - 1, 0) & -_STRIDE
    for start in range(0, done, _STRIDE):
        if to_bits(load(data, start, _STRIDE) != load(data, start + 1, _STRIDE)):
            for index in range(_STRIDE):
                table[_pair_at(data, start + index)] += 1
        else:  # a run would wait on its one counter at every step
            table[data[start] * 0x101] += _STRIDE
    for index in range(done, len(data) - 1):
        table[_pair_at(data, index)] += 1


@inline
def _pair_at(data: View[u8], index: int) -> int:
    return shift_right(swap_bytes(recast(data[index:], u16)[0]), 48)
