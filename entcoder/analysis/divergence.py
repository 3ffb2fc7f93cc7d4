"""What it costs to code one input with the symbol frequencies of another."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from entcoder import measures

_LISTED, _MOST_TERMS = 5, 64


class Mismatch(NamedTuple):
    symbol: Any
    #: The symbol's probability in P and in Q.
    p: float
    q: float

    @property
    def bits(self) -> float:
        """Its term of the divergence."""
        return self.p * math.log2(self.p / self.q) if self.q else math.inf


@dataclass(frozen=True, kw_only=True)
class Divergence:
    """Rates are in bits per symbol of P, and are None if P is empty."""

    entropy: float | None = None
    cross_entropy: float | None = None
    kl_divergence: float | None = None
    #: How many of P's distinct symbols Q lacks.
    missing: int = 0
    #: The symbols that add most to the divergence, so those that Q lacks come first.
    mismatches: tuple[Mismatch, ...] = ()
    #: The terms of P's symbols in their order, if they are few enough to read.
    terms: tuple[Mismatch, ...] = ()


def divergence(p: Mapping[Any, Any], q: Mapping[Any, Any], smoothing: float = 0) -> Divergence:
    """P and Q hold weights. `smoothing` is added to Q's weight of each symbol that is in either."""
    p_counts, q_counts = ({s: weight for s, weight in each.items() if weight} for each in (p, q))
    if not p_counts:
        return Divergence()
    missing = len(p_counts.keys() - q_counts.keys())
    if smoothing:
        q_counts = {symbol: q_counts.get(symbol, 0) + smoothing for symbol in {**p, **q}}
    truth = measures.Distribution.from_counts(p_counts)
    model = measures.Distribution.from_counts(q_counts) if q_counts else {}
    terms = [Mismatch(symbol, share, model.get(symbol, 0.0)) for symbol, share in truth.items()]
    largest = heapq.nlargest(_LISTED, terms, key=lambda term: (term.bits, term.p))
    return Divergence(
        entropy=measures.entropy(truth),
        cross_entropy=measures.cross_entropy(truth, model) if model else math.inf,
        kl_divergence=measures.kl_divergence(truth, model) if model else math.inf,
        missing=missing,
        mismatches=tuple(term for term in largest if term.bits > 0),
        terms=tuple(terms) if len(terms) <= _MOST_TERMS else (),
    )
