"""The lane operations as plain loops, for any CPU. These are their definitions."""

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, View, stack, u8, u16, u32
from entcoder.compiler.vectors import Vector, load, store, to_bits


@inline
def lookup(table: View[u8], indices: Vector, size: int) -> Vector:
    """table[index] in each of 64 byte lanes. Indices are below `size`: 16, 32, 64, 128 or 256.

    Reads `max(size, 64)` bytes of the table. `size` should be a constant.
    """
    lanes = stack(u8, 64)
    store(lanes, 0, indices)
    for lane in range(64):
        lanes[lane] = table[lanes[lane] & (size - 1)]
    return load(lanes, 0, 64)


@inline
def merge(bits: int, zeros: View[u8], ones: View[u8]) -> Vector:
    """64 bytes: for each bit, lowest first, the next of `ones` if it is set, else of `zeros`.

    May read 64 bytes of each.
    """
    lanes = stack(u8, 64)
    taken = 0
    for lane in range(64):
        bit = (bits >> lane) & 1
        zero = zeros[lane - taken]
        lanes[lane] = zero ^ ((zero ^ ones[taken]) & -bit)
        taken += bit
    return load(lanes, 0, 64)


@inline
def split(bits: int, source: View[u8], zeros: Span[u8], ones: Span[u8]) -> None:
    """Undo `merge` for the first 64 bytes of `source`. May write 64 bytes of each list."""
    taken = 0
    for lane in range(64):
        zeros[lane - taken] = ones[taken] = source[lane]
        taken += (bits >> lane) & 1


#: The lanes of 32 bits that the next two take at once.
GROUP = 8


@inline
def pop_words(mask: Vector, words: View[u16]) -> Vector:
    """Lanes of 32 bits: 0 where the mask is clear, and elsewhere the next of `words` from the end.

    `words` has one for each lane.
    """
    lanes, bits, top = stack(u32, 8), to_bits(mask), 7
    for lane in range(8):
        lanes[lane] = words[top] & -((bits >> lane) & 1)
        top -= (bits >> lane) & 1
    return load(lanes, 0, 8)


@inline
def push_words(mask: Vector, vector: Vector, words: Span[u16]) -> None:
    """Write the low halves of the set lanes, the last first. May write a word for each lane."""
    lanes, bits = stack(u32, 8), to_bits(mask)
    store(lanes, 0, vector)
    for lane in range(7, -1, -1):
        words[0] = lanes[lane]
        words = words[(bits >> lane) & 1 :]
