"""Turns integers into differences, and each difference into a token byte and some noise bits.

A token is like a small float: the difference's sign, bit length and leading bits. Channels that
are interleaved, as in stereo sound or colour pixels, are taken one after the other. Arithmetic
wraps at the numbers' own width, so their signedness does not matter.
"""

from typing import Any

from entcoder.kernels.base.integers import bit_length, shift_right
from entcoder.kernels.base.jit import entry, inline, routine
from entcoder.kernels.base.spans import Span, View, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import peek, word_at

_MAX_ORDER = 4
_MEDIAN_OF = 31
_CHUNK = 512  # numbers at a time: each step is then a simple loop over the first-level cache


@inline
def _leading_bits(longest: int) -> int:
    """The most, after the first, that give each magnitude of so many bits one of 128 tokens."""
    leading = 6
    while longest - leading + 1 << leading > 128:
        leading -= 1
    return leading


@inline
def _wrap(number: int, width: int) -> int:
    return number << 64 - 8 * width >> 64 - 8 * width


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
def _read_numbers(data: View[u8], stride: int, base: int, values: Span[i64]) -> None:
    if len(values) * stride + 8 <= len(data):
        for index in range(len(values)):
            values[index] = recast(data[index * stride :], i64)[0] - base
    else:
        for index in range(len(values)):
            values[index] = word_at(data, index * stride) - base


@inline
def _write_values(
    values: View[i64], width: int, leading: int, tokens: Span[u8], noise: Span[u8], position: int
) -> tuple[int, int]:
    """Returns the next position in `noise`, and all the magnitudes' bits together."""
    size, held, seen = position >> 3, position & 7, 0
    pending = noise[size] & (1 << held) - 1
    for index in range(len(values)):
        value = _wrap(values[index], width)
        magnitude = value ^ value >> 63
        extra = bit_length(magnitude >> leading + 1)
        tokens[index] = 2 * ((extra << leading) + (magnitude >> extra)) + (value < 0)
        low, seen = magnitude & (1 << extra) - 1, seen | magnitude
        if width == 8 and extra > 56:
            recast(noise[size:], i64)[0] = pending | low << held
            pending, low = low >> 32 - held & (1 << held) - 1, low >> 32
            size, extra = size + 4, extra - 32
        pending, held = pending | low << held, held + extra
        recast(noise[size:], i64)[0] = pending
        size, pending, held = size + (held >> 3), shift_right(pending, held & 56), held & 7
    return 8 * size + held, seen


@routine
def _tokenize(
    data: View[u8],
    width: int,
    channels: int,
    order: int,
    scale: View[i64],
    tokens: Span[u8],
    noise: Span[u8],
) -> tuple[int, int]:
    """Returns the number of noise bits, and the bit length of the largest magnitude."""
    base, factor, leading, stride = scale[0], scale[1], scale[2], channels * width
    cells, previous = stack(i64, 520), stack(i64, _MAX_ORDER)
    position = seen = 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(data), _CHUNK * stride):
            values = cells[order:][: min((len(data) - start + stride - 1) // stride, _CHUNK)]
            _read_numbers(data[start:], stride, base, values)
            if factor > 1:
                for index in range(len(values)):
                    values[index] = _wrap(values[index], width) // factor
            for level in range(order):  # each round moves the values down by one cell
                lower = cells[order - level - 1 :][: len(values) + 1]
                lower[0], previous[level] = previous[level], lower[len(values)]
                for index in range(len(values)):
                    lower[index] = lower[index + 1] - lower[index]
            values = cells[: len(values)]
            position, largest = _write_values(values, width, leading, tokens, noise, position)
            tokens, seen = tokens[len(values) :], seen | largest
    return position, bit_length(seen)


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
    """Fill `tokens`, and `scale` with a base, a factor and the leading bits.

    Returns the number of noise bits. `noise` is eight bytes longer than `data`.
    """
    scale[0] = _wrap(word_at(data, 0), width) if order else _middle(data, width)
    scale[1] = _common_factor(data, width, scale[0])
    # The first numbers say how fine the tokens can be. If a later one is too large, start again.
    part, scale[2] = data[: min(256, len(data) // width - 1) * width], 1
    while True:
        bits, longest = _tokenize(part, width, channels, order, scale, tokens, noise)
        if len(part) == len(data) and scale[2] <= _leading_bits(longest):
            return bits
        part, scale[2] = data, _leading_bits(min(longest + 2, 8 * width - 1))


@inline
def _write_numbers(
    values: View[i64], total: int, keep: int, scale: View[i64], out: Span[Any], stride: int
) -> int:
    """Write the running sums from `total` on, or with `keep` 0, the values. Returns the last."""
    base, factor = scale[0], scale[1]
    for index in range(len(values)):
        total = (total & keep) + values[index]
        out[index * stride] = base + factor * total
    return total


@inline
def _read_values(
    tokens: View[u8],
    tops: View[i64],
    extras: View[u8],
    noise: View[u8],
    position: int,
    values: Span[i64],
) -> int:
    if len(noise) == 0:
        for index in range(len(values)):
            values[index] = tops[tokens[index]]
    elif extras[255] <= 56 and (position >> 3) + 8 * len(values) + 8 <= len(noise):
        for index in range(len(values)):
            extra, word = extras[tokens[index]], recast(noise[position >> 3 :], i64)[0]
            values[index] = tops[tokens[index]] ^ word >> (position & 7) & (1 << extra) - 1
            position += extra
    else:
        for index in range(len(values)):
            extra = extras[tokens[index]]
            low = peek(noise, position) & 0xFFFFFFFF | peek(noise, position + 32) << 32
            values[index], position = tops[tokens[index]] ^ low & (1 << extra) - 1, position + extra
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
    """Undo `tokenize`. Returns the number of noise bits that were read."""
    leading, stride = scale[2], channels * width
    extras, tops = stack(u8, 256), stack(i64, 256)
    for token in range(256):
        extras[token] = min(max((token >> 1 + leading) - 1, 0), 61)
        tops[token] = (token >> 1) - (extras[token] << leading) << extras[token] ^ -(token & 1)
    cells, previous, position = stack(i64, _CHUNK), stack(i64, _MAX_ORDER), 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(out), _CHUNK * stride):
            values = cells[: (len(out) - start + stride - 1) // stride]
            position = _read_values(tokens, tops, extras, noise, position, values)
            tokens = tokens[len(values) :]
            for level in range(1, order):
                total = previous[level]
                for index in range(len(values)):
                    total = values[index] = total + values[index]
                previous[level] = total
            total, keep, rest = previous[0], -min(order, 1), out[start:]
            if width == 1:
                previous[0] = _write_numbers(values, total, keep, scale, rest, channels)
            elif width == 2:
                previous[0] = _write_numbers(
                    values, total, keep, scale, recast(rest, u16), channels
                )
            elif width == 4:
                previous[0] = _write_numbers(
                    values, total, keep, scale, recast(rest, u32), channels
                )
            elif width == 8:
                previous[0] = _write_numbers(
                    values, total, keep, scale, recast(rest, i64), channels
                )
            else:
                previous[0] = _write_numbers(values, total, keep, scale, values, 1)
                for index in range(len(values)):
                    rest[index * stride] = values[index]
                    recast(rest[index * stride + 1 :], u16)[0] = values[index] >> 8
    return position
