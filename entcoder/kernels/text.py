"""Where the characters and the words of a text end. Any bytes are a text."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, copy, fill, i32, stack, u8
from entcoder.compiler.vectors import load, splat, store, to_bits


@inline
def _character_size(data: View[u8], start: int) -> int:
    """The size of the well-formed UTF-8 sequence at `start`, or 1 if there is none."""
    lead = data[start]
    if lead < 0xC2 or lead > 0xF4:
        return 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    if start + size > len(data):
        return 1
    # The second byte rules out overlong forms, surrogates and values past U+10FFFF.
    lowest = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    highest = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    if not lowest <= data[start + 1] <= highest:
        return 1
    for index in range(start + 2, start + size):
        if (data[index] & 0xC0) != 0x80:
            return 1
    return size


@entry
def split_characters(data: View[u8], sizes: Span[i32]) -> int:
    """Write each character's size, and return how many there are. `sizes` is as long as `data`."""
    start = count = 0
    while start < len(data):
        if start + 32 <= len(data) and data[start] < 128:  # take a run of ASCII at once
            store(sizes, count, splat(1, i32, 32))
            run = trailing_zeros(to_bits(load(data, start, 32) >= 128) | (1 << 32))
            start, count = start + run, count + run
            continue
        size = _character_size(data, start)
        sizes[count] = size
        start, count = start + size, count + 1
    return count


@inline
def _word_bits(data: View[u8], first: int) -> int:
    """A bit for each of the next 64 bytes that is a letter, a digit or above 127."""
    if first + 64 <= len(data):
        values = load(data, first, 64)
    else:
        padded = stack(u8, 64)
        fill(padded, 0)
        copy(padded, data[first:])
        values = load(padded, 0, 64)
    return to_bits(((values | 32) - 97 < 26) | (values - 48 < 10) | (values >= 128))


@inline
def _run_starts(data: View[u8], first: int) -> int:
    """A bit for each of the next 64 bytes at which a word starts or ends, except byte 0."""
    bits = _word_bits(data, first)
    before = _word_bits(data, first - 1) if first else (bits << 1) | (bits & 1)
    return (bits ^ before) & shift_right(-1, max(first + 64 - len(data), 0))


@inline
def _add_run(size: int, longest: int, sizes: Span[i32], count: int) -> int:
    while size > longest:
        sizes[count], size, count = longest, size - longest, count + 1
    sizes[count] = size
    return count + 1


@entry
def split_words(data: View[u8], longest: int, sizes: Span[i32]) -> int:
    """Like `split_characters`, for words and the runs between them, of `longest` bytes at most."""
    start = count = 0
    for first in range(0, len(data), 64):
        starts = _run_starts(data, first)
        while starts:
            end, starts = first + trailing_zeros(starts), starts & (starts - 1)
            start, count = end, _add_run(end - start, longest, sizes, count)
    return _add_run(len(data) - start, longest, sizes, count) if len(data) else 0


@entry
def last_run(data: View[u8]) -> int:
    """Where the last run of one class of bytes starts."""
    for first in range((len(data) - 1) & -64, -1, -64):
        starts = _run_starts(data, first)
        if starts:
            return first + bit_length(starts) - 1
    return 0
