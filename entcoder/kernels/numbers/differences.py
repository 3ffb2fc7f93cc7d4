"""Restores integers from the tokens of their differences.

Channels that are interleaved, as in stereo sound or colour pixels, are taken one after the other.
Arithmetic wraps at the numbers' own width, so their signedness does not matter.
"""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, fill, i32, i64, recast, stack, u8, u16
from entcoder.compiler.vectors import astype, join, load, permutation, splat, store
from entcoder.kernels.numbers.tokens import CHUNK, from_tokens

MAX_ORDER: Final = 4
_CELLS = CHUNK + MAX_ORDER


@inline
def _scatter(values: View[Any], base: int, factor: int, out: Span[Any], stride: int) -> None:
    for index in range(len(values)):
        out[index * stride] = base + factor * values[index]


@inline
def _write_numbers(
    values: View[Any], width: int, channels: int, base: int, factor: int, out: Span[u8]
) -> None:
    if width == 2 and channels == factor == 1:
        whole = len(values) & -16
        for first in range(0, whole, 16):
            store(out, 2 * first, astype(load(values, first, 16) + base, u16))
        _scatter(values[whole:], base, 1, recast(out, u16)[whole:], 1)
    elif width == 2:
        _scatter(values, base, factor, recast(out, u16), channels)
    elif width == 4:
        _scatter(values, base, factor, recast(out, i32), channels)
    elif width == 8:
        _scatter(values, base, factor, recast(out, i64), channels)
    else:
        for byte in range(width):
            for index in range(len(values)):
                out[index * channels * width + byte] = (base + factor * values[index]) >> (8 * byte)


# Shuffles for a running sum, applied to eight zeros and eight values. The first two move the
# values up within each half, and the third carries the low half's last into the high half.
_up_1 = permutation([0, 8, 9, 10, 0, 12, 13, 14])
_up_2 = permutation([0, 0, 8, 9, 0, 0, 12, 13])
_across = permutation([0] * 4 + [11] * 4)
_last = permutation([7] * 8)


@inline
def _accumulate(values: Span[Any], count: int, dtype: Any, start: int) -> None:
    """Running sums, in whole vectors."""
    zeros, before = splat(0, dtype, 8), splat(start, dtype, 8)
    for first in range(0, count, 8):
        sums = load(values, first, 8)
        sums = sums + _up_1(join(zeros, sums))
        sums = sums + _up_2(join(zeros, sums))
        sums = sums + _across(join(zeros, sums))
        store(values, first, sums + before)
        before = before + _last(sums)


@inline
def _restore(
    tokens: View[u8],
    noise: View[u8],
    dtype: Any,
    width: int,
    channels: int,
    order: int,
    scale: View[i64],
    out: Span[u8],
) -> int:
    base, factor, leading, stride = scale[0], scale[1], scale[2], channels * width
    cells, previous, position = stack(dtype, _CELLS), stack(i64, MAX_ORDER), 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(out), CHUNK * stride):
            count = min((len(out) - start + stride - 1) // stride, CHUNK)
            position = from_tokens(tokens[:count], dtype, width, leading, noise, position, cells)
            for level in range(order):
                _accumulate(cells, count, dtype, previous[level])
                previous[level] = cells[count - 1]
            _write_numbers(cells[:count], width, channels, base, factor, out[start:])
            tokens = tokens[count:]
    return position


@entry
def restore(
    tokens: View[u8],
    noise: View[u8],
    width: int,
    channels: int,
    order: int,
    scale: View[i64],
    out: Span[u8],
) -> int:
    """`scale` is a base, a factor and the tokens' leading bits.

    Returns the number of noise bits that the tokens called for.
    """
    if width <= 4:
        return _restore(tokens, noise, i32, width, channels, order, scale, out)
    return _restore(tokens, noise, i64, 8, channels, order, scale, out)
