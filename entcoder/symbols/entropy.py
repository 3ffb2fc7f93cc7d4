"""Entropy from counts: the one formula under every report."""

from entcoder import native
from entcoder.aliases import Array, Reals
from entcoder.deferred import np


def total_information(counts: Array) -> float:
    """The bits that an ideal code spends on these counts: their sum times their entropy.

    With several rows, each row has a code of its own.
    """
    return native.entropy.total_information(counts.astype(np.float64, "C"), counts.shape[-1] or 1)


def entropy_of(probabilities: Reals) -> float:
    """Probabilities below 1e-300 are left out: they add nothing, and their inverses overflow."""
    return total_information(probabilities[probabilities > 1e-300])
