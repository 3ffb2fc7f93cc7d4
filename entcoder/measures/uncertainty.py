"""Measures of one discrete variable."""

import math
from typing import Any

import numpy as np

from entcoder.aliases import Reals
from entcoder.measures.arguments import Samples, as_probabilities, bits_in, check_choice
from entcoder.measures.distribution import as_distribution, probabilities_of
from entcoder.measures.samples import Bins


def surprisal(probabilities: Reals) -> Reals:
    """-log2 p, which is infinite at 0 and never -0.0."""
    with np.errstate(divide="ignore"):
        return 0.0 - np.log2(probabilities)


def information(event: Any, model: Samples | None = None, *, base: float = 2) -> float | Reals:
    """Self-information, -log p: of a probability, an array of them, or a symbol under `model`."""
    if model is not None:
        event = as_distribution(model).get(event, 0.0)
    elif isinstance(event, str | bytes):
        raise TypeError("a symbol's information needs a model: information(symbol, model)")
    events = np.asanyarray(event)
    result = surprisal(as_probabilities(events, "the probabilities"))
    result /= bits_in(base)
    return result.reshape(events.shape) if events.ndim else float(result[0])


def entropy(
    data: Samples, *, base: float = 2, bins: Bins = None, correction: str | None = None
) -> float:
    """Shannon entropy. `correction="miller-madow"` offsets the low bias of a small sample."""
    check_choice("correction", correction, (None, "miller-madow"))
    probabilities, sample_size = probabilities_of(data, bins)
    bits = float((probabilities * surprisal(probabilities)).sum())
    if correction:
        if sample_size is None:
            raise ValueError("a correction needs the sample size: pass samples or whole counts")
        bits += (len(probabilities) - 1) / (2 * sample_size * math.log(2))
    return bits / bits_in(base)


def simpson_index(data: Samples, *, bins: Bins = None) -> float:
    """The chance that two draws, with replacement, are the same symbol."""
    probabilities, _ = probabilities_of(data, bins)
    return float(probabilities @ probabilities)


def gini_impurity(data: Samples, *, bins: Bins = None) -> float:
    """The chance that two draws differ. It is not the `gini_coefficient` of inequality."""
    return 1 - simpson_index(data, bins=bins)
