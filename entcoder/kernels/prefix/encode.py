"""Integers to codewords."""

from typing import Any

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, i32, i64, recast, u8, u16
from entcoder.kernels.prefix.bits import append


@inline
def _find(unit: int, secret: int, cells: View[i64]) -> int:
    """The place of the unit's (unit, piece) pair, or of the free pair where it would go."""
    mixed = unit * secret
    mixed = (mixed ^ shift_right(mixed, 32)) * secret
    place = shift_right(mixed, 32) & (len(cells) - 2)
    while cells[place] != unit and cells[place + 1]:
        place = (place + 2) & (len(cells) - 1)
    return place


@entry
def fill_hashed(units: View[i64], pieces: View[i64], secret: int, cells: Span[i64]) -> None:
    """`cells` are zeros, a power of two of them, and `secret` is random and odd."""
    for index in range(len(units)):
        place = _find(units[index], secret, cells)
        cells[place], cells[place + 1] = units[index], pieces[index]


@entry
def encode(
    units: View[u8],
    width: int,
    low: int,
    secret: int,
    table: View[i64],
    long: View[i64],
    out: Span[u8],
) -> int:
    """Returns the number of bits, or `~index` of a unit that has no codeword.

    Units have `width` bytes. `table[unit - low]` is a piece, or 0 for none, or `~start` of several
    pieces in `long`, which a 0 ends. With a `secret`, the table is a hashed one instead. `out` has
    room for the longest codewords, and 8 bytes more.
    """
    if width == 1:
        return _encode(units, low, 0, table, long, out)
    if width == 2:
        return _encode(recast(units, u16), low, 0, table, long, out)
    if width == 4:
        return _encode(recast(units, i32), low, secret, table, long, out)
    return _encode(recast(units, i64), low, secret, table, long, out)


@inline
def _encode(
    units: View[Any], low: int, secret: int, table: View[i64], long: View[i64], out: Span[u8]
) -> int:
    position, recent, high = 0, 0, low + (len(table) - 1)
    for index in range(len(units)):
        unit = units[index]
        if secret:
            piece = table[_find(unit, secret, table) + 1]
        else:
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
