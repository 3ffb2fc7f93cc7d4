"""Symbols with exact probabilities: what a code is built for, and is judged under."""

import math
import numbers
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import compress, product
from typing import Any, Self, TypeAlias

import numpy as np

from entcoder.aliases import Array, Integers
from entcoder.codes.alphabets import one_by_one
from entcoder.codes.notation import Notation
from entcoder.codes.typed import read_number, read_weights
from entcoder.forks import cached_property
from entcoder.symbols.entropy import entropy_of

#: Counts or probabilities: by symbol, by position from 0, or typed as in "a=0.6 b=0.4".
Weights: TypeAlias = str | Mapping[Any, Any] | Iterable[Any]

MOST_COMBINATIONS = 1_000_000
_MOST_BITS = 1 << 30  # that the exact weights of all the combinations may take
_MOST_DIGITS = 300
_FLOAT_TOLERANCE = Fraction(1, 10**6)  # single precision rounds by less


class SumError(ValueError):
    """Probabilities do not sum to 1. `cause` says so without the remedy."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; correct them, or pass normalize=True to rescale them")
        self.cause = cause


class Ensemble(Mapping[Any, Fraction]):
    """A read-only mapping from each symbol of a source to its probability, as a fraction.

    Weights that are all whole numbers are counts. If any other is a percentage, or none is above
    1, they are probabilities, and must sum to 1 unless `normalize` is set.
    """

    symbols: Sequence[Any]
    #: Whole numbers in proportion to the probabilities, and their sum.
    weights: Array
    total: int
    #: What the weights summed to as they were given. None for counts.
    stated_sum: Fraction | None
    notation: Notation
    #: How many of the source's symbols one of these stands for, on average.
    span = Fraction(1)
    #: Symbols that were given, but left out for having probability 0.
    impossible: Sequence[Any] = ()

    def __init__(self, weights: Weights, *, normalize: bool = False) -> None:
        if isinstance(weights, str):
            (exact, has_percentage), tolerance = read_weights(weights), Fraction()
        else:
            given = by_symbol(weights)
            exact, has_percentage = {s: _exact(weight) for s, weight in given.items()}, False
            is_rounded = any(isinstance(weight, float | np.floating) for weight in given.values())
            tolerance = _FLOAT_TOLERANCE * is_rounded
        scale = 1
        for symbol, weight in exact.items():
            if weight < 0:
                raise ValueError(f"the weight of {symbol!r} is negative")
            scale = math.lcm(scale, weight.denominator)
            if isinstance(weights, str) and max(scale, weight) > 10**_MOST_DIGITS:
                raise ValueError(f"as whole numbers these need over {_MOST_DIGITS} digits")
        whole = [weight.numerator * (scale // weight.denominator) for weight in exact.values()]
        if not (stated := Fraction(sum(whole), scale)):
            raise ValueError("no symbol has a weight above 0")
        are_probabilities = has_percentage or (scale > 1 and max(whole) <= scale)
        if abs(stated - 1) <= tolerance:
            stated = Fraction(1)
        elif are_probabilities and not normalize:
            raise SumError(_wrong_sum(stated, has_percentage))
        self._fill(list(exact), np.array(whole, object), stated if scale > 1 else None)

    @classmethod
    def from_samples(cls, samples: Iterable[Any], block: int = 1) -> Self:
        """The counts of these symbols, or of their successive blocks. The last may be short."""
        symbols = list(one_by_one(samples))
        notation = Notation(dict.fromkeys(symbols), block)
        counts = Counter(notation.read(symbols))
        weights = np.array(list(counts.values()), np.int64)
        return cls.of_counts(list(counts), weights, notation, length=len(symbols))

    @classmethod
    def of_counts(
        cls,
        symbols: Sequence[Any],
        counts: Array,
        notation: Notation | None = None,
        *,
        length: int | None = None,
        stated_sum: Fraction | None = None,
    ) -> Self:
        """From counts that need no checks. For blocks, `length` is the symbols in them all."""
        self = cls.__new__(cls)
        self._fill(symbols, counts, stated_sum)
        self.notation = notation or self.notation
        self.span = Fraction(length, self.total) if length else self.span
        return self

    def _fill(self, symbols: Sequence[Any], weights: Array, stated_sum: Fraction | None) -> None:
        self.symbols, self.total, self.stated_sum = symbols, int(weights.sum()), stated_sum
        if stated_sum is None and self.total > 10**_MOST_DIGITS:
            self.stated_sum = Fraction(1)  # such counts are too long to show
        self.weights = weights.astype(_dtype_for(self.total), copy=False)
        self.notation = Notation(symbols)

    def blocks(self, size: int) -> "Ensemble":
        """Blocks of `size` independent symbols, as tuples."""
        if (size := operator.index(size)) == 1:
            return self
        single = self.possible()
        single.check_blocks(size)
        weights: Array = single.weights.astype(_dtype_for(self.total**size))
        blocks = Ensemble.of_counts(
            list(product(single.symbols, repeat=size)),
            _products(weights, size),
            Notation(self.symbols, size),
            stated_sum=Fraction(1) if self.stated_sum is None else self.stated_sum,
        )
        blocks.span, blocks.impossible = Fraction(size), single.impossible
        return blocks

    def check_blocks(self, size: int) -> None:
        """Raises if `blocks` would, but does none of its work."""
        if self.notation.block > 1:
            raise ValueError("these are blocks already")
        Notation((), size)  # which refuses a size that is out of range
        count = int(np.count_nonzero(self.weights))
        if count**size > MOST_COMBINATIONS:
            longest = sum(count**each <= MOST_COMBINATIONS for each in range(1, size))
            raise ValueError(
                f"blocks of {size} have {count}^{size} combinations, and the limit is "
                f"{MOST_COMBINATIONS:,}; the longest within it are blocks of {max(longest, 1)}"
            )
        if count**size * size * self.total.bit_length() > _MOST_BITS:
            raise ValueError(f"blocks of {size} need too many digits; round the probabilities")

    def possible(self) -> "Ensemble":
        """This source without its symbols of probability 0."""
        if (kept := self.weights > 0).all():
            return self
        possible = self._with(list(compress(self.symbols, kept)), self.weights[kept])
        possible.impossible = list(compress(self.symbols, ~kept))
        return possible

    def over(self, symbols: Sequence[Any]) -> "Ensemble":
        """This source over a code's symbols, in their order. Any that it lacks get weight 0."""
        weights = dict(zip(self.symbols, self.weights.tolist(), strict=True))
        ordered = np.array([weights.pop(symbol, 0) for symbol in symbols], self.weights.dtype)
        if lacking := [symbol for symbol, weight in weights.items() if weight]:
            others = f" and {len(lacking) - 1:,} more" * (len(lacking) > 1)
            name = self.notation.write(lacking[:1])
            raise ValueError(f"the code has no codeword for the symbol {name!r}{others}")
        other = self._with(symbols, ordered)
        if self.notation.block == 1 and self.notation.unit == "symbol":
            other.notation = Notation(symbols)
        return other

    def renamed(self, symbols: Sequence[Any]) -> "Ensemble":
        return Ensemble.of_counts(symbols, self.weights, stated_sum=self.stated_sum)

    def _with(self, symbols: Sequence[Any], weights: Array) -> "Ensemble":
        other = Ensemble.of_counts(symbols, weights, self.notation, stated_sum=self.stated_sum)
        other.span, other.impossible = self.span, self.impossible
        return other

    @property
    def is_unnamed(self) -> bool:
        """Whether its symbols are just the positions of the weights."""
        return self.notation.unit == "symbol" and is_positions(self.symbols)

    @cached_property
    def order(self) -> Integers:
        """The symbols' numbers from the likeliest down, with ties in their given order."""
        # Floats sort quickly, and leave little for the slow sort of exact weights to do.
        rough = np.argsort(-self.shares, kind="stable")
        return rough[np.argsort(-self.weights[rough], kind="stable")]

    @cached_property
    def shares(self) -> Array:
        """The probabilities as floats."""
        return np.asarray(self.weights / (self.total or 1), float)

    @cached_property
    def entropy(self) -> float:
        """In bits for each of the source's symbols."""
        return entropy_of(self.shares) / float(self.span)

    def digits(self, lengths: Integers) -> int:
        """The sum of each weight times its length."""
        fits = self.total * int(lengths.max(initial=0)) < 1 << 63
        return int(self.weights @ (lengths if fits else lengths.astype(object)))

    def mean(self, lengths: Integers) -> Fraction:
        """The mean of these lengths, in digits for each of the source's symbols."""
        return Fraction(self.digits(lengths), self.total) / self.span

    def __getitem__(self, symbol: Any) -> Fraction:
        return Fraction(int(self.weights[self.numbers[symbol]]), self.total)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.symbols)

    def __len__(self) -> int:
        return len(self.symbols)

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self):,}: entropy {self.entropy:.4f} bits a symbol>"

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}


def as_ensemble(source: Weights) -> Ensemble:
    return source if isinstance(source, Ensemble) else Ensemble(source)


def by_symbol(values: Any) -> dict[Any, Any]:
    """The values of a mapping or a pandas Series by their keys, or any others by position."""
    if isinstance(values, bytes | bytearray):
        raise TypeError("expected a value for each symbol; Ensemble.from_samples counts symbols")
    if not hasattr(values, "items"):
        return dict(enumerate(values))
    if len(pairs := dict(values.items())) != len(values):
        raise ValueError("a symbol is given twice")
    return pairs


def is_positions(symbols: Iterable[Any]) -> bool:
    return all(type(symbol) is int and symbol == place for place, symbol in enumerate(symbols))


def ideal_length(weight: int, total: int, radix: int) -> float:
    """-log(weight / total), even of a probability too small for a float."""
    if not weight:
        return math.inf
    excess = max(total.bit_length() - weight.bit_length() - 1000, 0)
    return (math.log2(total / (weight << excess)) + excess) / math.log2(radix)


def _dtype_for(total: int) -> type:
    return np.int64 if total < 1 << 61 else object  # constructions double the sums


def _products(weights: Array, size: int) -> Array:
    """Each product of `size` weights, with the last factor changing fastest.

    Most blocks are others reordered. Large numbers that are equal share one object, which
    keeps them in the cache.
    """
    distinct, places = weights, np.arange(len(weights))
    for _ in range(size - 2):
        products = np.multiply.outer(distinct, weights)
        distinct, inverse = np.unique(products, return_inverse=True)
        places = inverse.reshape(products.shape)[places].ravel()
    return np.multiply.outer(distinct, weights)[places].ravel()


def _exact(weight: Any) -> Fraction:
    """A float stands for what was typed: 0.1 is a tenth, and 1 / 3 a third."""
    if isinstance(weight, str):
        return read_number(weight)
    if isinstance(weight, numbers.Rational):
        return Fraction(int(weight.numerator), int(weight.denominator))
    if not isinstance(weight, numbers.Real | Decimal):
        raise TypeError(f"each weight must be a real number, not a {type(weight).__name__}")
    if weight != weight or abs(weight) == math.inf:
        raise ValueError("each weight must be finite")
    decimal = Fraction(str(weight))
    simple = decimal.limit_denominator(10**6)
    return simple if isinstance(weight, float) and float(simple) == weight else decimal


def _wrong_sum(total: Fraction, has_percentage: bool) -> str:
    scale, sign = (100, "%") if has_percentage else (1, "")
    shown = f"{Decimal(scale * total.numerator) / total.denominator:.20g}"
    if Fraction(shown) != scale * total:
        shown = f"{scale * total}" if total.denominator < 10**6 else f"about {shown}"
    rounded = " (were they rounded? Fractions such as 1/3 are exact)" * (abs(total - 1) <= 0.011)
    return f"the probabilities sum to {shown}{sign}, not {scale}{sign}{rounded}"
