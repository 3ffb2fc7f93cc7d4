"""The codewords of a code, by symbol number."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product, repeat
from typing import Any, Self

import numpy as np

from entcoder import native
from entcoder.aliases import Array, Integers

DIGITS = "0123456789"


class Codebook:
    """Codeword n is `values[n]` in `lengths[n]` digits. Long ones are Python's own integers."""

    radix = 2  # for the pickles of release 0.1.0, which lack it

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

    def codewords(self, numbers: Integers | slice = slice(None)) -> list[str]:
        values, lengths = self.values[numbers].tolist(), self.lengths[numbers].tolist()
        return list(map(spell, values, lengths, repeat(self.radix)))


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


def _dtype_for(length: int, radix: int) -> type:
    return np.int64 if radix**length <= 1 << native.prefix.PIECE_BITS else object


def complete_code(listed: list[Any], size: int, longest: int) -> Integers:
    """Check that the lengths in a saved model make a complete code of `size` codewords."""
    if len(listed) != size or not all(type(n) is int and 1 <= n <= longest for n in listed):
        raise ValueError(f"it must have {size} code lengths from 1 to {longest}")
    lengths = np.array(listed, np.int64)
    if kraft_sum(lengths) != 1:
        raise ValueError("its code lengths do not make a complete code")
    return lengths
