"""Codes the literals between matches where they stand, for content that sorting does not suit."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, i32, i64, recast, stack, u8, u32
from entcoder.kernels.arithmetic import Coder, resume, suspend
from entcoder.kernels.matches.copying import copy_match
from entcoder.kernels.sort.weights import Rates, aligned_rows, code_in_contexts

# A long stretch with no match may well be noise, where learning quickly would only cost bits.
_LONG = 64
_SHORT_RATES = (6, 8), (10, 6), (9, 6), (9, 7)
_LONG_RATES = (9, 10), (9, 10), (6, 10), (7, 10)
_ROWS = 17 * (1 + 256 + 64) + 64 + 128
_NEXT_MATCH, _STRETCH_START = 0, 1  # cells after the rows


@entry
def memory_for_literals() -> int:
    return 64 * (2 + 2 * _ROWS)


@inline
def _code_stretch(
    coder: Coder,
    rows: Span[u32],
    content: Span[u8],
    span: tuple[int, int, int],
    distance: int,
    rates: Rates,
) -> None:
    """`span` is where the stretch starts, and the part of it to code now."""
    first, start, stop = span
    for at in range(start, stop):
        one_back = content[at - 1] if at >= 1 else 0
        two_back = content[at - 2] if at >= 2 else 0
        guess = content[at - distance] if at >= distance else 0  # as if the last match went on
        was_right = at > distance and content[at - distance - 1] == one_back
        trust = 3 if at == first else 2 if at == first + 1 else int(was_right)
        after, beat = 17 + 17 * one_back, 17 * (257 + (((two_back >> 4) << 2) | (at & 3)))
        guessed = 17 * 321 + 16 * trust

        contexts = 16, after + 16, beat + 16, guessed + (guess >> 4)
        high = code_in_contexts(coder, content[at] >> 4, rows, contexts, rates)
        guessed += 128 if high == (guess >> 4) else 64
        contexts = high, after + high, beat + high, guessed + (guess & 15)
        low = code_in_contexts(coder, content[at] & 15, rows, contexts, rates)
        if coder[2]:
            content[at] = (high << 4) | low


@inline
def _code(
    saved: Span[i64],
    words: Span[u32],
    at: int,
    stop: int,
    memory: Span[u8],
    content: Span[u8],
    matches: View[i32],
    decoding: bool,
) -> int:
    coder = resume(stack(i64, 3), saved, words, decoding)
    rows = aligned_rows(memory)
    cells = rows[32 * _ROWS :]
    while at < stop:
        index, first = cells[_NEXT_MATCH], cells[_STRETCH_START]
        end = first + matches[index] if index < len(matches) else len(content)
        distance, span = matches[index - 1] if index else 1, (first, at, min(end, stop))
        if end - first < _LONG:
            _code_stretch(coder, rows, content, span, distance, _SHORT_RATES)
        else:
            _code_stretch(coder, rows[16 * _ROWS :], content, span, distance, _LONG_RATES)
        at = span[2]
        if at == end and index < len(matches):
            if decoding:
                copy_match(content, at, matches[index + 1], matches[index + 2])
            at += matches[index + 1]
            cells[_NEXT_MATCH], cells[_STRETCH_START] = index + 3, at
    suspend(coder, saved)
    return at


@entry
def encode_literals(
    saved: Span[i64],
    words: Span[u32],
    start: int,
    stop: int,
    memory: Span[u8],
    content: View[u8],
    matches: View[i32],
) -> int:
    return _code(saved, words, start, stop, memory, recast(content, u8), matches, False)


@entry
def decode_literals(
    saved: Span[i64],
    words: View[u32],
    start: int,
    stop: int,
    memory: Span[u8],
    content: Span[u8],
    matches: View[i32],
) -> int:
    return _code(saved, recast(words, u32), start, stop, memory, content, matches, True)
