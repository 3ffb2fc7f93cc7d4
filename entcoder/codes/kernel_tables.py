"""A binary prefix code as the tables that kernels code with.

A kernel handles up to 56 bits at once, so a longer codeword is cut into *pieces*.
kernels/prefix/bits.py describes the tables.
"""

from array import array
from bisect import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Integers
from entcoder.codes.codebook import Codebook

PIECE_BITS, WINDOW_BITS = native.prefix.PIECE_BITS, native.prefix.WINDOW_BITS
RUN_BITS = native.prefix.RUN_BITS
_CONTINUED = PIECE_BITS + 1  # a piece with this length is followed by another


class SearchTables(NamedTuple):
    pieces: Integers
    outputs: Integers
    groups: Integers
    firsts: npt.NDArray[np.int32]


def encoding_tables(book: Codebook) -> tuple[Integers, Integers]:
    """An entry for each codeword, and a list of the pieces of the long ones."""
    short = book.lengths <= PIECE_BITS
    entries = _piece(np.where(short, book.values, 0), book.lengths).astype(np.int64)
    long = array("q")
    for number in np.flatnonzero(~short).tolist():
        entries[number], codeword = ~len(long), book.codeword(number)
        for start in range(0, len(codeword), PIECE_BITS):
            bits = codeword[start : start + PIECE_BITS]
            long.append(_piece(int(bits, 2), len(bits)))
        long.append(0)
    return entries, np.array(long, np.int64)


def search_tables(book: Codebook, outputs: Integers | None = None) -> SearchTables:
    """Tables that decode codeword n to `outputs[n]`, which by default is n."""
    outputs = np.arange(len(book)) if outputs is None else outputs
    short = book.lengths <= PIECE_BITS
    left_aligned = book.values[short] << (PIECE_BITS - book.lengths[short])
    rows = [np.zeros_like(outputs[short]), _piece(left_aligned, book.lengths[short])]
    long = np.array([*_long_pieces(book, np.flatnonzero(~short), outputs)], np.int64)
    table = np.hstack([np.array([*rows, outputs[short]], np.int64), long.reshape(-1, 3).T])
    groups, pieces, targets = table.take(np.lexsort(table[1::-1]), axis=1)
    starts = np.cumsum([0, *np.bincount(groups, minlength=1)])
    # With the greatest length, a window sorts after every piece that has the same bits.
    windows = _piece(np.arange(2**WINDOW_BITS + 1) << (PIECE_BITS - WINDOW_BITS), 63)
    firsts = np.maximum(np.searchsorted(pieces[: starts[1]], windows) - 1, 0)
    return SearchTables(pieces, targets, starts, firsts.astype(np.int32))


def run_tables(
    search: SearchTables, text: memoryview, starts: Integers, ends: Integers
) -> tuple[memoryview, memoryview]:
    """Tables that decode several short codewords at once, piece n to `text[starts[n]:ends[n]]`.

    A codeword that is too long for them takes about ten times as long as the others. So they are
    empty, unless such codewords are rare.
    """
    piece_lengths = search.pieces[: search.groups[1]] & 63
    shares = 0.5**piece_lengths
    if shares[piece_lengths > RUN_BITS].sum() >= 0.06 * shares.sum():
        return memoryview(b""), memoryview(b"")
    lengths, runs = bytearray(1 << RUN_BITS), bytearray(native.prefix.RUN_BYTES << RUN_BITS)
    native.prefix.tabulate_runs(search.pieces, search.firsts, text, starts, ends, lengths, runs)
    return memoryview(lengths), memoryview(runs)


def _long_pieces(
    book: Codebook, numbers: Integers, outputs: Integers
) -> Iterator[tuple[int, int, int]]:
    """The group, the piece and the output of each piece of these codewords.

    In sorted order, the codewords that start with the same pieces are neighbours. So a group
    is a range of one list, and no codeword is copied for it.
    """
    codewords = sorted((_padded(book, number), number) for number in numbers.tolist())
    groups = [(0, len(codewords), 0)]
    for group, (start, stop, done) in enumerate(groups):
        part = slice(done // 8, (done + PIECE_BITS) // 8)
        while start < stop:
            padded, number = codewords[start]
            bits, left = int.from_bytes(padded[part]), int(book.lengths[number]) - done
            if left <= PIECE_BITS:
                yield group, _piece(bits, left), outputs[number]
                start += 1
            else:
                end = bisect(codewords, padded[part], start, stop, key=lambda c: c[0][part])
                yield group, _piece(bits, _CONTINUED), len(groups)
                groups.append((start, end, done + PIECE_BITS))
                start = end


def _padded(book: Codebook, number: int) -> bytes:
    """The codeword, followed by zeros to the end of its last piece."""
    length = int(book.lengths[number])
    padding = -length % PIECE_BITS
    return (int(book.values[number]) << padding).to_bytes((length + padding) // 8)


def _piece(bits: Any, length: Any) -> Any:
    return (bits << 6) | length
