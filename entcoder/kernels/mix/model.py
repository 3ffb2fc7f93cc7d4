"""The loop over bytes and bits, for both directions."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, i32, i64, misalignment, recast, stack, u8, u16, u32
from entcoder.kernels.arithmetic import Coder, code_bit, is_overdrawn, resume, suspend
from entcoder.kernels.mix import nodes
from entcoder.kernels.mix.history import (
    HISTORY_CELLS,
    RECORDS,
    forecast,
    list_contexts,
    observe,
    record_of,
)
from entcoder.kernels.mix.mixer import PARAMETERS, code_mixed, initialise

_MOST_LINES_LOG = 20
_MOST_PLACES_LOG = 22
_RELIABLE = 64000  # a rate of success, out of 2^16
_WRONG = 44  # the trust in a match that is known to be wrong


@inline
def _ends(size: int) -> tuple[int, int, int, int]:
    """Where four parts of the memory end: the nodes, match positions, parameters and history.

    The matches' records of success come after them.
    """
    table = 64 << min(bit_length(size) + 1, _MOST_LINES_LOG)
    places = table + (4 << min(bit_length(size) + 1, _MOST_PLACES_LOG))
    parameters = places + 4 * PARAMETERS
    return table, places, parameters, parameters + 8 * HISTORY_CELLS


@entry
def memory_size(size: int) -> int:
    return _ends(size)[3] + 2 * RECORDS + 64


@inline
def _code_byte(
    coder: Coder,
    byte: int,
    table: Span[u16],
    parameters: Span[i32],
    contexts: View[u32],
    match: tuple[int, int],
    rate: int,
) -> int:
    slots, sheet = stack(u32, 16), stack(u16, 256)
    (expected, trust), partial = match, 1
    for top in range(7, 0, -4):
        nodes.fetch(table, contexts, partial, slots, sheet)
        node = 1
        for place in range(top, top - 4, -1):
            if coder[2] and place == 4:  # a decoder can at least look one bit ahead
                nodes.prefetch_slots(table, contexts, 2 * partial)
                nodes.prefetch_slots(table, contexts, 2 * partial + 1)
            agrees = (expected >> (place + 1)) == partial
            state = 2 * trust + ((expected >> place) & 1) if agrees else 0
            seen, situation = sheet[16 * node :], (partial, contexts[1], state, place)
            bit = code_mixed(coder, (byte >> place) & 1, parameters, seen, situation, rate)
            nodes.update(seen, bit)
            partial, node = 2 * partial + bit, 2 * node + bit
        nodes.put_back(table, slots, sheet)
    return partial & 255


@inline
def _code(
    saved: Span[i64],
    words: Span[u32],
    start: int,
    stop: int,
    memory: Span[u8],
    content: Span[u8],
    decoding: bool,
) -> int:
    coder = resume(stack(i64, 3), saved, words, decoding)
    memory, ends = memory[misalignment(memory) :], _ends(len(content))
    table, places = recast(memory[: ends[0]], u16), recast(memory[ends[0] : ends[1]], u32)
    parameters, history = recast(memory[ends[1] :], i32), recast(memory[ends[2] :], i64)
    records = recast(memory[ends[3] :], u16)
    contexts, following = stack(u32, 16), stack(u32, 16)
    if not start:
        initialise(parameters)
    for at in range(start, stop):
        expected, trust = forecast(history, content)
        byte, record = content[at], records[record_of(history, expected, trust) :]
        # After a match that is nearly always right, one coded bit says whether it is right again.
        # That is far quicker than mixing.
        reliable = expected != 0 and record[0] >= _RELIABLE
        taken = reliable and code_bit(coder, int(byte == (expected & 255)), record[0]) == 1
        if not taken:
            list_contexts(history, content, at, contexts)
        if not decoding:  # an encoder can look ahead, and so need not wait for memory
            observe(history, places, content, at + 1)
            if not taken:
                nodes.prefetch_slots(table, contexts, 16 | (byte >> 4))
                list_contexts(history, content, at + 1, following)
                nodes.prefetch_slots(table, following, 1)
        if taken:
            byte = expected & 255
        else:
            match = expected, _WRONG if reliable else trust
            rate = 4 + (40 << 12) // (at + 4096)  # the learning rate, which starts high
            byte = _code_byte(coder, byte, table, parameters, contexts, match, rate)
        pace = 6 if reliable else 4
        if (256 | byte) == expected:
            record[0] += (65535 - record[0] + (1 << pace) - 1) >> pace
        elif expected:
            record[0] -= record[0] >> pace
        if decoding:
            if is_overdrawn(coder):
                return -1
            content[at] = byte
            observe(history, places, content, at + 1)
    suspend(coder, saved)
    return stop


@entry
def encode(
    saved: Span[i64], words: Span[u32], start: int, stop: int, memory: Span[u8], content: View[u8]
) -> int:
    return _code(saved, words, start, stop, memory, recast(content, u8), False)


@entry
def decode(
    saved: Span[i64], words: View[u32], start: int, stop: int, memory: Span[u8], content: Span[u8]
) -> int:
    return _code(saved, recast(words, u32), start, stop, memory, content, True)
