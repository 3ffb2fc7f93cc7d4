"""Entropy from counts: the one formula under every report."""

from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder import native


def total_information(counts: npt.NDArray[Any]) -> float:
    """The bits that an ideal code spends on these counts: their sum times their entropy.

    With several rows, each row has a code of its own.
    """
    return native.entropy.total_information(counts.astype(np.float64, "C"), counts.shape[-1] or 1)


def entropy_of(probabilities: npt.NDArray[np.float64]) -> float:
    """Those below 1e-300 are left out: they add nothing, and their inverses would overflow."""
    return total_information(probabilities[probabilities > 1e-300])
