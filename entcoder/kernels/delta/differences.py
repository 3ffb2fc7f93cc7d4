"""Turns each difference from a base into a token, which gives its length, and *noise* bits.

Whole rows of a tensor often stay as they were. So the numbers go in groups, and a bitmap says
which groups have changed: only those have tokens.

Training moves large and small weights by about the same amount, which in a float with a larger
exponent is fewer steps. So the length plus the base's exponent varies less than the length does.
"""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i64, recast, stack, u8, u16, u32, u64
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
    to_bits,
    where,
)
from entcoder.kernels.bit_fields import word_at

GROUP: Final = 64  # bytes
MAX_EXPONENT = 127  # higher bits are dropped, so that a token fits a byte
_WORDS = 8  # in a group
_CHUNK = 64  # groups, whose bits are one word of the bitmap
_CHUNK_WORDS = _CHUNK * _WORDS
_LOW_HALF = 0xFFFFFFFF


@inline
def _group(data: View[u8], group: int, dtype: Any) -> Vector:
    return reinterpret(load(data, group * GROUP, GROUP), dtype)


@entry
def compare(block: View[u8], base: View[u8], width: int, bitmap: Span[u8]) -> int:
    """Mark the groups that differ. Returns how many low bits are the same in all the numbers."""
    seen, last = splat(0, u64, _WORDS), stack(i64, _WORDS)
    fill(bitmap, 0)
    for group in range(len(block) // GROUP):
        changes = _group(block, group, u64) ^ _group(base, group, u64)
        bitmap[group >> 3] |= (to_bits(changes != 0) != 0) << (group & 7)
        seen |= changes
    store(last, 0, seen)
    same = 8 * width - 1
    for start in range(0, GROUP, width):
        same = min(same, trailing_zeros(word_at(recast(last, u8), start)))
    return same


@inline
def _exponents(base: Vector, width: int, exponent_bits: int) -> Vector:
    return (base >> (8 * width - 1 - exponent_bits)) & ((1 << exponent_bits) - 1) & MAX_EXPONENT


@inline
def _part(lanes: Vector, part: int, width: int) -> Vector:
    """One of the numbers that share each lane. AVX2 has no variable shifts of narrower lanes."""
    return lanes if width >= 4 else (lanes >> (8 * width * part)) & ((1 << (8 * width)) - 1)


@inline
def _gather_noise(values: Vector, width: int, lane: Any) -> tuple[Vector, Vector, Vector]:
    """Collect the noise, which is the bits below each value's leading one.

    Returns how many each value has, those bits packed into words, and how many each word has.
    """
    lanes = reinterpret(values, lane)
    extras = noise = sizes = lanes & 0
    for part in range(max(4 // width, 1)):
        value = _part(lanes, part, width)
        extra = bit_lengths(value >> 1)
        extras |= extra << (8 * width * part)
        noise |= (value & ~(~(lanes & 0) << extra)) << sizes
        sizes = sizes + extra
    words, both = reinterpret(noise, u64), reinterpret(sizes, u64)
    if width < 8:
        words = (words & _LOW_HALF) | ((words >> 32) << (both & _LOW_HALF))
        both = (both & _LOW_HALF) + (both >> 32)
    return extras, words, both


@routine
def _write_noise(words: View[i64], sizes: View[i64], noise: Span[i64], position: int) -> int:
    """Append words of up to 63 bits. The cell at `position` is clear from that bit on."""
    pending = noise[position >> 6]
    for index in range(len(words)):
        word, held, cell = words[index], position & 63, position >> 6
        pending |= word << held
        noise[cell] = pending
        position += sizes[index]
        pending = pending if position >> 6 == cell else shift_right(word, -held & 63)
    noise[position >> 6] = pending
    return position


@inline
def _subtract(
    block: View[u8],
    base: View[u8],
    bitmap: View[u8],
    dtype: Any,
    lane: Any,
    width: int,
    shift: int,
    exponent_bits: int,
    tokens: Span[u8],
    noise: Span[i64],
) -> int:
    words, sizes = stack(i64, _CHUNK_WORDS), stack(i64, _CHUNK_WORDS)
    position = done = noise[0] = 0
    for first in range(0, 8 * len(bitmap), _CHUNK):
        changed, used = word_at(bitmap, first >> 3), 0
        while changed:
            group, changed = first + trailing_zeros(changed), changed & (changed - 1)
            old = _group(base, group, dtype)
            difference = _group(block, group, dtype) - old
            sign = ~(difference >> (8 * width - 1)) + 1
            values = ((difference + difference) ^ sign) >> shift  # 0, -1, 1, -2... as 0, 1, 2, 3...
            extras, own_words, own_sizes = _gather_noise(values, width, lane)
            token = reinterpret(extras, dtype) + 1 + _exponents(old, width, exponent_bits)
            store(tokens, done, astype(where(values != 0, token, 0), u8))
            store(words, used, own_words)
            store(sizes, used, own_sizes)
            done, used = done + GROUP // width, used + _WORDS
        position = _write_noise(words[:used], sizes, noise, position)
    return position


@entry
def subtract(
    block: View[u8],
    base: View[u8],
    bitmap: View[u8],
    width: int,
    shift: int,
    exponent_bits: int,
    tokens: Span[u8],
    noise: Span[u8],
) -> int:
    """Returns the number of noise bits. `noise` is eight bytes longer than the changed groups."""
    cells = recast(noise, i64)
    if width == 1:
        return _subtract(block, base, bitmap, u8, u32, 1, shift, exponent_bits, tokens, cells)
    if width == 2:
        return _subtract(block, base, bitmap, u16, u32, 2, shift, exponent_bits, tokens, cells)
    if width == 4:
        return _subtract(block, base, bitmap, u32, u32, 4, shift, exponent_bits, tokens, cells)
    return _subtract(block, base, bitmap, u64, u64, 8, shift, exponent_bits, tokens, cells)


@inline
def _lengths(tokens: Vector, base: Vector, width: int, exponent_bits: int) -> Vector:
    exponents = _exponents(base, width, exponent_bits)
    return minimum(maximum(tokens, exponents) - exponents, 8 * width)


@inline
def _lane_sizes(extras: Vector, width: int, lane: Any) -> Vector:
    """How many noise bits each lane has. A word of the result holds one lane or two."""
    lanes = reinterpret(extras, lane)
    sizes = lanes & 0
    for part in range(max(4 // width, 1)):
        sizes = sizes + _part(lanes, part, width)
    return reinterpret(sizes, u64)


@routine
def _read_noise(noise: View[u8], position: int, words: Span[i64]) -> int:
    """Replace each size by a word that starts with so many bits."""
    for index in range(len(words)):
        start, held = position >> 3, position & 7
        position += words[index]
        if start + 9 <= len(noise):
            low, high = recast(noise[start:], i64)[0], noise[start + 8]
        else:
            low, high = word_at(noise, start), 0
        words[index] = shift_right(low, held) | ((high << 1) << (63 - held))
    return position


@inline
def _scatter_noise(words: Vector, extras: Vector, width: int, lane: Any) -> Vector:
    """Undo `_gather_noise`, and put a leading one above each value's bits."""
    if width < 8:
        low_sizes = _lane_sizes(extras, width, lane) & _LOW_HALF
        words = (words & _LOW_HALF) | ((words >> low_sizes) << 32)
    noise, lanes = reinterpret(words, lane), reinterpret(extras, lane)
    values = lanes & 0
    for part in range(max(4 // width, 1)):
        extra = _part(lanes, part, width)
        leading = ((lanes & 0) + 1) << extra
        values |= (leading | (noise & (leading - 1))) << (8 * width * part)
        noise = noise >> extra
    return values


@inline
def _add(
    tokens: View[u8],
    noise: View[u8],
    bitmap: View[u8],
    dtype: Any,
    lane: Any,
    count: int,
    shift: int,
    exponent_bits: int,
    out: Span[u8],
) -> int:
    """`count` is how many numbers a group has."""
    words, lengths = stack(i64, _CHUNK_WORDS), recast(stack(i64, _CHUNK_WORDS), u8)
    position, width = 0, GROUP // count
    for first in range(0, 8 * len(bitmap), _CHUNK):
        changed, used = word_at(bitmap, first >> 3), 0
        while changed:
            group, changed = first + trailing_zeros(changed), changed & (changed - 1)
            own = astype(load(tokens, used * count, count), dtype)
            length = _lengths(own, _group(out, group, dtype), width, exponent_bits)
            both = _lane_sizes(maximum(length, 1) - 1, width, lane)
            store(lengths, used * GROUP, length)
            store(words, used * _WORDS, (both & _LOW_HALF) + (both >> 32))
            used += 1
        position = _read_noise(noise, position, words[: used * _WORDS])
        changed, tokens = word_at(bitmap, first >> 3), tokens[used * count :]
        for index in range(used):
            group, changed = first + trailing_zeros(changed), changed & (changed - 1)
            length, own_words = _group(lengths, index, dtype), _group(recast(words, u8), index, u64)
            values = _scatter_noise(own_words, maximum(length, 1) - 1, width, lane)
            value = where(length != 0, reinterpret(values, dtype), 0)
            difference = ((value >> 1) ^ (~(value & 1) + 1)) << shift
            store(out, group * GROUP, _group(out, group, dtype) + difference)
    return position


@entry
def add(
    tokens: View[u8],
    noise: View[u8],
    bitmap: View[u8],
    width: int,
    shift: int,
    exponent_bits: int,
    out: Span[u8],
) -> int:
    """Undo `subtract` on the base in `out`. Returns the number of noise bits that were read."""
    if width == 1:
        return _add(tokens, noise, bitmap, u8, u32, 64, shift, exponent_bits, out)
    if width == 2:
        return _add(tokens, noise, bitmap, u16, u32, 32, shift, exponent_bits, out)
    if width == 4:
        return _add(tokens, noise, bitmap, u32, u32, 16, shift, exponent_bits, out)
    return _add(tokens, noise, bitmap, u64, u64, 8, shift, exponent_bits, out)
