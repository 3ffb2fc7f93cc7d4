"""Leave-one-out prediction, which gives no credit for having seen the answer.

Each symbol is predicted from the other symbols in its context, blended with a simpler model. The
blend that predicts best is used. One candidate is the simpler model alone, so a useless context
never makes the estimate worse, however sparse its counts.
"""

import numpy as np

from entcoder.aliases import Array, Reals

# The blends to try. In each, the simpler model counts as this many observations, and in the first
# that is so many that it decides alone.
_STRENGTHS = 4.0 ** np.array([250, *range(-3, 10)])


def predict(counts: Array, totals: Array | int, simpler: Reals | float, weights: Array) -> Reals:
    """The probability of symbols seen `counts` times in contexts seen `totals` times.

    `weights` says how often each case is to be predicted. Each row gets a blend of its own.
    """
    others, all_others = np.maximum(counts - 1.0, 0), totals - 1.0

    def blend(strength: Array | float) -> Reals:
        return np.asarray((others + strength * simpler) / (all_others + strength))

    weights = weights.astype(float)
    likelihoods = [np.vecdot(weights, np.log2(blend(each))) for each in _STRENGTHS.tolist()]
    return blend(_STRENGTHS[np.argmax(likelihoods, axis=0), np.newaxis])


def bits(probabilities: Reals, weights: Array) -> Array:
    """The mean code length in each row."""
    lengths: Array = (0.0 - np.vecdot(weights, np.log2(probabilities))) / weights.sum(axis=-1)
    return lengths
