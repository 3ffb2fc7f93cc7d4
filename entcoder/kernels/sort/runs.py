"""Codes a sorted block as runs. Each has a length, and a rank that says when its byte is next due.

The decoder keeps a queue of byte values. A run's byte is the front one, which then goes back in
at its rank. Unlike move-to-front, this names the byte before its numbers, so it is their context.
"""

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, trailing_zeros
from entcoder.compiler.spans import (
    Span,
    View,
    constant,
    copy,
    fill,
    i64,
    recast,
    stack,
    u8,
    u32,
)
from entcoder.compiler.vectors import load, permutation, splat, store, to_bits, where
from entcoder.kernels.arithmetic import resume, suspend
from entcoder.kernels.sort.weights import DIGIT_ROWS, aligned_rows, code_number

_RANK_RATES = (10, 5), (8, 7), (8, 6), (11, 2)
_LENGTH_RATES = (9, 6), (8, 7), (8, 8), (8, 4)
_RANK_ROWS, _LENGTH_ROWS = DIGIT_ROWS + 729, DIGIT_ROWS + 1497
# After the rows come four cells for each byte value, and four for all runs.
_MEAN_RANK, _MEAN_LENGTH, _LAST_RANK = range(3)
_ALL = 4 * 256

_coarse = constant(np.array([0, 1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5, 5, 5, 5, 5], np.uint8))
_places = constant(np.arange(256, dtype=np.uint8))
_advance = permutation([*range(1, 32), 0])


@entry
def memory_for_runs() -> int:
    return 64 * (1 + _RANK_ROWS + _LENGTH_ROWS) + 4 * (_ALL + 4)


@entry
def rank_runs(column: View[u8], ranks: Span[u8], queue: Span[u8]) -> int:
    """Put each run's rank at the place of its last byte. Returns the length of the first queue.

    Backwards, this is move-to-front. Holding each value's place makes it free of branches.
    """
    places = stack(u8, 256)
    fill(places, 255)
    distinct = 0
    for first in range((len(column) - 1) & -64, -1, -64):
        ends = _run_ends(column, first)
        while ends:
            at = first + bit_length(ends) - 1
            ends ^= 1 << (at - first)
            byte = column[at]
            ranks[at] = place = min(places[byte], distinct)
            distinct += place == distinct
            for lane in range(0, 256, 64):
                old = load(places, lane, 64)
                moved = where(old < place, old + 1, old)
                store(places, lane, where(load(_places(), lane, 64) != byte, moved, 0))
    for byte in range(256):
        if places[byte] < distinct:
            queue[places[byte]] = byte
    return distinct


@inline
def _run_ends(column: View[u8], first: int) -> int:
    """A bit for each of 64 places where a run ends."""
    if first + 64 < len(column):
        return to_bits(load(column, first, 64) != load(column, first + 1, 64))
    ends = 1 << (len(column) - 1 - first)
    for at in range(first, len(column) - 1):
        ends |= int(column[at] != column[at + 1]) << (at - first)
    return ends


@inline
def _run_length(column: View[u8], start: int) -> int:
    at, ends = start, _run_ends(column, start)
    while not ends:
        at += 64
        ends = _run_ends(column, at)
    return at + trailing_zeros(ends) + 1 - start


@inline
def _requeue(queue: Span[u8], place: int) -> None:
    byte = queue[0]
    if place < 32:
        front, places = load(queue, 0, 32), load(_places(), 0, 32)
        store(queue, 0, where(places < place, _advance(front), where(places > place, front, byte)))
    else:
        copy(queue, queue[1 : place + 1])
        queue[place] = byte


@inline
def _write_run(run: Span[u8], length: int, byte: int) -> None:
    if length <= 32 <= len(run):
        store(run, 0, splat(byte, u8, 32))
    else:
        fill(run[:length], byte)


@inline
def _code(
    saved: Span[i64],
    words: Span[u32],
    at: int,
    stop: int,
    memory: Span[u8],
    column: Span[u8],
    order: Span[u8],
    decoding: bool,
) -> int:
    """`order` is the encoder's ranks or the decoder's queue."""
    coder = resume(stack(i64, 3), saved, words, decoding)
    rank_rows = aligned_rows(memory)
    length_rows = rank_rows[16 * _RANK_ROWS :]
    history = length_rows[16 * _LENGTH_ROWS :]
    every, coarse = history[_ALL:], _coarse()
    while at < stop:
        byte = order[0] if decoding else column[at]
        length = 0 if decoding else _run_length(column, at)
        place = 0 if decoding else max(order[at + length - 1], 1)
        own = history[4 * byte :]
        usual = 6 * own[_LAST_RANK] + coarse[own[_MEAN_LENGTH] >> 4]

        means = (own[_MEAN_RANK] & 0xF0) | (every[_MEAN_RANK] >> 4)
        contexts = byte, 256 + means, 512 + 36 * every[_LAST_RANK] + usual, 728
        place, rank_class = code_number(coder, place - 1, rank_rows, contexts, _RANK_RATES)

        means = ((own[_MEAN_LENGTH] >> 3) << 5) | (every[_MEAN_LENGTH] >> 3)
        contexts = byte, 256 + means, 1280 + 36 * coarse[rank_class] + usual, 1496
        length, length_class = code_number(coder, length - 1, length_rows, contexts, _LENGTH_RATES)

        if decoding:
            if place >= 255 or length >= len(column) - at:
                return -1
            _write_run(column[at:], length + 1, byte)
            _requeue(order, place + 1)
        at += length + 1
        own[_MEAN_RANK] += (16 * rank_class - own[_MEAN_RANK]) >> 2
        every[_MEAN_RANK] += (16 * rank_class - every[_MEAN_RANK]) >> 3
        own[_MEAN_LENGTH] += (16 * length_class - own[_MEAN_LENGTH]) >> 2
        every[_MEAN_LENGTH] += (16 * length_class - every[_MEAN_LENGTH]) >> 2
        own[_LAST_RANK] = every[_LAST_RANK] = coarse[rank_class]
    suspend(coder, saved)
    return at


@entry
def encode_runs(
    saved: Span[i64],
    words: Span[u32],
    start: int,
    stop: int,
    memory: Span[u8],
    column: View[u8],
    ranks: View[u8],
) -> int:
    return _code(saved, words, start, stop, memory, recast(column, u8), recast(ranks, u8), False)


@entry
def decode_runs(
    saved: Span[i64],
    words: View[u32],
    start: int,
    stop: int,
    memory: Span[u8],
    column: Span[u8],
    queue: Span[u8],
) -> int:
    return _code(saved, recast(words, u32), start, stop, memory, column, queue, True)
