"""Arrays of integers to bitarrays and back, under any prefix code."""

import os
from bisect import bisect
from functools import cache
from typing import Any

import numpy as np
from bitarray import bitarray

from entcoder import native
from entcoder.aliases import Array, Integers
from entcoder.codes.codebook import Codebook
from entcoder.errors import DamagedError, TruncatedError

_STEP_BITS = 1 << 22  # the most that one call of the kernel writes
_DENSE_SPAN = 1 << 21  # holds all of Unicode; pages without a symbol are never touched


class InvalidBitsError(DamagedError, ValueError):
    """Some bits are no codeword."""


class UnfinishedBitsError(TruncatedError, ValueError):
    """The bits stop inside a codeword."""


class BitWriter:
    """Writes codeword n for the integer `units[n]`."""

    def __init__(self, book: Codebook, units: Integers) -> None:
        self._longest = int(book.lengths.max(initial=1))
        entries, self._long = book.pieces()
        self._low, high = (int(units.min()), int(units.max())) if len(units) else (0, 0)
        if high - self._low < _DENSE_SPAN + 4 * len(units):
            self._secret, self._table = 0, np.zeros(high - self._low + 1, np.int64)
            self._table[units - self._low] = entries
        else:
            # The hash has a random key, so no input can be chosen to collide. The commonest
            # units go in first, which puts them where a search starts.
            self._secret = int.from_bytes(os.urandom(8), signed=True) | 1
            self._table = np.zeros(4 << len(units).bit_length(), np.int64)
            order = np.argsort(book.lengths)
            native.prefix.fill_hashed(units[order], entries[order], self._secret, self._table)

    def encode(self, units: Array, bits: bitarray) -> int | None:
        """Append to `bits`. Stops at a unit that has no codeword, and returns its index."""
        step = _STEP_BITS // self._longest + 1
        out = np.empty(min(step, len(units)) * self._longest // 8 + 9, np.uint8)
        dtype = _key_dtype(units.dtype, hashed=bool(self._secret))
        tables = self._low, self._secret, self._table, self._long
        for start in range(0, len(units), step):
            keys = np.ascontiguousarray(units[start : start + step], dtype)
            size = native.prefix.encode(keys.view(np.uint8), keys.itemsize, *tables, out)
            if size < 0:
                return start + ~size
            end = len(bits) + size
            bits.frombytes(out[: (size + 7) >> 3].tobytes())
            del bits[end:]
        return None


@cache
def _key_dtype(dtype: np.dtype[Any], *, hashed: bool) -> str:
    """The narrowest that the kernel reads."""
    readable = ["i4"] if hashed else ["u1", "u2", "i4"]
    return next((each for each in readable if np.can_cast(dtype, each)), "i8")


class BitReader:
    """Reads codeword n as `units[n]`, into an array of a native integer `dtype`."""

    def __init__(self, book: Codebook, units: Integers, dtype: np.dtype[Any]) -> None:
        self._book, self._dtype = book, dtype
        if not len(book):
            return
        search, shares = book.search(units), 0.5 ** np.minimum(book.lengths, 999)
        self._typical_length = float(np.average(book.lengths, weights=shares))
        runs, bases = np.empty(0, np.uint8), np.empty(0, np.int32)
        # A codeword that the table of runs lacks costs about ten times one that it has.
        if shares[book.lengths > native.prefix.RUN_BITS].sum() < 0.06 * shares.sum():
            lengths = np.empty(1 << native.prefix.RUN_BITS, np.uint8)
            runs = np.zeros(native.prefix.RUN_BYTES << native.prefix.RUN_BITS, np.uint8)
            native.prefix.tabulate_runs(*search, dtype.itemsize, lengths, runs)
        else:
            # A table that fits the first-level cache settles nearly all of a canonical code.
            for size in 1 << 11, len(search.firsts) - 1:
                lengths, bases = np.empty(size, np.uint8), np.empty(size, np.int32)
                pieces = search.pieces[: search.groups[1]]
                native.prefix.tabulate_lengths(pieces, search.firsts, lengths, bases)
                if np.count_nonzero(lengths) > 0.99 * size:
                    break
        self._tables = *search, dtype.itemsize, lengths, runs, bases

    def decode(self, bits: bitarray) -> Array:
        """`bits` is big-endian."""
        cursor = np.zeros(1, np.int64)
        parts: list[Array] = []
        while len(self._book) and cursor[0] < len(bits):
            # The count is a guess, which grows with each time that it falls short.
            count = 1.25 * 2 ** len(parts) * (len(bits) - cursor[0]) / self._typical_length
            out = np.empty(int(count) + 64, self._dtype)
            size = native.prefix.decode(
                memoryview(bits), len(bits), *self._tables, out.view(np.uint8), cursor
            )
            if size == 0:
                break
            parts.append(out[: size // out.itemsize])
        if cursor[0] < len(bits):
            raise self._fault(bits, int(cursor[0]))
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, self._dtype), *parts])

    def _fault(self, bits: bitarray, position: int) -> ValueError:
        rest = bits[position : position + int(self._book.lengths.max(initial=1))].to01()
        has_prefix = self._book.has_prefix
        good = bisect(range(len(rest)), False, key=lambda at: not has_prefix(rest[: at + 1]))
        if good == len(rest):
            return UnfinishedBitsError(f"the bits end inside the codeword at position {position}")
        return InvalidBitsError(
            f"no codeword starts with the bits {rest[: good + 1]}, at position {position}"
        )
