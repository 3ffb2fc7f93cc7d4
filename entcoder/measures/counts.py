"""Entropy from counts: the one formula under every report."""

from typing import Any

import numpy as np
import numpy.typing as npt


def total_information(counts: npt.NDArray[Any]) -> float:
    """The bits that an ideal code spends on these counts: their sum times their entropy.

    With several rows, each row has a code of its own.
    """
    # No term is negative, so nothing cancels, and a lone symbol costs exactly 0.
    totals = counts.sum(axis=-1, keepdims=True)
    rarity = np.divide(totals, counts, out=np.ones(counts.shape), where=counts > 0)
    return float((counts * np.log2(rarity)).sum())
