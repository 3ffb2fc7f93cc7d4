"""What it costs to code with the wrong model. Symbols are matched by value."""

import math
from collections.abc import Mapping

import numpy as np

from entcoder.aliases import Reals
from entcoder.measures.arguments import (
    Samples,
    as_probabilities,
    as_reals,
    bits_in,
    check_lengths,
    check_shapes,
)
from entcoder.measures.distribution import as_distribution
from entcoder.measures.samples import Bins, number, refuse_value_counts
from entcoder.measures.uncertainty import surprisal


def cross_entropy(p: Samples, q: Samples, *, base: float = 2, bins: Bins = None) -> float:
    """The mean cost of P's symbols in a code built for Q. Infinite if Q lacks one of them."""
    truth, model = _aligned(p, q, bins)
    return float((truth * surprisal(model)).sum()) / bits_in(base)


def kl_divergence(p: Samples, q: Samples, *, base: float = 2, bins: Bins = None) -> float:
    """The divergence of P from Q: the cross-entropy, less P's own entropy."""
    truth, model = _aligned(p, q, bins)
    return max(0.0, float((truth * (surprisal(model) - surprisal(truth))).sum())) / bits_in(base)


def negative_log_likelihood(samples: Samples, model: Samples, *, base: float = 2) -> float:
    """The cost of all the samples under `model`: a sum, where cross-entropy is a mean."""
    counts = samples if isinstance(samples, Mapping) else number(samples).tally()
    mean = cross_entropy(counts, model, base=base)
    return mean * math.fsum(as_reals(counts.values(), "the counts"))


def binary_cross_entropy(
    labels: Samples, predictions: Samples, *, logits: bool = False, base: float = 2
) -> float:
    """The mean cost of labels from 0 to 1, given each one's predicted probability of being 1.

    With `logits`, the predictions are natural log-odds. Nothing is clipped.
    """
    check_shapes(labels, predictions)
    ones = as_probabilities(labels, "the labels")
    if logits:
        odds = as_reals(predictions, "the logits", finite=False)
        if_one, if_zero = np.logaddexp(0, -odds), np.logaddexp(0, odds)
    else:
        chances = as_probabilities(predictions, "predictions without logits=True")
        with np.errstate(divide="ignore"):
            if_one, if_zero = -np.log(chances), -np.log1p(-chances)
    check_lengths(ones, if_one)
    # An outcome of no weight costs nothing, even where it was called impossible.
    nats = ones * np.where(ones > 0, if_one, 0) + (1 - ones) * np.where(ones < 1, if_zero, 0)
    return float(nats.mean()) / math.log(2) / bits_in(base)


def _aligned(p: Samples, q: Samples, bins: Bins) -> tuple[Reals, Reals]:
    """Both probabilities of each symbol that P can produce."""
    if bins is not None:  # they are binned together, so that both have the same edges
        refuse_value_counts(p)
        refuse_value_counts(q)
        first = as_reals(p, "p")
        both = number(np.concatenate([first, as_reals(q, "q")]), bins).ids
        p, q = both[: len(first)], both[len(first) :]
    truth, model = as_distribution(p), as_distribution(q)
    modelled = np.array([model.get(symbol, 0.0) for symbol in truth])
    possible = truth.probabilities > 0
    return truth.probabilities[possible], modelled[possible]
