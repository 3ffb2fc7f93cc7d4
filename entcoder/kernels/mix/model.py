"""The loop over bytes and bits, for both directions."""

from entcoder.kernels.arithmetic import resume, suspend
from entcoder.kernels.base.integers import bit_length
from entcoder.kernels.base.jit import entry, inline
from entcoder.kernels.base.spans import (
    Span,
    View,
    i32,
    i64,
    misalignment,
    recast,
    stack,
    u8,
    u16,
    u32,
)
from entcoder.kernels.base.vectors import load
from entcoder.kernels.mix import nodes
from entcoder.kernels.mix.history import HISTORY_CELLS, forecast, list_contexts, observe
from entcoder.kernels.mix.mixer import PARAMETERS, code_mixed, initialise

_MOST_LINES_LOG = 20
_MOST_PLACES_LOG = 22


@inline
def _ends(size: int) -> tuple[int, int, int, int]:
    """Where the nodes, the match's places, the parameters and the history end, in bytes."""
    table = 64 << min(bit_length(size) + 1, _MOST_LINES_LOG)
    places = table + (4 << min(bit_length(size) + 1, _MOST_PLACES_LOG))
    parameters = places + 4 * PARAMETERS
    return table, places, parameters, parameters + 8 * HISTORY_CELLS


@entry
def memory_size(size: int) -> int:
    return _ends(size)[3] + 64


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
    contexts, slots, sheet = stack(u32, 16), stack(u32, 16), stack(u16, 256)
    if not start:
        initialise(parameters)
    for at in range(start, stop):
        list_contexts(history, content, at, contexts)
        expected, trust = forecast(history, content)
        last, byte = contexts[1], content[at]
        rate = 4 + (40 << 12) // (at + 4096)  # quick at first
        partial = 1
        for top in range(7, 0, -4):
            nodes.fetch(table, load(contexts, 0, 16), partial, slots, sheet)
            node = 1
            for place in range(top, top - 4, -1):
                agrees = expected >> place + 1 == partial
                match = 2 * trust + (expected >> place & 1) if agrees else 0
                seen, situation = sheet[16 * node :], (partial, last, match, place)
                bit = code_mixed(coder, byte >> place & 1, parameters, seen, situation, rate)
                nodes.update(seen, bit)
                partial, node = 2 * partial + bit, 2 * node + bit
            nodes.put_back(table, slots, sheet)
        if decoding:
            content[at] = partial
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
