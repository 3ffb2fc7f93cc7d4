"""An alphabet and its weights, from what a caller has: counts, probabilities or samples."""

import math
import numbers
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any

import numpy as np

from entcoder.aliases import Array
from entcoder.codes.alphabets import (
    Alphabet,
    CharacterAlphabet,
    IntegerAlphabet,
    alphabet_of,
    integer_array,
    narrowest,
    one_by_one,
)
from entcoder.measures.samples import code_points, count_integers

_LARGEST_SAVED = 10**300  # past about this, readers of JSON overflow


def weigh(counts: Any) -> tuple[Alphabet, Array]:
    """Read weights by symbol, or else by position. A symbol of weight 0 is left out."""
    if isinstance(counts, str | bytes | bytearray):
        raise TypeError("expected counts, not text; from_samples counts its symbols")
    if hasattr(counts, "items"):  # a mapping, or a pandas Series
        pairs = dict(counts.items())
        weights = checked_weights(pairs.values())
        if len(pairs) != len(counts):
            raise ValueError("a symbol has more than one weight")
        return alphabet_of(compress(pairs, weights > 0)), weights[weights > 0]
    weights = checked_weights(counts)
    positions = np.flatnonzero(weights).astype(narrowest(0, len(weights) - 1))
    return IntegerAlphabet(positions), weights[positions]


def count_samples(samples: Iterable[Any]) -> tuple[Alphabet, Array]:
    if isinstance(samples, str):
        points, counts = count_integers(code_points(samples))
        return CharacterAlphabet(points.astype(np.int64)), counts
    if (values := integer_array(samples)) is not None:
        distinct, counts = count_integers(values)
        sequence = "bytes" if isinstance(samples, bytes | bytearray) else None
        return IntegerAlphabet(distinct, sequence), counts
    if hasattr(samples, "columns"):  # iterating over it would give the columns' names
        raise TypeError("the samples must be one column, not a whole table")
    alphabet, counts = weigh(Counter(one_by_one(samples)))
    # Tokens decode to a list even if each happens to be one character long.
    return Alphabet(alphabet.symbols()) if alphabet.sequence == "str" else alphabet, counts


def checked_weights(values: Iterable[Any]) -> Array:
    """A copy as int64 or float64, or as Python's own numbers where those would not be exact."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        weights = values.copy()  # or another thread could change them once they are checked
    else:
        listed = [each.item() if isinstance(each, np.number) else each for each in values]
        types = set(map(type, listed))
        if not all(issubclass(each, numbers.Real | Decimal) for each in types):
            raise TypeError("each weight must be a real number")
        small = types <= {int} and max(map(abs, listed), default=0) < 1 << 63
        weights = np.array(listed, np.int64 if small else float if types == {float} else object)
    if weights.ndim != 1:
        raise ValueError(f"the weights have {weights.ndim} dimensions, not 1")
    with np.errstate(invalid="ignore"):
        if not ((weights == weights) & (weights != math.inf)).all() or (weights < 0).any():
            raise ValueError("each weight must be finite, and not negative")
    if weights.dtype.kind == "f":
        return weights.astype(float)
    if weights.dtype == object and len(set(map(type, weights))) > 1:
        # A float overflows when a huge integer is added to it, and a Decimal refuses most others.
        return np.array(list(map(Fraction, weights)), object)
    fits = weights.dtype != object and weights.sum(dtype=float) < 2.0**62
    return weights.astype(np.int64 if fits else object)


def as_counts(weights: Array) -> Array:
    """The weights for `code_lengths`. Floats become integers, unless their range is too wide."""
    if weights.dtype != float or not len(weights):
        return weights
    scaled = np.ldexp(weights, -math.frexp(weights.max())[1])
    scaled = np.ldexp(scaled, 62 - math.frexp(scaled.sum())[1])
    return np.rint(scaled).astype(np.int64) if scaled.min() >= 1 else weights.astype(object)


def plain_weights(weights: Array) -> list[int | float]:
    """The weights for JSON. A tiny one must not round to 0, which no saved code may have."""
    if weights.dtype == object and weights.max(initial=0) > _LARGEST_SAVED:
        weights = normalized(weights)
    return [w if type(w) is int else max(float(w), math.ulp(0)) for w in weights.tolist()]


def normalized(weights: Array) -> Array:
    shares: Array = (weights / weights.max(initial=0)).astype(float)  # a plain sum could overflow
    shares /= shares.sum()
    return shares
