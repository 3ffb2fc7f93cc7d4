"""A probability for each symbol."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from entcoder.aliases import Reals
from entcoder.measures.arguments import Samples, as_weights, check_sum_is_one
from entcoder.measures.samples import Bins, number


class Distribution(Mapping[Any, float]):
    """A read-only mapping from symbol to probability. Build one with a `from_` method."""

    def __init__(self, symbols: Iterable[Any], weights: Reals, sample_size: int | None) -> None:
        self._places = {symbol: place for place, symbol in enumerate(symbols)}
        if len(self._places) != len(weights):
            raise ValueError("each symbol must have exactly one weight")
        #: In the order of the symbols.
        self.probabilities: Reals = weights / weights.sum()
        self.probabilities.flags.writeable = False
        #: How many samples were counted, or None if the weights were not plain counts.
        self.sample_size = sample_size

    @classmethod
    def from_counts(cls, counts: Mapping[Any, float] | Iterable[float]) -> Self:
        """From weights of any scale, keyed by symbol, or else by position from 0."""
        symbols, weights = _labelled(counts, "the counts")
        return cls(symbols, weights, None if (weights % 1).any() else int(weights.sum()))

    @classmethod
    def from_probabilities(cls, probabilities: Mapping[Any, float] | Iterable[float]) -> Self:
        """Like `from_counts`, but the weights must sum to 1."""
        symbols, weights = _labelled(probabilities, "the probabilities")
        check_sum_is_one(weights.sum(), cls)
        return cls(symbols, weights, None)

    @classmethod
    def from_samples(
        cls,
        samples: Samples,
        *,
        smoothing: float = 0,
        alphabet: Iterable[Any] = (),
        bins: Bins = None,
    ) -> Self:
        """The maximum-likelihood fit. Without `bins`, each distinct float is a symbol.

        `smoothing` is added to the count of every bin, every symbol seen and all of `alphabet`.
        """
        if not 0 <= smoothing < math.inf:
            raise ValueError(f"smoothing is {smoothing}; it must be finite, and not negative")
        numbered = number(samples, bins, allow_reals=True)
        table = dict.fromkeys(alphabet, 0) | numbered.tally(keep_zeros=bins is not None)
        weights = np.array(list(table.values()), np.float64) + smoothing
        return cls(table, weights, None if smoothing else len(numbered))

    def __getitem__(self, symbol: Any) -> float:
        return float(self.probabilities[self._places[symbol]])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"Distribution.from_probabilities({dict(self)})"


def as_distribution(data: Samples, bins: Bins = None) -> Distribution:
    """Apply the rule that a mapping is weights, and anything else is samples."""
    if not isinstance(data, Mapping):
        return Distribution.from_counts(number(data, bins).tally())
    if bins is not None:
        raise ValueError("bins= is for samples, and a mapping or a Distribution holds weights")
    return data if isinstance(data, Distribution) else Distribution.from_counts(data)


def probabilities_of(data: Samples, bins: Bins) -> tuple[Reals, int | None]:
    """The probabilities above zero, and the sample size. Samples' symbols are never listed."""
    if isinstance(data, Mapping):
        distribution = as_distribution(data, bins)
        probabilities, size = distribution.probabilities, distribution.sample_size
    else:
        numbered = number(data, bins)
        probabilities, size = numbered.counts() / len(numbered), len(numbered)
    return probabilities[probabilities > 0], size


def _labelled(weights: Any, name: str) -> tuple[Iterable[Any], Reals]:
    if hasattr(weights, "keys"):  # a mapping, or a pandas column and its index
        values = weights.values() if isinstance(weights, Mapping) else weights
        return weights.keys(), as_weights(values, name)
    checked = as_weights(weights, name)
    return range(len(checked)), checked
