"""The analyzer's search for long repeats."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import bit_length, shift_right
from entcoder.compiler.spans import Span, View, f64, u8, u32
from entcoder.kernels.bit_fields import word_at

_WORD = 8
_LONG_BITS = 256  # chance makes no repeat this long, and common words make few


@entry
def repeat_saving(data: View[u8], costs: View[f64], latest: Span[u32]) -> float:
    """What the long repeats in the data cost, if each byte value costs so many bits.

    `latest` is a zeroed hash table of places, whose size is a power of two.
    """
    unused_bits = 65 - bit_length(len(latest))
    # Remember places sparsely enough for the table to reach back to the start.
    sparsity = (1 << bit_length(len(data) // len(latest))) - 1
    saved, place = 0.0, 1
    while place + _WORD <= len(data):
        word = word_at(data, place)
        slot = shift_right(word * 0x2545F4914F6CDD1D, unused_bits)
        earlier = latest[slot]
        if not place & sparsity:
            latest[slot] = place
        if word_at(data, earlier) != word:
            place += 1
            continue
        bits = 0.0
        while place < len(data) and data[place] == data[earlier]:
            bits += costs[data[place]]
            place, earlier = place + 1, earlier + 1
        if bits >= _LONG_BITS:
            saved += bits
    return saved
