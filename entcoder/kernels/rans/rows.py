"""The coder itself: a row of bytes at a time, one for each lane.

With `by_context`, a byte's table is named by the byte in the row above it.
"""

from entcoder.kernels.base.integers import popcount
from entcoder.kernels.base.jit import inline, routine
from entcoder.kernels.base.lanes import compress_words, expand_words
from entcoder.kernels.base.spans import (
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
from entcoder.kernels.base.vectors import (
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
from entcoder.kernels.rans.table import LOWEST_STATE

GROUP = 16  # the lanes of one vector
MAX_LANES = 64
SEGMENT = 1 << 17  # bytes; tables by position change only between these


@inline
def lanes_for(payload_bits: int) -> int:
    """More lanes hide more latency, but each costs three bytes."""
    return 64 if payload_bits >= 1 << 20 else 32 if payload_bits >= 1 << 17 else 16


@inline
def _push(
    symbols: View[u8],
    contexts: View[u8],
    by_context: bool,
    active: int,
    entries: View[u32],
    precision: int,
    states: Span[u32],
    words: Span[u16],
) -> int:
    """Encode a group's first `active` symbols. Returns the number of words written."""
    found = splat(0, u32, GROUP)
    for lane in range(GROUP):
        table = contexts[lane] if by_context else 0
        found = with_lane(found, lane, entries[table << 8 | symbols[lane]])
    if active < GROUP:  # a certain symbol leaves a state as it is
        found = where(to_mask((1 << active) - 1, GROUP), found, 1 << precision)
    frequency, start, state = found & 0xFFFF, found >> 16, load(states, 0, GROUP)

    full = reinterpret(state >> 32 - precision, i32) >= reinterpret(frequency, i32)
    compress_words(to_bits(full), astype(state, u16), words)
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
    whole, lane_mask, size = len(symbols) & -GROUP, len(states) - 1, 0
    if whole < len(symbols):
        last, above, active = stack(u8, GROUP), stack(u8, GROUP), len(symbols) - whole
        fill(last, 0)
        fill(above, 0)
        copy(last, symbols[whole:])
        copy(above, contexts[whole:][:active])
        lanes = states[whole & lane_mask :]
        size = _push(last, above, by_context, active, entries, precision, lanes, words)
    for at in range(whole - GROUP, -1, -GROUP):
        lanes, out = states[at & lane_mask :], words[size:]
        size += _push(
            symbols[at:], contexts[at:], by_context, GROUP, entries, precision, lanes, out
        )
    return size


@routine
def list_slots(entries: View[u32], owners: Span[u8]) -> None:
    """Name the symbol that owns each slot. May write 32 bytes too many."""
    for symbol in range(256):
        start = entries[symbol] >> 16
        for slot in range(start, start + (entries[symbol] & 0xFFFF), 32):
            store(owners, slot, splat(symbol, u8, 32))


@inline
def _pop(
    symbols: Span[u8],
    contexts: View[u8],
    by_context: bool,
    active: int,
    tables: tuple[View[u32], View[u8], int],
    states: Span[u32],
    slots: Span[u32],
    words: View[u16],
    size: int,
) -> int:
    """Decode a group's symbols. Returns how many words remain, which is negative if too few did."""
    entries, owners, precision = tables
    found = splat(0, u32, GROUP)
    for lane in range(GROUP):  # plain loads beat the gather instructions
        table = contexts[lane] if by_context else 0
        symbol = symbols[lane] = owners[(table << precision) + slots[lane]]
        found = with_lane(found, lane, entries[table << 8 | symbol])
    before = load(states, 0, GROUP)
    state = (found & 0xFFFF) * (before >> precision) + (load(slots, 0, GROUP) - (found >> 16))
    if active < GROUP:
        state = where(to_mask((1 << active) - 1, GROUP), state, before)

    low = state < LOWEST_STATE
    size -= popcount(to_bits(low))
    if size >= 0:
        state = where(
            low, state << 16 | astype(expand_words(to_bits(low), words[size:]), u32), state
        )
        store(states, 0, state)
        store(slots, 0, state & (1 << precision) - 1)
    return size


@inline
def pop_rows(
    symbols: Span[u8],
    contexts: View[u8],
    by_context: bool,
    tables: tuple[View[u32], View[u8], int],
    states: Span[u32],
    words: View[u16],
    size: int,
) -> int:
    """Fill `symbols` from the first `size` words, which 16 more must follow. Returns as `_pop`."""
    whole, lane_mask, slots = len(symbols) & -GROUP, len(states) - 1, stack(u32, MAX_LANES)
    for lane in range(len(states)):
        slots[lane] = states[lane] & (1 << tables[2]) - 1
    for at in range(0, whole, GROUP):
        lanes, own = states[at & lane_mask :], slots[at & lane_mask :]
        size = _pop(symbols[at:], contexts[at:], by_context, GROUP, tables, lanes, own, words, size)
        if size < 0:
            return size
    if whole < len(symbols):
        last, active = stack(u8, GROUP), len(symbols) - whole
        lanes, own = states[whole & lane_mask :], slots[whole & lane_mask :]
        size = _pop(last, contexts[whole:], by_context, active, tables, lanes, own, words, size)
        copy(symbols[whole:], last[:active])
    return size
