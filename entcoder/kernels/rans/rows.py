"""The coder itself: a row of bytes at a time, one for each lane.

With `by_context`, a byte's table is named by the byte in the row above it.
"""

from typing import Final, NamedTuple

from entcoder.compiler.decorators import inline
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import GROUP, pop_words, push_words
from entcoder.compiler.spans import Span, View, copy, f32, fill, i32, prefetch, stack, u8, u16, u32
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
from entcoder.kernels.rans.slots import STEP, Slots, pop_symbols

MAX_LANES: Final = 64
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
    fill(last, 1 << precision)  # idle lanes code a symbol of probability 1, which is free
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


class PopJob(NamedTuple):
    """What the steps of decoding share."""

    symbols: Span[u8]
    contexts: View[u8]
    by_context: bool
    slots: Slots
    #: The stack. Two words a lane below its bottom are safe to read, since the states lie there.
    words: View[u16]
    #: For each lane, how many bytes into the tables its next slot is. This is the caller's memory,
    #: since the compiler would keep a local in vectors, from which single lanes are slow to fetch.
    places: Span[u32]


@inline
def _refill(job: PopJob, states: Span[u32], height: int) -> int:
    """Give each low state of a step a word. Returns the new height of the stack."""
    for lane in range(0, STEP, GROUP):
        height -= pop_words(states[lane:], job.words[height - GROUP :])
    return height


@inline
def _locate(job: PopJob, states: View[u32], lane: int, at: int) -> None:
    """Note the places of the step that starts at `lane`, which decodes symbol `at` next."""
    slot = load(states, lane, STEP) & ((1 << job.slots.precision) - 1)
    if job.by_context:
        slot |= astype(load(job.contexts, at, STEP), u32) << job.slots.precision
    store(job.places, lane, slot if job.slots.is_fine else slot * 4)


@inline
def _lag(lanes: int) -> int:
    """Lanes are refilled a quarter of a row late, so that the CPU has short chains to overlap."""
    return (lanes // 4) & -STEP


@inline
def _step(job: PopJob, states: Span[u32], start: int, offset: int, height: int) -> int:
    """Decode a step of symbols from `start + offset` on, and refill the lanes of an earlier one.

    `start` is at the start of a row, so a constant `offset` makes the lanes constants too.
    """
    lanes, at = len(states), start + offset
    lane, earlier = offset & (lanes - 1), (offset - _lag(lanes)) & (lanes - 1)
    state = load(states, lane, STEP)
    store(states, lane, pop_symbols(job.slots, job.places[lane:], state, job.symbols[at:]))
    height = _refill(job, states[earlier:], height)
    _locate(job, states, earlier, at - _lag(lanes) + lanes)
    return height


@inline
def _pop_unrolled(job: PopJob, states: Span[u32], lanes: int, height: int) -> tuple[int, int]:
    """The bulk of the work. With constant `lanes`, the states stay in registers.

    It goes on only while 64 more words are safe to read. Returns how many symbols it has
    decoded, and the height of the stack.
    """
    held, done = stack(u32, MAX_LANES)[:lanes], 0
    store(held, 0, load(states, 0, MAX_LANES))
    while done + 64 <= len(job.symbols) and height >= max(64 - 2 * lanes, 0):
        prefetch(job.words, height - 256)  # every lane would wait for a miss here
        height = _step(job, held, done, 0, height)
        height = _step(job, held, done, 16, height)
        height = _step(job, held, done, 32, height)
        height = _step(job, held, done, 48, height)
        done += 64
    copy(states, held)
    return done, height


@inline
def pop_rows(job: PopJob, states: Span[u32], height: int) -> int:
    """Fill `job.symbols`. Returns the new height of the stack, which is negative if it ran out."""
    lanes, whole = len(states), len(job.symbols) & -STEP
    for lane in range(0, lanes, STEP):
        _locate(job, states, lane, lane)
    if lanes == 16:
        done, height = _pop_unrolled(job, states, 16, height)
    elif lanes == 32:
        done, height = _pop_unrolled(job, states, 32, height)
    else:
        done, height = _pop_unrolled(job, states, 64, height)
    for at in range(done, whole, STEP):
        if height < 0:
            return -1
        height = _step(job, states, 0, at, height)

    last, active, lane = stack(u8, STEP), len(job.symbols) - whole, whole & (lanes - 1)
    state = load(states, lane, STEP)
    popped = pop_symbols(job.slots, job.places[lane:], state, last)
    store(states, lane, where(to_mask((1 << active) - 1, STEP), popped, state))
    copy(job.symbols[whole:], last[:active])
    for at in range(whole - _lag(lanes), whole + STEP, STEP):
        if height >= 0:
            height = _refill(job, states[at & (lanes - 1) :], height)
    return height
