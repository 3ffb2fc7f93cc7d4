"""The Burrows-Wheeler transform from sorted suffixes, and its inverse.

Undoing it is a chain of cache misses, each of which waits for the one before. So the text is cut
into stretches of `stride` bytes, the row where each starts is stored, and all are walked at once.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, fill, i32, i64, prefetch, stack, u8, u32
from entcoder.kernels.counting import count_bytes

MOST_STRETCHES: Final = 32  # a limit of the format


@entry
def forward(
    text: View[u8], suffixes: View[i32], column: Span[u8], starts: Span[u32], stride_inverse: int
) -> None:
    """Write the last column, and the row of each suffix that starts a stretch.

    `stride_inverse` is the odd stride's inverse modulo 2^32. Multiplying by it gives a multiple of
    the stride its quotient, and any other suffix a large number, with no division.
    """
    for row in range(len(text)):
        prefetch(text, suffixes[min(row + 32, len(text) - 1)] - 1)
        suffix = suffixes[row]
        column[row] = text[(suffix if suffix else len(text)) - 1]
        stretch = (suffix * stride_inverse) & 0xFFFFFFFF
        if stretch < len(starts):
            starts[stretch] = row


@entry
def inverse(text: Span[u8], links: Span[u32], starts: View[u32], stride: int) -> int:
    """`text` holds the column at first. Returns whether each stretch led to the next one's start.

    Every start must be a row. Whatever the column holds, each link is a row too.
    """
    _link(text, links, starts[0])
    rows = stack(i64, MOST_STRETCHES)
    for stretch in range(len(starts)):
        rows[stretch] = starts[stretch]
    for step in range(min(stride, len(text))):
        for stretch, at in enumerate(range(step, len(text), stride)):
            link = links[rows[stretch]]
            text[at], rows[stretch] = link, link >> 8
            prefetch(links, link >> 8)
    joined = 1
    for stretch in range(len(starts)):
        joined &= rows[stretch] == starts[(stretch + 1) % len(starts)]
    return joined


@inline
def _link(column: View[u8], links: Span[u32], first_row: int) -> None:
    """Give each row `next_row << 8 | first_byte`, where the next is its suffix less that byte."""
    free = stack(i64, 256)
    fill(free, 0)
    count_bytes(column, free)
    below = 0
    for byte in range(256):
        free[byte], below = below, below + free[byte]
    _link_rows(column, links, free, first_row, first_row + 1)  # from the last and shortest suffix
    _link_rows(column, links, free, 0, first_row)
    _link_rows(column, links, free, first_row + 1, len(column))


@inline
def _link_rows(column: View[u8], links: Span[u32], free: Span[i64], start: int, stop: int) -> None:
    for row in range(start, stop):
        byte = column[row]
        slot = free[byte]
        links[slot], free[byte] = (row << 8) | byte, slot + 1
