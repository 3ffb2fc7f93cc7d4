"""Arrays of integers to bitarrays and back, under any prefix code."""

import os
from array import array
from bisect import bisect
from functools import cache
from typing import Any

import numpy as np
from bitarray import bitarray

from entcoder import native
from entcoder.aliases import Array, Integers
from entcoder.codes.codebook import Codebook
from entcoder.codes.kernel_tables import encoding_tables, run_tables, search_tables
from entcoder.errors import DamagedError, TruncatedError

_STEP_BITS = 1 << 22  # the most that one call of the kernel writes
# Units within this range, which holds all of Unicode, index a table directly. Its empty pages are
# never touched, so they cost no memory.
_DENSE_SPAN = 1 << 21


class InvalidBitsError(DamagedError, ValueError):
    """Some bits are no codeword."""


class UnfinishedBitsError(TruncatedError, ValueError):
    """The bits stop inside a codeword."""


class BitWriter:
    """Writes codeword n for the integer `units[n]`."""

    def __init__(self, book: Codebook, units: Integers) -> None:
        self._longest = int(book.lengths.max(initial=1))
        entries, long = encoding_tables(book)
        low, high = (int(units.min()), int(units.max())) if len(units) else (0, 0)
        self._is_hashed = high - low >= _DENSE_SPAN + 4 * len(units)
        if self._is_hashed:
            # The hash has a random key, so no input can be chosen to collide. The commonest
            # units go in first, which puts them where a search starts.
            secret = int.from_bytes(os.urandom(8), signed=True) | 1
            table, order = np.zeros(4 << len(units).bit_length(), np.int64), book.lengths.argsort()
            native.prefix.fill_hashed(units[order], entries[order], secret, table)
        else:
            secret, table = 0, np.zeros(high - low + 1, np.int64)
            table[units - low] = entries
        self._tables = low, secret, table.data, long.data  # a view is quicker to pass than an array

    def encode(self, units: Array, bits: bitarray) -> int | None:
        """Append to `bits`. Stops at a unit that has no codeword, and returns its index."""
        step, dtype = _STEP_BITS // self._longest + 1, _key_dtype(units.dtype, self._is_hashed)
        for start in range(0, len(units), step):
            keys = np.ascontiguousarray(units[start : start + step], dtype)
            part = bitarray(len(keys) * self._longest + 72, "big")  # the kernel writes whole words
            data = keys.data.cast("B")
            size = native.prefix.encode(data, keys.itemsize, *self._tables, memoryview(part))
            if size < 0:
                return start + ~size
            del part[size:]
            bits += part
        return None


@cache
def _key_dtype(dtype: np.dtype[Any], is_hashed: bool) -> np.dtype[Any]:
    """The narrowest type that holds these units, of those that the kernel reads."""
    readable = ["i4"] if is_hashed else ["u1", "u2", "i4"]
    return np.dtype(next((each for each in readable if np.can_cast(dtype, each)), "i8"))


class BitReader:
    """Reads codeword n as `units[n]`, into an array of a native integer `dtype`."""

    def __init__(self, book: Codebook, units: Integers, dtype: np.dtype[Any]) -> None:
        self._book, self._dtype = book, dtype
        if not len(book):
            return
        search, shares = search_tables(book, units), 0.5 ** np.minimum(book.lengths, 999)
        self._typical_length = float(np.average(book.lengths, weights=shares))
        text, starts = search.outputs.astype(dtype), np.arange(len(search.outputs)) * dtype.itemsize
        lengths, runs = run_tables(search, text.data.cast("B"), starts, starts + dtype.itemsize)
        bases = np.empty(0, np.int32)
        if not runs:
            # A table of lengths gives one codeword at a time. For a canonical code, one that is
            # small enough for the first-level cache nearly always does.
            for size in 1 << 11, len(search.firsts) - 1:
                lengths, bases = np.empty(size, np.uint8).data, np.empty(size, np.int32)
                pieces = search.pieces[: search.groups[1]]
                native.prefix.tabulate_lengths(pieces, search.firsts, lengths, bases)
                if np.count_nonzero(lengths) > 0.99 * size:
                    break
        views = search.pieces.data, search.outputs.data, search.groups.data, search.firsts.data
        self._tables = *views, dtype.itemsize, lengths, runs, bases.data

    def decode(self, bits: bitarray) -> Array:
        """`bits` must be big-endian."""
        parts: list[Array] = []
        end, cursor = len(bits), memoryview(array("q", [0]))
        while cursor[0] < end and len(self._book.lengths):
            # The count is a guess, which grows with each time that it falls short.
            count = 1.25 * 2 ** len(parts) * (end - cursor[0]) / self._typical_length
            out = np.empty(int(count) + 64, self._dtype)
            room = out.data.cast("B")
            size = native.prefix.decode(memoryview(bits), end, *self._tables, room, cursor)
            if size == 0:
                break
            parts.append(out[: size // out.itemsize])
        if cursor[0] < end:
            raise self._fault(bits, cursor[0])
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, self._dtype), *parts])

    def _fault(self, bits: bitarray, position: int) -> ValueError:
        """Why no codeword could be read at this position."""
        values, lengths = self._book.values, self._book.lengths
        rest = bits[position : position + int(lengths.max(initial=1))].to01()

        def starts_no_codeword(size: int) -> bool:
            longer = lengths > size
            return not ((values[longer] >> (lengths[longer] - size)) == int(rest[:size], 2)).any()

        good = bisect(range(1, len(rest) + 1), False, key=starts_no_codeword)
        if good == len(rest):
            return UnfinishedBitsError(f"the bits end inside the codeword at position {position}")
        return InvalidBitsError(
            f"no codeword starts with the bits {rest[: good + 1]}, at position {position}"
        )
