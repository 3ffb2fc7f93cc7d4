"""The codewords of a prefix code by symbol number, and the tables that kernels code with."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.codes.lengths import Integers

# kernels/prefix/bits.py describes the tables.
PIECE_BITS, WINDOW_BITS = native.prefix.PIECE_BITS, native.prefix.WINDOW_BITS
_CONTINUED = PIECE_BITS + 1  # as a piece's length


class Search(NamedTuple):
    pieces: Integers
    outputs: Integers
    groups: Integers
    firsts: npt.NDArray[np.int32]


class Codebook:
    """Codeword n is `values[n]` in `lengths[n]` bits. Long codes hold Python's integers."""

    def __init__(self, values: npt.NDArray[Any], lengths: Integers) -> None:
        self.values, self.lengths = values, lengths

    @classmethod
    def canonical(cls, lengths: Integers) -> Self:
        """Codewords that count up from the shortest, with ties in the symbols' order."""
        per_length = np.bincount(lengths).tolist()
        offsets, value, rank = [], 0, 0
        for count in per_length:
            offsets.append(value - rank)
            value, rank = 2 * (value + count), rank + count
        dtype = _dtype_for(len(per_length) - 1)
        order = np.argsort(lengths.astype(np.min_scalar_type(len(per_length))), kind="stable")
        values: npt.NDArray[Any] = np.empty(len(lengths), dtype)
        values[order] = np.repeat(np.array(offsets, dtype), per_length) + np.arange(len(lengths))
        return cls(values, lengths)

    @classmethod
    def of(cls, codewords: Sequence[str]) -> Self:
        lengths = np.array([len(codeword) for codeword in codewords], np.int64)
        values = [int(codeword, 2) for codeword in codewords]
        return cls(np.array(values, _dtype_for(lengths.max(initial=0))), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def codeword(self, number: int) -> str:
        # The extra 1 keeps the leading zeros, and unlike a format's width allows a length of 0.
        return bin((1 << int(self.lengths[number])) | int(self.values[number]))[3:]

    def has_prefix(self, bits: str) -> bool:
        """Whether a longer codeword starts with these bits."""
        longer = self.lengths > len(bits)
        starts = self.values[longer] >> (self.lengths[longer] - len(bits))
        return bool(longer.any() and (starts == int(bits, 2)).any())

    def pieces(self) -> tuple[Integers, Integers]:
        """For an encoder: an entry for each codeword, and the pieces of the long ones."""
        short = self.lengths <= PIECE_BITS
        entries = _piece(np.where(short, self.values, 0), self.lengths).astype(np.int64)
        long: list[int] = []
        for number in np.flatnonzero(~short).tolist():
            entries[number], codeword = ~len(long), self.codeword(number)
            for start in range(0, len(codeword), PIECE_BITS):
                bits = codeword[start : start + PIECE_BITS]
                long.append(_piece(int(bits, 2), len(bits)))
            long.append(0)
        return entries, np.array(long, np.int64)

    def search(self, outputs: Integers | None = None) -> Search:
        """For a decoder, which gives a codeword's number unless there are other `outputs`."""
        groups = [(self.values, self.lengths, np.arange(len(self)) if outputs is None else outputs)]
        all_pieces, all_outputs = [], []
        for values, lengths, targets in groups:  # long codewords add further groups
            short = lengths <= PIECE_BITS
            left_aligned = values[short] << (PIECE_BITS - lengths[short])
            pieces = _piece(left_aligned, lengths[short]).astype(int)
            followers = defaultdict(list)
            for number in np.flatnonzero(~short):
                followers[values[number] >> (int(lengths[number]) - PIECE_BITS)].append(number)
            links = np.arange(len(followers)) + len(groups)
            for members in followers.values():
                left = lengths[members] - PIECE_BITS
                rests = values[members] % (1 << left.astype(object))
                groups.append((rests, left, targets[members]))
            pieces = np.append(pieces, _piece(np.array(list(followers), int), _CONTINUED))
            order = np.argsort(pieces)
            all_pieces.append(pieces[order])
            all_outputs.append(np.append(targets[short], links)[order])
        # With the greatest length, a window sorts after every piece that has the same bits.
        windows = _piece(np.arange(2**WINDOW_BITS + 1) << (PIECE_BITS - WINDOW_BITS), 63)
        firsts = np.maximum(np.searchsorted(all_pieces[0], windows) - 1, 0).astype(np.int32)
        starts = np.cumsum([0, *map(len, all_pieces)])
        return Search(np.concatenate(all_pieces), np.concatenate(all_outputs), starts, firsts)


def kraft_sum(lengths: Integers) -> Fraction:
    """The sum of 2**-length, which is 1 for a complete code."""
    per_length = enumerate(np.bincount(lengths).tolist())
    return sum((Fraction(count, 1 << length) for length, count in per_length if count), Fraction())


def _piece(bits: Any, length: Any) -> Any:
    return (bits << 6) | length


def _dtype_for(bits: int) -> type:
    return np.int64 if bits <= PIECE_BITS else object
