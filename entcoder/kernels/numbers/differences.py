"""Turns integers into differences, and those into tokens.

Channels that are interleaved, as in stereo sound or colour pixels, are taken one after the other.
Arithmetic wraps at the numbers' own width, so their signedness does not matter.
"""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.spans import Span, View, fill, i32, i64, recast, stack, u8, u16
from entcoder.compiler.vectors import astype, join, load, permutation, splat, store
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.numbers.tokens import CHUNK, from_tokens, leading_bits, to_tokens

MAX_ORDER: Final = 4
_MEDIAN_OF = 31
_CELLS = CHUNK + MAX_ORDER


@inline
def _wrap(number: int, width: int) -> int:
    return (number << (64 - 8 * width)) >> (64 - 8 * width)


@routine
def _middle(data: View[u8], width: int) -> int:
    """The median of a few of the numbers."""
    first, picked = word_at(data, 0), stack(i64, _MEDIAN_OF)
    for pick in range(_MEDIAN_OF):
        value = _wrap(word_at(data, len(data) // width * pick // _MEDIAN_OF * width) - first, width)
        place = pick
        while place and picked[place - 1] > value:
            picked[place], place = picked[place - 1], place - 1
        picked[place] = value
    return _wrap(first + picked[_MEDIAN_OF // 2], width)


@routine
def _common_factor(data: View[u8], width: int, base: int) -> int:
    """Finds whole seconds stored as nanoseconds, or 12-bit samples stored in 16."""
    factor = 0
    for start in range(0, len(data), width):
        other = abs(_wrap(word_at(data, start) - base, width))
        while other > 0:
            factor, other = other, factor % other
        if factor == 1 or other < 0:  # the most negative number has no magnitude
            return 1
    return max(factor, 1)


@inline
def _read_numbers(data: View[u8], width: int, stride: int, base: int, values: Span[Any]) -> None:
    if stride == 2 == width:  # the commonest, which the compiler can then run on vectors
        for index in range(len(values)):
            values[index] = recast(data, u16)[index] - base
    else:
        for index in range(len(values)):
            values[index] = word_at(data, index * stride) - base


@inline
def _tokenize(
    data: View[u8],
    dtype: Any,
    width: int,
    channels: int,
    order: int,
    scale: View[i64],
    tokens: Span[u8],
    noise: Span[u8],
) -> tuple[int, int]:
    """Returns the number of noise bits, and the bit length of the largest magnitude."""
    base, factor, leading, stride = scale[0], scale[1], scale[2], channels * width
    cells, previous = stack(dtype, _CELLS), stack(i64, MAX_ORDER)
    position = longest = 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(data), CHUNK * stride):
            count = min((len(data) - start + stride - 1) // stride, CHUNK)
            values = cells[order:][:count]
            _read_numbers(data[start:], width, stride, base, values)
            if factor > 1:
                for index in range(count):
                    values[index] = _wrap(values[index], width) // factor
            for level in range(order):  # each round moves the values down by one cell
                lower = cells[order - level - 1 :]
                lower[0], previous[level] = previous[level], lower[count]
                for index in range(count):
                    lower[index] = lower[index + 1] - lower[index]
            position, length = to_tokens(
                cells, count, dtype, width, leading, tokens, noise, position
            )
            tokens, longest = tokens[count:], max(longest, length)
    return position, longest


@entry
def tokenize(
    data: View[u8],
    width: int,
    channels: int,
    order: int,
    scale: Span[i64],
    tokens: Span[u8],
    noise: Span[u8],
) -> int:
    """Fill `tokens`, and `scale` with a base, a factor and the tokens' leading bits.

    Returns the number of noise bits. `noise` is eight bytes longer than `data`.
    """
    scale[0] = _wrap(word_at(data, 0), width) if order else _middle(data, width)
    scale[1] = _common_factor(data, width, scale[0])
    # The first numbers say how fine the tokens can be. If a later one is too large, start again.
    part, scale[2] = data[: min(256, len(data) // width - 1) * width], 1
    while True:
        if width <= 4:
            bits, longest = _tokenize(part, i32, width, channels, order, scale, tokens, noise)
        else:
            bits, longest = _tokenize(part, i64, 8, channels, order, scale, tokens, noise)
        if len(part) == len(data) and scale[2] <= leading_bits(longest):
            return bits
        part, scale[2] = data, leading_bits(min(longest + 2, 8 * width - 1))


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


# Of eight zeros and eight values: the values moved up within each half, then the low half's last.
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
    """Undo `tokenize`. Returns the number of noise bits that the tokens called for."""
    if width <= 4:
        return _restore(tokens, noise, i32, width, channels, order, scale, out)
    return _restore(tokens, noise, i64, 8, channels, order, scale, out)
