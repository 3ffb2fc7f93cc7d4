"""Finds the sequences of a block: it hashes a batch of places, walks it, and goes on."""

from typing import Final, NamedTuple

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, constant, copy, fill, i64, recast, u8, u32
from entcoder.kernels.lz.layout import SHORTEST
from entcoder.kernels.matches.candidates import BATCH, FLAG_BYTES, RING, hash_batch
from entcoder.kernels.matches.greedy import walk_greedily
from entcoder.kernels.matches.lazy import walk_lazily
from entcoder.kernels.matches.prices import FIRST_LITERAL_PRICE, reprice_literals
from entcoder.kernels.matches.probe import REPETITIVE, kind_of
from entcoder.kernels.matches.sequences import (
    AT,
    BEFORE_LAST,
    COUNT,
    DONE,
    HASHED,
    IS_SPARSE,
    LAST,
    LITERAL_PRICE,
    NEXT_REVIEW,
    STATE_CELLS,
    Sequences,
)

#: No match starts in the last so many bytes of the data, so short content is padded with them.
PADDING: Final = 96
#: The most sequences that one batch can add.
SPARE_SEQUENCES: Final = RING // SHORTEST
#: The effort for a short record after a dictionary. The others are numbered as the levels are.
RECORD_EFFORT: Final = 0
GREATEST_EFFORT: Final = 6

# Each effort has: the most bits in a table's size, how many `looks` the lazy walk takes, and the
# width of each table's hash. Wide hashes find the long matches. The greedy walk takes no looks and
# has one table, with a width for each of `probe`'s kinds of data.
_EFFORTS = {
    RECORD_EFFORT: (13, 0, 7, 7, 7, 7),
    2: (14, 0, 7, 7, 8, 7),
    3: (17, 0, 5, 6, 8, 8),
    4: (17, 1, 5, 10),
    5: (17, 1, 5, 10, 24),
    6: (18, 2, 5, 9, 22),
}
_ROWS = np.zeros((GREATEST_EFFORT + 1, 8), np.uint8)
for _effort, _row in _EFFORTS.items():
    _ROWS[_effort, : len(_row) + 1] = len(_row) - 2 if _row[1] else 1, *_row
_efforts = constant(_ROWS)
_HEAD_CELLS = 64  # the state, the flags, and in the last two the widths
#: In less data than this, distances cost less and shorter matches pay. One hash is then narrower.
_SHORT_DATA = 1 << 18
_FIRST_REVIEW, _LONGEST_UNREVIEWED = 1 << 12, 1 << 18


class _Search(NamedTuple):
    widths: Span[u8]
    looks: int
    state: Span[i64]
    flags: Span[u8]
    rings: Span[u32]
    tables: Span[u32]


@inline
def _search(memory: Span[u32], effort: int) -> _Search:
    row, rings = _efforts()[8 * effort :], memory[_HEAD_CELLS:]
    state, flags = recast(memory, i64), recast(memory[2 * STATE_CELLS :], u8)[:FLAG_BYTES]
    return _Search(
        recast(memory[_HEAD_CELLS - 2 :], u8)[: row[0]],
        row[2],
        state,
        flags,
        rings,
        rings[row[0] * RING :],
    )


@entry
def memory_cells(size: int, effort: int) -> int:
    row = _efforts()[8 * effort :]
    return _HEAD_CELLS + row[0] * (RING + (1 << min(row[1], bit_length(size | 255))))


@entry
def begin(data: View[u8], start: int, effort: int, memory: Span[u32]) -> None:
    """Set up a search from `start`. Matches may copy from what comes before."""
    search, widths = _search(memory, effort), _efforts()[8 * effort + 3 :]
    fill(memory, 0)
    copy(search.widths, widths[: len(search.widths)])
    if not search.looks:
        kind = kind_of(data)
        search.widths[0] = widths[kind]
        # A sparse walk is quicker and finds less. It cannot use what `hash_batch` has entered.
        search.state[IS_SPARSE] = kind == REPETITIVE and effort == 2 and start == 0
    search.widths[0] -= len(data) < _SHORT_DATA
    fill(search.rings[: len(search.widths) * RING], 1)
    while search.state[HASHED] < (start & -16):
        _hash_more(data, start & -16, len(search.widths), search)
    search.state[AT], search.state[DONE] = max(start, 1), start
    search.state[LAST] = search.state[BEFORE_LAST] = 1
    search.state[LITERAL_PRICE] = FIRST_LITERAL_PRICE
    search.state[NEXT_REVIEW] = start + _FIRST_REVIEW


@entry
def find(
    data: View[u8],
    size: int,
    effort: int,
    memory: Span[u32],
    runs: Span[u32],
    lengths: Span[u32],
    distances: Span[u32],
) -> int:
    """Go on towards `size` until the lists are nearly full. Returns their length."""
    search, sequences = _search(memory, effort), Sequences(runs, lengths, distances)
    widths, looks, state, flags, rings, tables = search
    hashable = min(size + 15, len(data) - PADDING + 16) & -16
    stop, state[COUNT] = min(size - SHORTEST + 1, hashable), 0
    # The lazy walk looks further ahead, keeps more of a long match, and is slower to give up.
    ahead, behind, patience = (192, 4096, 8) if looks else (48, 32, 4)
    while state[AT] < stop and state[COUNT] <= len(runs) - SPARE_SEQUENCES:
        if state[AT] >= state[NEXT_REVIEW]:
            reprice_literals(data, sequences, state)
            state[NEXT_REVIEW] = state[AT] + min(3 * state[AT], _LONGEST_UNREVIEWED)
        # The longer since the last match, the more is skipped, so that noise passes quickly.
        # Meanwhile only the first table is filled.
        skip = min((state[AT] - state[DONE]) >> patience, 4096) & -64
        state[AT] += skip
        if state[IS_SPARSE]:
            limit = min(state[AT] + BATCH, stop)
            walk_greedily(data, limit, widths[0], tables, rings, flags, state, sequences, True)
            continue
        state[HASHED] = max(state[HASHED], (state[AT] - (0 if skip else behind)) & -16)
        _hash_more(data, hashable, 1 if skip else len(widths), search)
        limit = state[HASHED] - ahead if state[HASHED] < hashable else stop
        if looks:
            walk_lazily(data, limit, widths, looks, rings, flags, state, sequences)
        else:
            walk_greedily(data, limit, widths[0], tables, rings, flags, state, sequences, False)
    if state[AT] >= stop:
        state[AT] = size
    return _cut_at(size, state, lengths)


@entry
def covered(size: int, memory: View[u32]) -> int:
    """Where the sequences found so far end; or `size`, if there will be no more."""
    state = recast(memory, i64)
    return size if state[AT] >= size else state[DONE]


@inline
def _hash_more(data: View[u8], stop: int, tables: int, search: _Search) -> None:
    first, flags = search.state[HASHED], search.flags
    count, size = max(min(BATCH, stop - first), 0), len(search.tables) // len(search.widths)
    for number in range(tables):
        table, ring = search.tables[number * size :][:size], search.rings[number * RING :]
        width, kept = search.widths[number], -1 if number else 0
        hash_batch(data, first, count, width, table, ring, flags, kept)
    recast(flags, i64)[RING >> 6] = recast(flags, i64)[0]
    search.state[HASHED] = first + count


@inline
def _cut_at(size: int, state: Span[i64], lengths: Span[u32]) -> int:
    """The walks do not watch for the end, so the last match may have run on into the padding."""
    count, excess = state[COUNT], state[DONE] - size
    if excess <= 0:
        return count
    if lengths[count - 1] - excess < SHORTEST:
        return count - 1
    lengths[count - 1] -= excess
    return count
