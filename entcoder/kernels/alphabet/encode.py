"""Sorts and front-codes an alphabet, and splits symbols into bundle numbers and plain bits.

Spelling n is `text[starts[n]:starts[n + 1]]`.
"""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import swap_bytes
from entcoder.compiler.spans import Span, View, copy, i32, i64, recast, u8
from entcoder.kernels.bit_fields import word_at


@entry
def sort_keys(text: View[u8], starts: View[i64], skip: int, keys: Span[i64]) -> None:
    """Eight bytes of each spelling, padded with zeros, as a big-endian number."""
    for number in range(len(keys)):
        start = min(starts[number] + skip, starts[number + 1])
        size = starts[number + 1] - start
        keys[number] = swap_bytes(
            word_at(text, start) & (-1 if size >= 8 else (1 << (8 * size)) - 1)
        )


@entry
def front_code(
    text: View[u8],
    starts: View[i64],
    order: View[i64],
    shared: Span[u8],
    steps: Span[u8],
    rests: Span[u8],
) -> int:
    """Describe each spelling by how it differs from the one before. Returns the size of `rests`."""
    previous, written = text[:0], 0
    for place in range(len(order)):
        spelling = text[starts[order[place]] : starts[order[place] + 1]]
        same, most = 0, min(len(previous), len(spelling) - 1)
        while same < most and spelling[same] == previous[same]:
            same += 1
        shared[place] = same
        steps[place] = spelling[same] - (previous[same] if same < len(previous) else 0)
        copy(rests[written:], spelling[same + 1 :])
        previous, written = spelling, written + len(spelling) - same - 1
    return written


@entry
def split_symbols(ids: View[i32], places: View[i64], bundles: Span[u8], plain: Span[u8]) -> int:
    """A place is `index << 16 | width << 8 | bundle`. Returns the number of plain bits."""
    waiting = count = written = 0
    if len(plain) == 0:  # each symbol is a bundle
        for token in range(len(ids)):
            bundles[token] = places[ids[token]]
        return 0
    for token in range(len(ids)):
        place = places[ids[token]]
        bundles[token] = place
        waiting |= (place >> 16) << count
        count += (place >> 8) & 255
        recast(plain[written:], i64)[0] = waiting
        written, waiting, count = written + (count >> 3), waiting >> (count & -8), count & 7
    return 8 * written + count
