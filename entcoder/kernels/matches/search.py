"""Finds the sequences of a block: it hashes a batch of places, walks it, and goes on."""

from typing import Final, NamedTuple

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, popcount
from entcoder.compiler.spans import Span, View, constant, copy, fill, i64, recast, u8, u16, u32
from entcoder.kernels.lz.layout import SHORTEST
from entcoder.kernels.matches.candidates import BATCH, FLAG_BYTES, RING, hash_batch
from entcoder.kernels.matches.greedy import walk_greedily
from entcoder.kernels.matches.lazy import walk_lazily
from entcoder.kernels.matches.sequences import (
    AT,
    BEFORE_LAST,
    COUNT,
    DONE,
    HASHED,
    LAST,
    Sequences,
)

#: No match starts in the last so many bytes of the data, so short content is padded with them.
PADDING: Final = 96
#: The most sequences that one batch can add.
SPARE_SEQUENCES: Final = RING // SHORTEST
#: The effort for a short record after a dictionary. The others are numbered as the levels are.
RECORD_EFFORT: Final = 0
GREATEST_EFFORT: Final = 6

# Each effort has: the most bits in a table's size, how many `looks` the lazy walk takes (none for
# the greedy one), and the width of each table's hash. Long hashes find the long matches.
_EFFORTS = {
    RECORD_EFFORT: (13, 0, 6),
    2: (14, 0, 7),
    3: (16, 0, 6),
    4: (17, 1, 5, 10),
    5: (18, 1, 5, 10, 24),
    6: (19, 3, 5, 9, 22),
}
#: The greedy walk has one table. Where hashes this wide cover most of a probe, they serve it best.
_WIDE, _PROBE_BYTES, _COVERED = 8, 1 << 15, 0.7
_ROWS = np.zeros((GREATEST_EFFORT + 1, 8), np.uint8)
for _effort, _row in _EFFORTS.items():
    _ROWS[_effort, : len(_row) + 1] = len(_row) - 2, *_row
_efforts = constant(_ROWS)
_STATE_CELLS = 64  # the state, the flags, and in the last two the widths


class _Search(NamedTuple):
    widths: Span[u8]
    looks: int
    state: Span[i64]
    flags: Span[u8]
    rings: Span[u32]
    tables: Span[u32]


@inline
def _search(memory: Span[u32], effort: int) -> _Search:
    row, rings = _efforts()[8 * effort :], memory[_STATE_CELLS:]
    state, flags = recast(memory, i64), recast(memory[2 * (COUNT + 1) :], u8)[:FLAG_BYTES]
    return _Search(
        recast(memory[_STATE_CELLS - 2 :], u8)[: row[0]],
        row[2],
        state,
        flags,
        rings,
        rings[row[0] * RING :],
    )


@entry
def memory_cells(size: int, effort: int) -> int:
    row = _efforts()[8 * effort :]
    return _STATE_CELLS + row[0] * (RING + (1 << min(row[1], bit_length(size | 255))))


@entry
def begin(data: View[u8], start: int, effort: int, memory: Span[u32]) -> None:
    """Set up a search from `start`. Matches may copy from what comes before."""
    search = _search(memory, effort)
    is_wide = (
        not search.looks and len(data) > 8 * _PROBE_BYTES and _is_repetitive(data, memory, search)
    )
    fill(memory, 0)
    copy(search.widths, _efforts()[8 * effort + 3 :][: len(search.widths)])
    if is_wide:
        search.widths[0] = _WIDE
    fill(search.rings[: len(search.widths) * RING], 1)
    while search.state[HASHED] < (start & -16):
        _hash_more(data, start & -16, search)
    search.state[AT], search.state[DONE] = max(start, 1), start
    search.state[LAST] = search.state[BEFORE_LAST] = 1


@inline
def _is_repetitive(data: View[u8], memory: Span[u32], search: _Search) -> bool:
    """Whether wide hashes find matches for most of a stretch from the middle."""
    fill(memory, 0)
    first, covered = (len(data) >> 1) & -RING, 0
    search.widths[0], search.state[HASHED] = _WIDE, first
    while search.state[HASHED] < first + _PROBE_BYTES:
        words = recast(search.flags[(search.state[HASHED] & (RING - 1)) >> 3 :], i64)
        _hash_more(data, len(data), search)
        for word in range(BATCH >> 6):
            bits = words[word] | (words[word] << 1)  # each flag stands for the _WIDE bytes from it
            bits |= bits << 2
            covered += popcount(bits | (bits << 4))
    return covered > _COVERED * _PROBE_BYTES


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
    state, hashable = search.state, min(size + 15, len(data) - PADDING + 16) & -16
    stop, state[COUNT] = min(size - SHORTEST + 1, hashable), 0
    # The lazy walk looks further ahead, keeps more of a long match, and is slower to give up.
    ahead, behind, patience = (192, 4096, 8) if search.looks else (48, 32, 4)
    while state[AT] < stop and state[COUNT] <= len(runs) - SPARE_SEQUENCES:
        # The longer since the last match, the more is skipped, so that noise passes quickly.
        skip = min((state[AT] - state[DONE]) >> patience, 4096) & -64
        state[AT] += skip
        state[HASHED] = max(state[HASHED], (state[AT] - (0 if skip else behind)) & -16)
        _hash_more(data, hashable, search)
        limit = state[HASHED] - ahead if state[HASHED] < hashable else stop
        if search.looks:
            walk_lazily(
                data,
                limit,
                search.widths,
                search.looks,
                search.rings,
                search.flags,
                state,
                sequences,
            )
        else:
            walk_greedily(
                data, limit, search.widths[0], search.rings, search.flags, state, sequences
            )
    if state[AT] >= stop:
        state[AT] = size
    return _cut_at(size, state, lengths)


@entry
def covered(size: int, memory: View[u32]) -> int:
    """Where the sequences found so far end; or `size`, if there will be no more."""
    state = recast(memory, i64)
    return size if state[AT] >= size else state[DONE]


@inline
def _hash_more(data: View[u8], stop: int, search: _Search) -> None:
    first, flags = search.state[HASHED], search.flags
    count, size = max(min(BATCH, stop - first), 0), len(search.tables) // len(search.widths)
    for number in range(len(search.widths)):
        table, ring = search.tables[number * size :][:size], search.rings[number * RING :]
        width, kept = search.widths[number], -1 if number else 0
        hash_batch(data, first, count, width, table, ring, recast(flags, u16), kept)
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
