"""The decoder's tables, which say what owns each slot.

Each slot has one word with all that the decoder needs: from the top, its symbol in 8 bits, its
place among that symbol's slots in 12, and 4096 less the symbol's frequency in 12. Where those would
not fit, or would outgrow the first-level cache, a *fine* table lists only each slot's symbol, and
so takes a second load to find the rest.
"""

from typing import NamedTuple

import numpy as np

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, constant, i64, recast, u8, u32
from entcoder.compiler.vectors import Vector, astype, load, splat, store, with_lane

STEP = 16  # the lanes that are decoded at once
_MOST_WORDS = 1 << 13
_MOST_FREQUENT = 1 << 12
_PLACES = constant(np.arange(32, dtype=np.uint32) << 12)


class Slots(NamedTuple):
    precision: int
    is_fine: bool
    words: View[u32]  # by slot; in a fine table, the entries by symbol
    owners: View[u8]  # in a fine table, the symbols by slot


@routine
def fits_words(symbols: View[u8], entries: View[u32], precision: int) -> bool:
    highest = 0
    for index in range(len(symbols)):
        highest = max(highest, entries[symbols[index]] & 0xFFFF)
    return highest <= _MOST_FREQUENT and (1 << precision) <= _MOST_WORDS


@routine
def list_words(symbols: View[u8], entries: View[u32], words: Span[u32]) -> None:
    """May write 32 words too many."""
    for index in range(len(symbols)):
        start, frequency = entries[symbols[index]] >> 16, entries[symbols[index]] & 0xFFFF
        word = load(_PLACES(), 0, 32) | (symbols[index] << 24) | (_MOST_FREQUENT - frequency)
        end = start + frequency
        while start < end:
            store(words, start, word)
            start, word = start + 32, word + (32 << 12)


@routine
def list_owners(symbols: View[u8], entries: View[u32], owners: Span[u8]) -> None:
    """May write 32 bytes too many."""
    for index in range(len(symbols)):
        start, frequency = entries[symbols[index]] >> 16, entries[symbols[index]] & 0xFFFF
        for slot in range(start, start + frequency, 32):
            store(owners, slot, splat(symbols[index], u8, 32))


@inline
def pop_symbols(slots: Slots, places: View[u32], states: Vector, symbols: Span[u8]) -> Vector:
    """Write the symbols at these places. Returns the states without them, which may be too low."""
    found, quotients = splat(0, u32, STEP), states >> slots.precision
    if slots.is_fine:
        for lane in range(STEP):
            symbol = symbols[lane] = slots.owners[places[lane]]
            found = with_lane(found, lane, slots.words[symbol])
        return quotients * (found & 0xFFFF) + load(places, 0, STEP) - (found >> 16)
    # Plain loads beat the gather instructions. They set the pace, so one load fetches two places.
    table = recast(slots.words, u8)
    for lane in range(0, STEP, 2):
        two = recast(places[lane:], i64)[0]
        found = with_lane(found, lane, recast(table[two & 0xFFFFFFFF :], u32)[0])
        found = with_lane(found, lane + 1, recast(table[shift_right(two, 32) :], u32)[0])
    store(symbols, 0, astype(found >> 24, u8))
    minus_frequency = found | -_MOST_FREQUENT
    return ((found >> 12) & 0xFFF) - quotients * minus_frequency
