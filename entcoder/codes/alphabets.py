"""The symbols of a `HuffmanCode`, and how sequences of them become integers and back.

Kernels see a symbol as an integer, its *unit*. That of an integer or a character is its own value,
so those need no Python object each. Any other symbol's unit is its number in the alphabet.
"""

import array
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from entcoder.aliases import Array, Integers

_BUFFERS = bytes, bytearray, memoryview, array.array
_NUMPY_SCALARS = np.integer, np.floating, np.complexfloating, np.bool_, np.str_, np.bytes_


class Alphabet:
    """Any hashable symbols, which decode to a list."""

    #: What decoding gives: "list", "str", "bytes", or the name of an array's dtype.
    sequence = "list"
    #: What the units are decoded into.
    dtype: np.dtype[Any] = np.dtype(np.int32)

    def __init__(self, symbols: list[Any]) -> None:
        self._objects = np.fromiter(symbols, object, len(symbols))
        self.units: Integers = np.arange(len(symbols))

    def symbols(self) -> list[Any]:
        return list(self._objects)

    def to_units(self, symbols: Iterable[Any]) -> Array | None:
        """The symbols' units, or None if each symbol must be looked up to find them."""
        return None

    def from_units(self, units: Array) -> Any:
        return self._objects.take(units).tolist()


class IntegerAlphabet(Alphabet):
    def __init__(self, values: Array, sequence: str | None = None) -> None:
        self.dtype = values.dtype.newbyteorder("=")
        self.sequence = sequence or self.dtype.name
        self.units = values.astype(np.int64)  # the top half of uint64 wraps, and wraps back

    def symbols(self) -> list[Any]:
        return list(self.units.astype(self.dtype).tolist())

    def to_units(self, symbols: Iterable[Any]) -> Array | None:
        values = integer_array(symbols)
        if values is None or _is_uint64(values.dtype) == _is_uint64(self.dtype):
            return values
        # A unit below zero would mean one number here, and another in the alphabet.
        return None if (values.astype(np.int64) < 0).any() else values

    def from_units(self, units: Array) -> Any:
        return units.tobytes() if self.sequence == "bytes" else units


class CharacterAlphabet(Alphabet):
    sequence = "str"

    def __init__(self, code_points: Integers) -> None:
        self.units = code_points
        # The narrowest encoding with a unit for each character. UTF-16 would join two surrogates.
        if (code_points < 256).all():
            self._encoding, self.dtype = "latin-1", np.dtype(np.uint8)
        elif ((code_points < 0x10000) & ((code_points >> 11) != 0xD800 >> 11)).all():
            self._encoding, self.dtype = "utf-16-le", np.dtype(np.uint16)
        else:
            self._encoding, self.dtype = "utf-32-le", np.dtype(np.int32)

    def symbols(self) -> list[Any]:
        return list(map(chr, self.units.tolist()))

    def to_units(self, symbols: Iterable[Any]) -> Array | None:
        if not isinstance(symbols, str):
            return None
        try:
            return np.frombuffer(symbols.encode(self._encoding, "surrogatepass"), self.dtype)
        except UnicodeEncodeError:
            return None

    def from_units(self, units: Array) -> Any:
        return str(units.data, self._encoding, "surrogatepass")


def alphabet_of(symbols: Iterable[Hashable]) -> Alphabet:
    listed: list[Any] = [
        each.item() if isinstance(each, _NUMPY_SCALARS) else each for each in symbols
    ]
    types = set(map(type, listed))
    if types == {str} and set(map(len, listed)) == {1}:
        return CharacterAlphabet(np.array(list(map(ord, listed))))
    if types == {int} and (dtype := narrowest(min(listed), max(listed))):
        return IntegerAlphabet(np.array(listed, dtype))
    if any(symbol != symbol for symbol in listed):
        raise ValueError("NaN cannot be a symbol; compress_array codes floats by their bits")
    return Alphabet(listed)


def restored(symbols: list[Any], sequence: str) -> Alphabet:
    """The alphabet of a saved code."""
    if sequence == "list":
        return Alphabet(symbols)
    if sequence == "str":
        return CharacterAlphabet(np.array(list(map(ord, symbols)), np.int64))
    dtype = np.dtype("uint8" if sequence == "bytes" else sequence)
    if dtype.kind not in "iu" or not set(map(type, symbols)) <= {int}:
        raise ValueError(f"its symbols do not make a sequence of {sequence}")
    return IntegerAlphabet(np.array(symbols, dtype), sequence)


def narrowest(low: int, high: int) -> str | None:
    """The dtype to decode Python's integers into, if any holds this range."""
    dtypes = "uint8", "int32", "int64", "uint64"
    fitting = (each for each in dtypes if np.iinfo(each).min <= low and high <= np.iinfo(each).max)
    return next(fitting, None)


def integer_array(symbols: Any) -> Array | None:
    """A flat view of a buffer, array or column of integers; None for anything else."""
    if isinstance(symbols, _BUFFERS):
        symbols = memoryview(symbols)
    elif not hasattr(symbols, "__array__"):
        return None
    values = np.asarray(symbols).reshape(-1)
    return values if values.dtype.kind in "iu" else None


def one_by_one(symbols: Iterable[Any]) -> Iterable[Any]:
    """The symbols as Python objects. An array gives its elements in C order."""
    return symbols.reshape(-1).tolist() if isinstance(symbols, np.ndarray) else symbols


def _is_uint64(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "u" and dtype.itemsize == 8
