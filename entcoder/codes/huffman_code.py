"""A binary prefix code that codes long sequences quickly."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from operator import itemgetter
from typing import Any, Self

import numpy as np
from bitarray import bitarray

from entcoder.aliases import Array
from entcoder.codes import documents
from entcoder.codes.alphabets import Alphabet, alphabet_of, one_by_one, restored
from entcoder.codes.arguments import checked_codewords, no_codeword
from entcoder.codes.bit_streams import BitReader, BitWriter
from entcoder.codes.code import Code
from entcoder.codes.codebook import Codebook, kraft_sum
from entcoder.codes.decodability import prefix_pair
from entcoder.codes.ensemble import Ensemble
from entcoder.codes.lengths import code_lengths
from entcoder.codes.weights import (
    as_counts,
    checked_weights,
    count_samples,
    normalized,
    plain_weights,
    weigh,
)
from entcoder.forks import cached_property
from entcoder.measures.arguments import check_sum_is_one
from entcoder.symbols.entropy import entropy_of

#: By symbol, or else by position from 0.
Counts = Mapping[Any, Any] | Iterable[Any]

#: Past this many fractional weights they are rounded, as their common denominator may be vast.
_MOST_EXACT = 1 << 10
_BATCH = 1 << 13  # symbols to look up at a time: few enough to stay in the cache


class HuffmanCode(Code):
    """A binary prefix code over any hashable symbols. Build one with a `from_` method."""

    prefix_free = True

    def __init__(
        self, alphabet: Alphabet, book: Codebook | None = None, weights: Array | None = None
    ) -> None:
        if book is None:
            raise TypeError("use HuffmanCode.from_counts, from_samples or from_codewords")
        self._alphabet, self.book, self._weights = alphabet, book, weights
        self.construction = "given" if weights is None else "huffman"

    @classmethod
    def from_counts(cls, counts: Counts, max_length: int | None = None) -> Self:
        """The optimal code for weights of any scale, keyed by symbol or else by position from 0.

        A symbol of weight 0 gets no codeword. None has more than `max_length` bits.
        """
        return cls._optimal(*weigh(counts), max_length)

    @classmethod
    def from_probabilities(cls, probabilities: Counts, max_length: int | None = None) -> Self:
        """Like `from_counts`, but the weights must sum to 1."""
        alphabet, weights = weigh(probabilities)
        check_sum_is_one(weights.sum(), cls)
        return cls._optimal(alphabet, weights, max_length)

    @classmethod
    def from_samples(cls, samples: Iterable[Any], max_length: int | None = None) -> Self:
        """The optimal code for these symbols: bytes, a str, an array or any iterable."""
        read = weigh if isinstance(samples, Mapping) else count_samples
        return cls._optimal(*read(samples), max_length)

    @classmethod
    def from_codewords(cls, codewords: Mapping[Any, str | bitarray]) -> Self:  # type: ignore[override]
        """A binary prefix code as given, which need not be optimal or complete."""
        if not isinstance(codewords, Mapping):
            raise TypeError("expected a mapping from each symbol to its codeword")
        return cls(alphabet_of(codewords), _checked_book(codewords), None)

    @classmethod
    def _optimal(cls, alphabet: Alphabet, weights: Array, max_length: int | None) -> Self:
        if max_length is not None and max_length < 1 and len(weights) < 2:
            raise ValueError(f"max_length is {max_length}, but 1 is the least")
        # A lone symbol takes one bit, or the bits would not say how many of it there are.
        lengths = np.maximum(code_lengths(as_counts(weights), max_length), 1)
        return cls(alphabet, Codebook.canonical(lengths), weights)

    @cached_property
    def codewords(self) -> dict[Any, bitarray]:
        """Each symbol's codeword, as bitarray's own `encode` and `decode` take them."""
        words = (bitarray(word, "big") for word in self.book.codewords())
        return dict(zip(self.symbols, words, strict=True))

    @cached_property
    def symbols(self) -> list[Any]:
        return self._alphabet.symbols()

    @cached_property
    def source(self) -> Ensemble | None:
        weights = self._weights
        if weights is None or not len(weights):
            return None
        if weights.dtype == np.int64 or type(weights[0]) is int:
            return Ensemble.of_counts(self.symbols, weights)
        if len(weights) <= _MOST_EXACT:
            return Ensemble(dict(zip(self.symbols, weights, strict=True)), normalize=True)
        rounded = np.rint(normalized(weights) * 2.0**47).clip(1).astype(np.int64)
        return Ensemble.of_counts(self.symbols, rounded, stated_sum=Fraction(1))

    @property
    def expected_length(self) -> float | None:
        """The mean length of a codeword. Like `entropy`, it is None if the code has no weights."""
        shares = self._probabilities
        return None if shares is None else float((shares * self.book.lengths).sum())

    @property
    def entropy(self) -> float | None:
        return None if self._probabilities is None else entropy_of(self._probabilities)

    @property
    def kraft_sum(self) -> float:
        """The sum of 2**-length: 1 for a complete code, and less if some bits are no codeword."""
        return float(kraft_sum(self.book.lengths))

    def encode(self, symbols: Iterable[Any]) -> bitarray:
        """The symbols' codewords, joined, with no padding."""
        bits, units = bitarray(0, "big"), self._alphabet.to_units(symbols)
        if units is not None:
            if (index := self._by_unit.encode(units, bits)) is not None:
                raise no_codeword(symbols[index] if isinstance(symbols, str) else int(units[index]))
            return bits
        for batch in _batches(one_by_one(symbols)):
            try:  # these two calls loop in C, at half the cost of np.fromiter
                found = itemgetter(*batch)(self._numbers)
            except KeyError as error:
                raise no_codeword(error.args[0]) from None
            numbers = array("I", found if len(batch) > 1 else [found])
            self._by_number.encode(np.frombuffer(numbers, np.int32), bits)
        return bits

    def decode(self, bits: bitarray | str) -> Any:
        """The symbols: a str of characters, an array of integers, or else a list.

        A code that was built from bytes gives bytes.
        """
        if not (isinstance(bits, bitarray) and bits.endian == "big"):
            if not isinstance(bits, bitarray | str):
                kind = type(bits).__name__
                raise TypeError(f"expected a bitarray or a str of 0 and 1, not {kind}")
            bits = bitarray(bits, "big")
        return self._alphabet.from_units(self._reader.decode(bits))

    def to_json(self) -> str:
        weights = None if self._weights is None else plain_weights(self._weights)
        return documents.dump(
            "code",
            sequence=self._alphabet.sequence,
            symbols=list(map(documents.to_plain, self.symbols)),
            codewords=self.book.codewords(),
            weights=weights,
        )

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        with documents.reading("code", text) as fields:
            symbols = list(map(documents.from_plain, fields["symbols"]))
            book = _checked_book(dict(zip(symbols, fields["codewords"], strict=True)))
            weights = None if fields["weights"] is None else checked_weights(fields["weights"])
            if len(book) != len(symbols):
                raise ValueError("a symbol is listed twice")
            if weights is not None and (len(weights) != len(book) or not weights.all()):
                raise ValueError("each symbol must have one positive weight")
            return cls(restored(symbols, fields["sequence"]), book, weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._alphabet, self.book, self._weights)  # without the cached tables

    @cached_property
    def _probabilities(self) -> Array | None:
        return normalized(self._weights) if self._weights is not None and len(self) else None

    @cached_property
    def _by_number(self) -> BitWriter:
        return BitWriter(self.book, np.arange(len(self)))

    @cached_property
    def _by_unit(self) -> BitWriter:
        return BitWriter(self.book, self._alphabet.units)

    @cached_property
    def _reader(self) -> BitReader:
        return BitReader(self.book, self._alphabet.units, self._alphabet.dtype)


def _batches(symbols: Iterable[Any]) -> Iterator[Sequence[Any]]:
    if isinstance(symbols, list):  # which is six times as quick to slice as to iterate over
        return (symbols[start : start + _BATCH] for start in range(0, len(symbols), _BATCH))
    remaining = iter(symbols)
    return iter(lambda: tuple(islice(remaining, _BATCH)), ())


def _checked_book(codewords: Mapping[Any, str | bitarray]) -> Codebook:
    symbols, words = list(codewords), checked_codewords(codewords, 2)
    if pair := prefix_pair(words):
        one, other = pair
        raise ValueError(
            f"this is no prefix code: the codeword of {symbols[other]!r}, {words[other]}, "
            f"starts with that of {symbols[one]!r}, {words[one]}"
        )
    return Codebook.of(words)
