"""The decoder's tables, which say what owns each slot.

Up to a precision of 12, each slot has one word with all that the decoder needs: its symbol, that
symbol's first slot, and how many slots the other symbols have. A *fine* table, of higher
precision, lists only each slot's symbol, and so takes a second load to find the rest.
"""

from typing import NamedTuple

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.lanes import GROUP
from entcoder.compiler.spans import Span, View, u8, u32
from entcoder.compiler.vectors import Vector, astype, splat, store, with_lane


class Slots(NamedTuple):
    precision: int
    is_fine: bool
    words: View[u32]  # by slot; in a fine table, the entries by symbol
    owners: View[u8]  # in a fine table, the symbols by slot


@routine
def list_words(symbols: View[u8], entries: View[u32], precision: int, words: Span[u32]) -> None:
    """May write 32 words too many."""
    for index in range(len(symbols)):
        start, frequency = entries[symbols[index]] >> 16, entries[symbols[index]] & 0xFFFF
        other_slots = (1 << precision) - frequency
        word = splat((symbols[index] << 24) | (other_slots << 12) | start, u32, 32)
        end = start + frequency
        while start < end:
            store(words, start, word)
            start += 32


@routine
def list_owners(symbols: View[u8], entries: View[u32], owners: Span[u8]) -> None:
    """May write 32 bytes too many."""
    for index in range(len(symbols)):
        start, frequency = entries[symbols[index]] >> 16, entries[symbols[index]] & 0xFFFF
        for slot in range(start, start + frequency, 32):
            store(owners, slot, splat(symbols[index], u8, 32))


@inline
def look_up(slots: Slots, places: View[u32], symbols: Span[u8]) -> tuple[Vector, Vector]:
    """Write the symbols at these places. Returns their first slots, and the slots of all others."""
    found = splat(0, u32, GROUP)
    if slots.is_fine:
        for lane in range(GROUP):
            symbol = symbols[lane] = slots.owners[places[lane]]
            found = with_lane(found, lane, slots.words[symbol])
        return found >> 16, splat(1 << slots.precision, u32, GROUP) - (found & 0xFFFF)
    for lane in range(GROUP):  # plain loads beat the gather instructions
        found = with_lane(found, lane, slots.words[places[lane]])
    store(symbols, 0, astype(found >> 24, u8))
    return found & 0xFFF, (found >> 12) & 0xFFF
