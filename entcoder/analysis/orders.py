"""Entropy given none, one and two previous symbols: as counted, and held out."""

from typing import NamedTuple

import numpy as np

from entcoder.aliases import Array, Reals
from entcoder.analysis import held_out
from entcoder.analysis.pairs import PairCounts
from entcoder.analysis.sample import Symbols
from entcoder.symbols.entropy import total_information

_MOST_PROBES = 1 << 15
_RAREST_BITS = 64  # keeps products of probabilities far from underflow


class Orders(NamedTuple):
    """Bits per symbol, by order. An order is left out if the input is too short to have it."""

    counted: list[float]
    held_out: list[float]


def orders_of(counts: PairCounts, rows: Symbols) -> Orders:
    """Orders 0 and 1 come from `counts`, and order 2 from the runs of symbols in `rows`."""
    found, size = Orders([], []), int(counts.singles.sum())
    if size > 0:
        found.counted.append(total_information(counts.singles) / size)
        # A symbol that occurs once cannot be predicted from the others, so it must be spelled out.
        # Its probability allows for `_RAREST_BITS` of that at most; the rest are added afterwards.
        spelling = min(counts.spelling_bits, _RAREST_BITS)
        alone = held_out.predict(counts.singles, size, 2.0**-spelling, counts.singles)
        unspelled = (counts.spelling_bits - spelling) * np.count_nonzero(counts.singles == 1) / size
        found.held_out.append(float(held_out.bits(alone, counts.singles) + unspelled))
    if size > 1:
        contexts = np.bincount(counts.first, counts.pairs)[counts.first]
        found.counted.append(float(held_out.bits(counts.pairs / contexts, counts.pairs)))
        after_one = held_out.predict(counts.pairs, contexts, alone[counts.second], counts.pairs)
        gain = held_out.bits(alone[counts.second] / after_one, counts.pairs)
        found.held_out.append(max(found.held_out[0] - float(gain), 0.0))
    if size > 2:
        counted, gain_2 = _order_2(counts, after_one, rows)
        found.counted.append(counted)
        found.held_out.append(max(found.held_out[1] - gain_2, 0.0))
    return found


def _order_2(counts: PairCounts, after_one: Reals, rows: Symbols) -> tuple[float, float]:
    """The entropy as counted, and the held-out gain over order 1."""
    alphabet = len(counts.singles)
    pair_keys = counts.first * alphabet + counts.second
    # Each triple becomes one number, so that sorting brings equal triples and contexts together.
    numbered = alphabet**3 >= 1 << 63
    triples: Array = rows[:, :-2].astype(np.uint32 if alphabet**3 < 1 << 32 else np.int64)
    triples *= alphabet
    triples += rows[:, 1:-1]
    if numbered:  # three symbols do not fit in 63 bits, so a context is its index among the pairs
        triples = np.searchsorted(pair_keys, triples)
    triples *= alphabet
    triples += rows[:, 2:]
    triples = triples.ravel()
    triples.sort()
    contexts = triples // alphabet
    counted = (_sum_n_log_n(contexts) - _sum_n_log_n(triples)) / len(triples)

    # The gain is measured on evenly spaced triples. As they are sorted, that is a fair sample.
    step = -(-len(triples) // _MOST_PROBES)
    probes, weights = np.unique(triples[::step], return_counts=True)
    probe_contexts = probes // alphabet
    middle = counts.second[probe_contexts] if numbered else probe_contexts % alphabet
    simpler = after_one[np.searchsorted(pair_keys, middle * alphabet + probes % alphabet)]
    after_two = held_out.predict(
        _occurrences(probes, triples), _occurrences(probe_contexts, contexts), simpler, weights
    )
    return max(counted, 0.0), float(held_out.bits(simpler / after_two, weights))


def _occurrences(values: Array, ordered: Array) -> Array:
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)


def _sum_n_log_n(ordered: Array) -> float:
    """The sum of n log2 n over the runs of equal values. Runs of one add 0, and are not listed."""
    edges = np.flatnonzero(np.diff(ordered[1:] == ordered[:-1], prepend=False, append=False))
    counts = edges[1::2] - edges[::2] + 1
    del edges
    return float(counts @ np.log2(counts))
