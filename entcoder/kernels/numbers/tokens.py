"""Integers as token bytes and noise bits.

A token is like a small float: the integer's sign, its bit length, and `leading` bits after the
first. The bits below those are noise. The work is done on vectors of 32 or 64 bits, a chunk at a
time, and only the placing of noise is serial: two 32-bit lanes go through that as one word.
"""

from typing import Any

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length, shift_right
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u64
from entcoder.compiler.vectors import (
    Vector,
    astype,
    bit_lengths,
    load,
    maximum,
    minimum,
    reinterpret,
    splat,
    store,
    total,
)
from entcoder.kernels.bit_fields import peek

CHUNK = 512  # integers, which with their by-products fit the first-level cache
_LANES = 16
_LOW_HALF = 0xFFFFFFFF


@inline
def leading_bits(longest: int) -> int:
    """The most that give each magnitude of so many bits one of 128 tokens."""
    leading = 6
    while ((longest - leading + 1) << leading) > 128:
        leading -= 1
    return leading


@inline
def _by_word(extras: Vector, paired: bool) -> tuple[Vector, Vector]:
    """The noise bits of each word's first integer, and of the whole word."""
    both = reinterpret(extras, u64)
    return both & _LOW_HALF, (both & _LOW_HALF) + (both >> 32) if paired else both


@inline
def to_tokens(
    values: Span[Any],
    count: int,
    dtype: Any,
    width: int,
    leading: int,
    tokens: Span[u8],
    noise: Span[u8],
    position: int,
) -> tuple[int, int]:
    """Take the first `count` of a chunk's values, as signed integers of `width` bytes.

    Returns the next position in `noise`, and the bit length of the largest magnitude.
    """
    paired, padded = width <= 4, (count + _LANES - 1) & -_LANES
    spare, one, seen = (
        (32 if paired else 64) - 8 * width,
        splat(1, dtype, _LANES),
        splat(0, dtype, _LANES),
    )
    own, words, sizes = stack(u8, CHUNK), stack(i64, CHUNK), stack(i64, CHUNK)
    fill(values[count:padded], 0)
    for first in range(0, padded, _LANES):
        value = (load(values, first, _LANES) << spare) >> spare
        sign = value >> (8 * width - 1)
        magnitude = value ^ sign
        extra = bit_lengths(magnitude >> (leading + 1))
        store(own, first, astype((((extra << leading) + (magnitude >> extra)) << 1) - sign, u8))
        low, (shift, size) = (
            reinterpret(magnitude & ((one << extra) - 1), u64),
            _by_word(extra, paired),
        )
        store(words, first >> paired, (low & _LOW_HALF) | ((low >> 32) << shift) if paired else low)
        store(sizes, first >> paired, size)
        seen |= magnitude
    copy(tokens, own[:count])
    store(values, 0, seen)
    largest = 0
    for lane in range(_LANES):
        largest |= values[lane]
    if largest >> (leading + 1):
        position = _write_noise(words[: padded >> paired], sizes, noise, position)
    return position, bit_length(largest)


@routine
def _write_noise(words: View[i64], sizes: View[i64], noise: Span[u8], position: int) -> int:
    start, held = position >> 3, position & 7
    pending = noise[start] & ((1 << held) - 1)
    for index in range(len(words)):
        word, size = words[index], sizes[index]
        if size > 56:
            recast(noise[start:], i64)[0] = pending | (word << held)
            pending, word = (word >> (32 - held)) & ((1 << held) - 1), word >> 32
            start, size = start + 4, size - 32
        pending, held = pending | (word << held), held + size
        recast(noise[start:], i64)[0] = pending
        start, pending, held = start + (held >> 3), shift_right(pending, held & 56), held & 7
    return 8 * start + held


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
    """Undo `to_tokens` for up to a chunk of them. Returns the next position in `noise`."""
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
