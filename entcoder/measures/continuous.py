"""Measures of real numbers that need no bins."""

import math
import operator
from collections.abc import Mapping

import numpy as np

from entcoder.aliases import Reals
from entcoder.measures.arguments import (
    Samples,
    as_weights,
    bits_in,
    check_choice,
    check_lengths,
    check_shapes,
    extremes,
    shifted_reals,
)


def differential_entropy(
    samples: Samples, *, base: float = 2, method: str = "auto", window: int | None = None
) -> float:
    """The entropy of the density behind a sample, from the gaps between its sorted values.

    `method` is "van es", "ebrahimi" or "vasicek"; "auto" takes them up to 10 samples, up to
    1,000 and beyond, as SciPy does. A gap spans `window` samples, by default their square root.
    """
    check_choice("method", method, ("auto", "van es", "ebrahimi", "vasicek"))
    values = np.sort(shifted_reals(samples, "the samples"))
    count = len(values)
    window = round(math.sqrt(count)) if window is None else operator.index(window)
    if not 1 <= window < count / 2:
        raise ValueError(f"window is {window}; it must be from 1 to under half the {count} samples")
    if method == "auto":
        method = "van es" if count <= 10 else "ebrahimi" if count <= 1000 else "vasicek"

    if method == "van es":
        gaps = values[window:] - values[:-window]
        scale = np.exp((1 / np.arange(window, count + 1)).sum())
    else:
        ranks = np.arange(count)
        low, high = np.maximum(ranks - window, 0), np.minimum(ranks + window, count - 1)
        gaps = values[high] - values[low]
        # Ebrahimi allows for the windows at either end being cut short.
        scale = count / (high - low if method == "ebrahimi" else 2 * window)
    if not gaps.all():
        raise ValueError(
            "too many samples are equal to estimate a density; "
            "widen window=, or use entropy() with bins="
        )
    return float(np.log2(gaps * scale).mean()) / bits_in(base)


def gini_coefficient(amounts: Samples) -> float:
    """The inequality of amounts such as incomes: 0 if all are equal, near 1 if one has it all.

    It is not the `gini_impurity` of a set of labels.
    """
    values = amounts.values() if isinstance(amounts, Mapping) else amounts
    (shares := as_weights(values, "the amounts")).sort()
    steps, below = (shares[1:] - shares[:-1]) / shares.sum(), np.arange(1.0, len(shares))
    # Each step up between neighbours separates all those below it from all those above.
    return float(steps @ (below * below[::-1])) / len(shares)


def correlation(x: Samples, y: Samples) -> float:
    """Pearson's r, which sees only straight-line relations."""
    check_shapes(x, y)
    xs, ys = shifted_reals(x, "x"), shifted_reals(y, "y")
    check_lengths(xs, ys)
    xs, ys = _deviations(xs, "x"), _deviations(ys, "y")
    return max(-1.0, min(float(xs @ ys) / math.sqrt((xs @ xs) * (ys @ ys)), 1.0))


def _deviations(values: Reals, name: str) -> Reals:
    """The values, scaled and less their mean. This is done in place."""
    low, high = extremes(values)
    if low == high:
        raise ValueError(f"{name} is constant, so its correlation is undefined")
    # A power of two scales exactly, and keeps the squares from overflow and underflow.
    values *= 2.0 ** min(-math.frexp(max(high, -low))[1], 1023)
    values -= values[0]  # first, so that a large offset cannot blur the mean
    values -= values.sum() / len(values)
    return values
