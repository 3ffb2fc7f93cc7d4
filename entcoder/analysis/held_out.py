"""Leave-one-out prediction, which gives no credit for having seen the answer.

Each symbol is predicted from the other symbols in its context, blended with a simpler model. The
blend that predicts best is used. One candidate is the simpler model alone, so a useless context
never makes the estimate worse, however sparse its counts.
"""

import numpy as np

from entcoder.aliases import Array, Reals

# The blends to try: in each, the simpler model counts as this many observations.
_STRENGTHS = 4.0 ** np.arange(-3, 10)


def predict(counts: Array, totals: Array | int, simpler: Reals | float, weights: Array) -> Reals:
    """The probability of symbols seen `counts` times in contexts seen `totals` times.

    `weights` says how often each case is to be predicted. Each row gets a blend of its own.
    """
    others, all_others = np.maximum(counts - 1.0, 0), totals - 1.0
    best = np.full(counts.shape, simpler)
    least = bits(best, weights)
    for strength in _STRENGTHS:
        blend = (others + strength * simpler) / (all_others + strength)
        cost = bits(blend, weights)
        np.copyto(best, blend, where=(cost < least)[..., np.newaxis])
        least = np.minimum(cost, least)
    return best


def bits(probabilities: Reals, weights: Array) -> Array:
    """The mean code length in each row."""
    lengths: Array = (weights * -np.log2(probabilities)).sum(axis=-1) / weights.sum(axis=-1)
    return lengths
