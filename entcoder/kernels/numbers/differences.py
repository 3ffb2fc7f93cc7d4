"""Turns integers into differences, and each difference into a token byte and some noise bits.

A token is like a small float: the difference's sign, bit length and leading bits. Channels that
are interleaved, as in stereo sound or colour pixels, are taken one after the other. Arithmetic
wraps at the numbers' own width, so their signedness does not matter.
"""

from entcoder.kernels.base.integers import bit_length
from entcoder.kernels.base.jit import entry, inline, routine
from entcoder.kernels.base.spans import Span, View, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import peek, word_at

_MAX_ORDER = 4
_MEDIAN_OF = 31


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
    base, factor, leading = scale[0], scale[1], scale[2]
    previous = stack(i64, _MAX_ORDER)
    count = size = held = pending = seen = 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(data), channels * width):
            value = word_at(data, start) - base
            if factor > 1:
                value = _wrap(value, width) // factor
            for level in range(order):
                value, previous[level] = value - previous[level], value
            value = _wrap(value, width)
            sign = value >> 63
            magnitude = value ^ sign
            extra = bit_length(magnitude | 1 << leading) - leading - 1
            top = magnitude >> extra
            tokens[count], count = 2 * ((extra << leading) + top) - sign, count + 1
            low, seen = magnitude ^ top << extra, seen | magnitude
            if extra > 32:
                recast(noise[size:], i64)[0] = pending | low << held
                pending, low = low >> 32 - held & (1 << held) - 1, low >> 32
                size, extra = size + 4, extra - 32
            pending, held = pending | low << held, held + extra
            recast(noise[size:], i64)[0] = pending
            size, pending, held = size + (held >> 3), pending >> (held & 56), held & 7
    return 8 * size + held, bit_length(seen)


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
        # A constant order keeps the earlier differences in registers.
        if order == 0:
            bits, longest = _tokenize(part, width, channels, 0, scale, tokens, noise)
        elif order == 1:
            bits, longest = _tokenize(part, width, channels, 1, scale, tokens, noise)
        elif order == 2:
            bits, longest = _tokenize(part, width, channels, 2, scale, tokens, noise)
        else:
            bits, longest = _tokenize(part, width, channels, order, scale, tokens, noise)
        if len(part) == len(data) and scale[2] <= _leading_bits(longest):
            return bits
        part, scale[2] = data, _leading_bits(min(longest + 2, 8 * width - 1))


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
    base, factor, leading = scale[0], scale[1], scale[2]
    extras, tops, previous = stack(u8, 256), stack(i64, 256), stack(i64, _MAX_ORDER)
    for token in range(256):
        extras[token] = min(max((token >> 1 + leading) - 1, 0), 61)
        tops[token] = (token >> 1) - (extras[token] << leading) << extras[token] ^ -(token & 1)
    count = position = 0
    for channel in range(channels):
        fill(previous, 0)
        for start in range(channel * width, len(out), channels * width):
            token, count = tokens[count], count + 1
            extra, low = extras[token], peek(noise, position)
            if extra > 56:
                low = low & 0xFFFFFFFF | peek(noise, position + 32) << 32
            value, position = tops[token] ^ low & (1 << extra) - 1, position + extra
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
