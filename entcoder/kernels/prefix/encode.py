"""Integers to codewords."""

from typing import Any

from entcoder.kernels.base.jit import entry, inline
from entcoder.kernels.base.spans import Span, View, i32, i64, recast, u8, u16
from entcoder.kernels.prefix.bits import append


@entry
def encode(
    units: View[u8], width: int, low: int, table: View[i64], long: View[i64], out: Span[u8]
) -> int:
    """Returns the number of bits, or `~index` of a unit that has no codeword.

    Units have `width` bytes. `table[unit - low]` is a piece, or 0 for none, or `~start` of several
    pieces in `long`, which a 0 ends. `out` has room for the longest codewords, and 8 bytes more.
    """
    if width == 1:
        return _encode(units, low, table, long, out)
    if width == 2:
        return _encode(recast(units, u16), low, table, long, out)
    if width == 4:
        return _encode(recast(units, i32), low, table, long, out)
    return _encode(recast(units, i64), low, table, long, out)


@inline
def _encode(units: View[Any], low: int, table: View[i64], long: View[i64], out: Span[u8]) -> int:
    position, recent, high = 0, 0, low + (len(table) - 1)
    for index in range(len(units)):
        unit = units[index]
        piece = table[unit - low] if low <= unit <= high else 0
        if piece > 0:
            position, recent = append(out, position, recent, piece)
        elif piece == 0:
            return ~index
        else:
            place = ~piece
            while long[place]:
                position, recent = append(out, position, recent, long[place])
                place += 1
    return position
