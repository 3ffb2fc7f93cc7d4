"""Turns integers into differences, and each difference into a token byte and some noise bits.

A token is like a small float: the difference's bit length and its leading bits. Channels that are
interleaved, as in stereo sound or colour pixels, are taken one after the other. Arithmetic wraps
at the numbers' own width, so their signedness does not matter.
"""

from entcoder.kernels.base.integers import bit_length, shift_right
from entcoder.kernels.base.jit import entry, inline, routine
from entcoder.kernels.base.spans import Span, View, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import peek, word_at

_MAX_ORDER = 4
_MEDIAN_OF = 31


@inline
def _leading_bits(width: int) -> int:
    """The most, after the first, for which every token of this width fits a byte."""
    return 7 if width == 1 else 4 if width == 2 else 2 if width == 8 else 3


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
def _tokenize(
    data: View[u8],
    width: int,
    channels: int,
    order: int,
    scale: View[i64],
    tokens: Span[u8],
    noise: Span[u8],
) -> int:
    base, factor, leading = scale[0], scale[1], _leading_bits(width)
    previous = stack(i64, _MAX_ORDER)
    count = size = held = pending = 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(data), channels * width):
            value = word_at(data, start) - base
            if factor > 1:
                value = _wrap(value, width) // factor
            for level in range(order):
                value, previous[level] = value - previous[level], value
            value = _wrap(value, width)
            folded = 2 * value ^ value >> 63  # 0, -1, 1, -2... become 0, 1, 2, 3...
            extra = bit_length(folded | 1 << leading) - leading - 1
            top = shift_right(folded, extra)
            tokens[count], count = (extra << leading) + top, count + 1
            low = folded ^ top << extra
            if extra > 32:
                recast(noise[size:], i64)[0] = pending | low << held
                pending, low = low >> 32 - held & (1 << held) - 1, low >> 32
                size, extra = size + 4, extra - 32
            pending, held = pending | low << held, held + extra
            recast(noise[size:], i64)[0] = pending
            size, pending, held = size + (held >> 3), pending >> (held & 56), held & 7
    return 8 * size + held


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
    """Fill `tokens`, and `scale` with a base and a factor. Returns the number of noise bits.

    `noise` is eight bytes longer than `data`.
    """
    scale[0] = _middle(data, width)
    scale[1] = _common_factor(data, width, scale[0])
    # A constant order keeps the earlier differences in registers.
    if order == 0:
        return _tokenize(data, width, channels, 0, scale, tokens, noise)
    if order == 1:
        return _tokenize(data, width, channels, 1, scale, tokens, noise)
    if order == 2:
        return _tokenize(data, width, channels, 2, scale, tokens, noise)
    return _tokenize(data, width, channels, order, scale, tokens, noise)


@inline
def _put_number(out: Span[u8], width: int, number: int) -> None:
    if width == 2:
        recast(out, u16)[0] = number
    elif width == 4:
        recast(out, u32)[0] = number
    elif width == 8:
        recast(out, i64)[0] = number
    else:
        out[0] = number
        if width == 3:
            recast(out[1:], u16)[0] = number >> 8


@inline
def _restore(
    tokens: View[u8],
    noise: View[u8],
    width: int,
    channels: int,
    order: int,
    scale: View[i64],
    out: Span[u8],
) -> int:
    base, factor, leading = scale[0], scale[1], _leading_bits(width)
    extras, tops, previous = stack(u8, 256), stack(i64, 256), stack(i64, _MAX_ORDER)
    for token in range(256):
        extras[token] = min(max((token >> leading) - 1, 0), 61)
        tops[token] = token - (extras[token] << leading) << extras[token]
    count = position = 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(out), channels * width):
            token, count = tokens[count], count + 1
            extra, low = extras[token], peek(noise, position)
            if extra > 56:
                low = low & 0xFFFFFFFF | peek(noise, position + 32) << 32
            folded, position = tops[token] | low & (1 << extra) - 1, position + extra
            value = shift_right(folded, 1) ^ -(folded & 1)
            for level in range(order):
                value = previous[level] = value + previous[level]
            _put_number(out[start:], width, base + value * factor)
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
    if order == 0:
        return _restore(tokens, noise, width, channels, 0, scale, out)
    if order == 1:
        return _restore(tokens, noise, width, channels, 1, scale, out)
    if order == 2:
        return _restore(tokens, noise, width, channels, 2, scale, out)
    return _restore(tokens, noise, width, channels, order, scale, out)
