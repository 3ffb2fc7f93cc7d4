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
def pop_words(states: Span[u32], words: View[u16]) -> int:
    """Shift a word into each state that is below 2**16. Returns how many words that took.

    `words` has one for each lane, and they are taken from its end.
    """
    taken = 0
    for lane in range(8):
        state = states[lane]
        is_low = int(state < 1 << 16)
        states[lane] = (state << (16 * is_low)) | (words[7 - taken] & -is_low)
        taken += is_low
    return taken


@inline
def push_words(mask: Vector, vector: Vector, words: Span[u16]) -> None:
    """Write the low halves of the set lanes, the last first. May write a word for each lane."""
    lanes, bits = stack(u32, 8), to_bits(mask)
    store(lanes, 0, vector)
    for lane in range(7, -1, -1):
        words[0] = lanes[lane]
        words = words[(bits >> lane) & 1 :]
