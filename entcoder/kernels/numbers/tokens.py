"""Integers as token bytes and noise bits.

A token is like a small float: the integer's sign, its bit length, and `leading` bits after the
first. The bits below those are noise. The work is done on vectors of 32 or 64 bits, a chunk at a
time, and only the placing of noise is serial: two 32-bit lanes go through that as one word.
"""

from typing import Any

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, copy, i64, recast, stack, u8, u64
from entcoder.compiler.vectors import (
    Vector,
    astype,
    load,
    maximum,
    minimum,
    reinterpret,
    splat,
    store,
    total,
)
from entcoder.kernels.bit_fields import peek

CHUNK = 512  # integers; so many and their scratch space fit the first-level cache
_LANES = 16
_LOW_HALF = 0xFFFFFFFF


@inline
def _by_word(extras: Vector, paired: bool) -> tuple[Vector, Vector]:
    """The noise bits of each word's first integer, and of the whole word."""
    both = reinterpret(extras, u64)
    return both & _LOW_HALF, (both & _LOW_HALF) + (both >> 32) if paired else both


@inline
def _extra_bits(tokens: Vector, width: int, leading: int) -> Vector:
    return minimum(maximum((tokens >> (leading + 1)) - 1, 0), 8 * width - 3)


@inline
def from_tokens(
    tokens: View[u8],
    dtype: Any,
    width: int,
    leading: int,
    noise: View[u8],
    position: int,
    values: Span[Any],
) -> int:
    """Restore up to a chunk of integers. Returns the next position in `noise`."""
    paired, padded = width <= 4, (len(tokens) + _LANES - 1) & -_LANES
    own, words, one = stack(u8, CHUNK), stack(i64, CHUNK), splat(1, dtype, _LANES)
    store(own, padded - _LANES, splat(0, u8, _LANES))
    copy(own, tokens)
    extras = splat(0, dtype, _LANES)
    for first in range(0, padded, _LANES):
        extra = _extra_bits(astype(load(own, first, _LANES), dtype), width, leading)
        store(words, first >> paired, _by_word(extra, paired)[1])
        extras = extras + extra
    end = position + total(extras)
    if end > position:
        quick = width < 4 and (end >> 3) + 8 <= len(noise)
        _read_noise(noise, position, words[: padded >> paired], quick)
    for first in range(0, padded, _LANES):
        token = astype(load(own, first, _LANES), dtype)
        extra = _extra_bits(token, width, leading)
        word = reinterpret(load(recast(words[first >> paired :], dtype), 0, _LANES), u64)
        if paired:
            word = (word & _LOW_HALF) | ((word >> _by_word(extra, paired)[0]) << 32)
        low = reinterpret(word, dtype) & ((one << extra) - 1)
        store(
            values,
            first,
            ((((token >> 1) - (extra << leading)) << extra) | low) ^ (~(token & 1) + 1),
        )
    return end


@routine
def _read_noise(noise: View[u8], position: int, words: Span[i64], quick: bool) -> None:
    """Replace each size by a word that starts with so many bits.

    It is `quick` if no size is over 56, and a word can be read from the end of the last.
    """
    for index in range(len(words)):
        if quick:
            word = shift_right(recast(noise[position >> 3 :], i64)[0], position & 7)
        else:
            word = (peek(noise, position) & _LOW_HALF) | (peek(noise, position + 32) << 32)
        words[index], position = word, position + words[index]
