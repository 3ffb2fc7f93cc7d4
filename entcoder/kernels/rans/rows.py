"""The coder itself: a row of bytes at a time, one for each lane.

With `by_context`, a byte's table is named by the byte in the row above it.
"""

from typing import Final

from entcoder.compiler.decorators import inline
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import GROUP, pop_words, push_words
from entcoder.compiler.spans import (
    Span,
    View,
    copy,
    f32,
    fill,
    i32,
    stack,
    u8,
    u16,
    u32,
)
from entcoder.compiler.vectors import (
    Vector,
    astype,
    load,
    reinterpret,
    splat,
    store,
    to_bits,
    to_mask,
    where,
    with_lane,
)
from entcoder.kernels.rans.slots import Slots, look_up
from entcoder.kernels.rans.table import LOWEST_STATE

MAX_LANES = 64
SEGMENT: Final = 1 << 17  # bytes; tables by position change only between these


@inline
def lanes_for(payload_bits: int) -> int:
    """More lanes hide more latency, but each costs three bytes."""
    return 64 if payload_bits >= 1 << 20 else 32 if payload_bits >= 1 << 17 else 16


@inline
def _find_entries(
    symbols: View[u8], contexts: View[u8], by_context: bool, entries: View[u32]
) -> Vector:
    found = splat(0, u32, GROUP)
    for lane in range(GROUP):  # plain loads beat the gather instructions
        table = contexts[lane] if by_context else 0
        found = with_lane(found, lane, entries[(table << 8) | symbols[lane]])
    return found


@inline
def _push(found: Vector, precision: int, states: Span[u32], words: Span[u16]) -> int:
    """Encode a group whose entries have been found. Returns the number of words written."""
    frequency, start, state = found & 0xFFFF, found >> 16, load(states, 0, GROUP)
    full = reinterpret(state >> (32 - precision), i32) >= reinterpret(frequency, i32)
    push_words(full, state, words)
    state = where(full, state >> 16, state)

    # Vectors have no integer division. The quotient is below 2**22, where the float one is off by
    # under a half, so rounding it gives the true one or the next.
    ratio = astype(state, f32) / astype(reinterpret(frequency, i32), f32)
    quotient = reinterpret(astype(ratio + 0.5, i32), u32)
    quotient += reinterpret(reinterpret(state - quotient * frequency, i32) >> 31, u32)
    store(states, 0, state + start + quotient * (splat(1 << precision, u32, GROUP) - frequency))
    return popcount(to_bits(full))


@inline
def push_rows(
    symbols: View[u8],
    contexts: View[u8],
    by_context: bool,
    entries: View[u32],
    precision: int,
    states: Span[u32],
    words: Span[u16],
) -> int:
    """Encode from the last symbol to the first. Returns the number of words written."""
    whole, lane_mask, last = len(symbols) & -GROUP, len(states) - 1, stack(u32, GROUP)
    fill(last, 1 << precision)  # a certain symbol leaves a state as it is
    for at in range(whole, len(symbols)):
        last[at - whole] = entries[((contexts[at] if by_context else 0) << 8) | symbols[at]]
    size = _push(load(last, 0, GROUP), precision, states[whole & lane_mask :], words)
    if whole:
        at = whole - GROUP
        following = _find_entries(symbols[at:], contexts[at:], by_context, entries)
        for at in range(whole - GROUP, -1, -GROUP):  # entries are found a step before their use
            found, ahead = following, max(at - GROUP, 0)
            following = _find_entries(symbols[ahead:], contexts[ahead:], by_context, entries)
            size += _push(found, precision, states[at & lane_mask :], words[size:])
    return size


@inline
def _pop(symbols: Span[u8], slots: Slots, states: View[u32], places: View[u32]) -> Vector:
    """Decode a group's symbols. Returns its states, which may be too low."""
    state = load(states, 0, GROUP)
    frequency, rank = look_up(slots, state, places, symbols)
    return frequency * (state >> slots.precision) + rank


@inline
def _locate(
    state: Vector, contexts: View[u8], by_context: bool, precision: int, places: Span[u32]
) -> None:
    """Note which slots a group's next symbols own."""
    slot = state & ((1 << precision) - 1)
    if by_context:
        slot |= astype(load(contexts, 0, GROUP), u32) << precision
    store(places, 0, slot)


@inline
def _refill(states: Span[u32], words: View[u16], size: int) -> tuple[Vector, int]:
    state = load(states, 0, GROUP)
    low = state < LOWEST_STATE
    if size >= 0:
        shifts = where(low, splat(16, u32, GROUP), 0)
        state = (state << shifts) | pop_words(low, words[size - GROUP :])
        store(states, 0, state)
    return state, size - popcount(to_bits(low))


@inline
def pop_rows(
    symbols: Span[u8],
    contexts: View[u8],
    by_context: bool,
    slots: Slots,
    states: Span[u32],
    words: View[u16],
) -> int:
    """Fill `symbols` from the end of `words`, before whose start 32 bytes must be readable.

    Returns how many words remain, which is negative if there were too few.
    """
    lanes, precision, places = len(states), slots.precision, stack(u32, MAX_LANES)
    # A group is refilled a quarter of a row late, so that the CPU has short chains to overlap.
    whole, lag, size = len(symbols) & -GROUP, (lanes // 4) & -GROUP, len(words)
    for first in range(0, lanes, GROUP):
        _locate(load(states, first, GROUP), contexts[first:], by_context, precision, places[first:])
    for at in range(0, whole, GROUP):
        own, other = at & (lanes - 1), (at - lag) & (lanes - 1)
        store(states, own, _pop(symbols[at:], slots, states[own:], places[own:]))
        state, size = _refill(states[other:], words, size)
        _locate(state, contexts[at - lag + lanes :], by_context, precision, places[other:])

    last, active, own = stack(u8, GROUP), len(symbols) - whole, whole & (lanes - 1)
    popped = _pop(last, slots, states[own:], places[own:])
    store(
        states,
        own,
        where(to_mask((1 << active) - 1, GROUP), popped, load(states, own, GROUP)),
    )
    copy(symbols[whole:], last[:active])
    for at in range(whole - lag, whole + GROUP, GROUP):
        _, size = _refill(states[at & (lanes - 1) :], words, size)
    return size
