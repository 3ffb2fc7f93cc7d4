"""The decoder's tables, which say what owns each slot.

Up to a precision of 12, one word has all that a slot means: its symbol, its rank among that
symbol's slots, and their number less one. Finer tables list only the symbols, and take a second
load for each.
"""

from typing import NamedTuple

import numpy as np

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.lanes import GROUP
from entcoder.compiler.spans import Span, View, constant, u8, u32
from entcoder.compiler.vectors import Vector, astype, load, splat, store, with_lane

_RANKS = constant(np.arange(16, dtype=np.uint32) << 12)


class Slots(NamedTuple):
    precision: int
    words: View[u32]  # by slot; or, if there are owners, the entries by symbol
    owners: View[u8]


@routine
def list_words(entries: View[u32], words: Span[u32]) -> None:
    """May write 16 words too many."""
    for symbol in range(256):
        start, frequency = entries[symbol] >> 16, entries[symbol] & 0xFFFF
        for rank in range(0, frequency, 16):
            first = (symbol << 24) | (rank << 12) | (frequency - 1)
            store(words, start + rank, load(_RANKS(), 0, 16) + first)


@routine
def list_owners(entries: View[u32], owners: Span[u8]) -> None:
    """May write 32 bytes too many."""
    for symbol in range(256):
        start = entries[symbol] >> 16
        for slot in range(start, start + (entries[symbol] & 0xFFFF), 32):
            store(owners, slot, splat(symbol, u8, 32))


@inline
def look_up(
    slots: Slots, state: Vector, places: View[u32], symbols: Span[u8]
) -> tuple[Vector, Vector]:
    """Write the symbols at these places. Returns their frequencies, and the ranks of the slots."""
    found = splat(0, u32, GROUP)
    if len(slots.owners):
        for lane in range(GROUP):
            symbol = symbols[lane] = slots.owners[places[lane]]
            found = with_lane(found, lane, slots.words[symbol])
        return found & 0xFFFF, (state & ((1 << slots.precision) - 1)) - (found >> 16)
    for lane in range(GROUP):  # plain loads beat the gather instructions
        found = with_lane(found, lane, slots.words[places[lane]])
    store(symbols, 0, astype(found >> 24, u8))
    return (found & 0xFFF) + 1, (found >> 12) & 0xFFF
