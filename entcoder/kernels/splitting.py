"""Where the characters and the words of a text end. Any bytes are a text."""

import numpy as np

from entcoder.kernels.base.jit import entry, inline
from entcoder.kernels.base.spans import Span, View, constant, i32, u8

_in_word = constant(np.array([byte > 127 or bytes([byte]).isalnum() for byte in range(256)], u8))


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
        if data[index] & 0xC0 != 0x80:
            return 1
    return size


@entry
def split_characters(data: View[u8], sizes: Span[i32]) -> int:
    """Write each character's size, and return how many there are. `sizes` is as long as `data`."""
    start = count = 0
    while start < len(data):
        size = _character_size(data, start)
        sizes[count] = size
        start, count = start + size, count + 1
    return count


@entry
def split_words(data: View[u8], longest: int, sizes: Span[i32]) -> int:
    """Likewise for runs of one class of bytes, cut after every `longest` bytes."""
    if len(data) == 0:
        return 0
    in_word = _in_word()
    start = count = 0
    for index in range(1, len(data)):  # without a branch, which word ends would mispredict
        sizes[count] = index - start
        ends = (in_word[data[index]] != in_word[data[index - 1]]) | (index - start == longest)
        start = index if ends else start
        count += ends
    sizes[count] = len(data) - start
    return count + 1


@entry
def last_run(data: View[u8]) -> int:
    """Where the last run of one class of bytes starts."""
    in_word, start = _in_word(), len(data) - 1
    while start > 0 and in_word[data[start - 1]] == in_word[data[start]]:
        start -= 1
    return start
