"""Information measures, in bits unless `base=` says otherwise.

A mapping or a `Distribution` is always weights. Anything else is samples.
"""

from entcoder.measures.continuous import correlation, differential_entropy, gini_coefficient
from entcoder.measures.distribution import Distribution
from entcoder.measures.divergence import (
    binary_cross_entropy,
    cross_entropy,
    kl_divergence,
    negative_log_likelihood,
)
from entcoder.measures.joint import (
    Joint,
    conditional_entropy,
    joint_entropy,
    mutual_information,
    normalized_mutual_information,
)
from entcoder.measures.markov import entropy_rate, stationary_distribution
from entcoder.measures.maximal import MicResult, mic
from entcoder.measures.uncertainty import entropy, gini_impurity, information, simpson_index

__all__ = [
    "Distribution",
    "Joint",
    "MicResult",
    "binary_cross_entropy",
    "conditional_entropy",
    "correlation",
    "cross_entropy",
    "differential_entropy",
    "entropy",
    "entropy_rate",
    "gini_coefficient",
    "gini_impurity",
    "information",
    "joint_entropy",
    "kl_divergence",
    "mic",
    "mutual_information",
    "negative_log_likelihood",
    "normalized_mutual_information",
    "simpson_index",
    "stationary_distribution",
]
