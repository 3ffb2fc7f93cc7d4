"""The codewords of a code by symbol number, and the tables that kernels code with."""

from array import array
from bisect import bisect
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Array, Integers

DIGITS = "0123456789"
# kernels/prefix/bits.py describes the tables.
PIECE_BITS, WINDOW_BITS = native.prefix.PIECE_BITS, native.prefix.WINDOW_BITS
_CONTINUED = PIECE_BITS + 1  # as a piece's length


class SearchTables(NamedTuple):
    pieces: Integers
    outputs: Integers
    groups: Integers
    firsts: npt.NDArray[np.int32]


class Codebook:
    """Codeword n is `values[n]` in `lengths[n]` digits. Long codes hold Python's integers.

    Only a binary prefix code has tables for the kernels.
    """

    radix = 2  # for pickles that lack it

    def __init__(self, values: Array, lengths: Integers, radix: int = 2) -> None:
        self.values, self.lengths, self.radix = values, lengths, radix

    @classmethod
    def canonical(cls, lengths: Integers, radix: int = 2) -> Self:
        """Codewords that count up from the shortest, with ties in the symbols' order."""
        per_length = np.bincount(lengths).tolist()
        offsets, value, rank = [], 0, 0
        for count in per_length:
            offsets.append(value - rank)
            value, rank = radix * (value + count), rank + count
        dtype = _dtype_for(len(per_length) - 1, radix)
        order = np.argsort(lengths.astype(np.min_scalar_type(len(per_length))), kind="stable")
        values: Array = np.empty(len(lengths), dtype)
        values[order] = np.repeat(np.array(offsets, dtype), per_length) + np.arange(len(lengths))
        return cls(values, lengths, radix)

    @classmethod
    def of(cls, codewords: Sequence[str], radix: int = 2) -> Self:
        lengths = np.array([len(codeword) for codeword in codewords], np.int64)
        values = [int(codeword or "0", radix) for codeword in codewords]
        return cls(np.array(values, _dtype_for(int(lengths.max(initial=0)), radix)), lengths, radix)

    def __len__(self) -> int:
        return len(self.lengths)

    def codeword(self, number: int) -> str:
        return spell(self.values.item(number), self.lengths.item(number), self.radix)

    def has_prefix(self, bits: str) -> bool:
        """Whether a longer codeword starts with these bits."""
        longer = self.lengths > len(bits)
        starts = self.values[longer] >> (self.lengths[longer] - len(bits))
        return bool(longer.any() and (starts == int(bits, 2)).any())

    def pieces(self) -> tuple[Integers, Integers]:
        """For an encoder: an entry for each codeword, and the pieces of the long ones."""
        short = self.lengths <= PIECE_BITS
        entries = _piece(np.where(short, self.values, 0), self.lengths).astype(np.int64)
        long = array("q")
        for number in np.flatnonzero(~short).tolist():
            entries[number], codeword = ~len(long), self.codeword(number)
            for start in range(0, len(codeword), PIECE_BITS):
                bits = codeword[start : start + PIECE_BITS]
                long.append(_piece(int(bits, 2), len(bits)))
            long.append(0)
        return entries, np.array(long, np.int64)

    def search(self, outputs: Integers | None = None) -> SearchTables:
        """For a decoder, which gives a codeword's number unless there are other `outputs`."""
        outputs = np.arange(len(self)) if outputs is None else outputs
        short = self.lengths <= PIECE_BITS
        left_aligned = self.values[short] << (PIECE_BITS - self.lengths[short])
        rows = [np.zeros_like(outputs[short]), _piece(left_aligned, self.lengths[short])]
        long = np.array([*self._long_pieces(np.flatnonzero(~short), outputs)], np.int64)
        table = np.hstack([np.array([*rows, outputs[short]], np.int64), long.reshape(-1, 3).T])
        groups, pieces, targets = table.take(np.lexsort(table[1::-1]), axis=1)
        starts = np.cumsum([0, *np.bincount(groups, minlength=1)])
        # With the greatest length, a window sorts after every piece that has the same bits.
        windows = _piece(np.arange(2**WINDOW_BITS + 1) << (PIECE_BITS - WINDOW_BITS), 63)
        firsts = np.maximum(np.searchsorted(pieces[: starts[1]], windows) - 1, 0)
        return SearchTables(pieces, targets, starts, firsts.astype(np.int32))

    def _long_pieces(self, numbers: Integers, outputs: Integers) -> Iterator[tuple[int, int, int]]:
        """The group, the piece and the output of each piece of these codewords.

        In sorted order, the codewords that start with the same pieces are neighbours. So a group
        is a range of one list, and no codeword is copied for it.
        """
        codewords = sorted((self._padded(number), number) for number in numbers.tolist())
        groups = [(0, len(codewords), 0)]
        for group, (start, stop, done) in enumerate(groups):
            part = slice(done // 8, (done + PIECE_BITS) // 8)
            while start < stop:
                padded, number = codewords[start]
                bits, left = int.from_bytes(padded[part]), int(self.lengths[number]) - done
                if left <= PIECE_BITS:
                    yield group, _piece(bits, left), outputs[number]
                    start += 1
                else:
                    end = bisect(codewords, padded[part], start, stop, key=lambda c: c[0][part])
                    yield group, _piece(bits, _CONTINUED), len(groups)
                    groups.append((start, end, done + PIECE_BITS))
                    start = end

    def _padded(self, number: int) -> bytes:
        """The codeword, followed by zeros to the end of its last piece."""
        length = int(self.lengths[number])
        padding = -length % PIECE_BITS
        return (int(self.values[number]) << padding).to_bytes((length + padding) // 8)


def spell(value: int, length: int, radix: int) -> str:
    """The value in `length` digits."""
    if radix == 2:  # the extra 1 keeps the leading zeros, and allows a length of 0
        return bin((1 << length) | value)[3:]
    groups, digits = _digit_groups(radix), ""
    while len(digits) < length:
        value, group = divmod(value, len(groups))
        digits = groups[group] + digits
    return digits[len(digits) - length :]


@cache
def _digit_groups(radix: int) -> list[str]:
    """The strings of a few digits, in order, so that one division yields several digits."""
    return ["".join(digits) for digits in product(DIGITS[:radix], repeat=12 // radix + 2)]


def kraft_sum(lengths: Integers, radix: int = 2) -> Fraction:
    """The sum of radix**-length, which is 1 for a complete code."""
    per_length, covered = np.bincount(lengths, minlength=1).tolist(), 0
    for count in per_length:
        covered = radix * covered + count
    return Fraction(covered, radix ** (len(per_length) - 1))


def _piece(bits: Any, length: Any) -> Any:
    return (bits << 6) | length


def _dtype_for(length: int, radix: int) -> type:
    return np.int64 if radix**length <= 1 << PIECE_BITS else object


def complete_code(listed: list[Any], size: int, longest: int) -> Integers:
    """Saved code lengths, once they are known to make a code."""
    if len(listed) != size or not all(type(n) is int and 1 <= n <= longest for n in listed):
        raise ValueError(f"it must have {size} code lengths from 1 to {longest}")
    lengths = np.array(listed, np.int64)
    if kraft_sum(lengths) != 1:
        raise ValueError("its code lengths do not make a complete code")
    return lengths
