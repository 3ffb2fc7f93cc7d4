"""Entropy in floating point, for reports. Encoders choose by `information`, in fixed point."""

import math

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import View, f64


@entry
def total_information(counts: View[f64], row_size: int) -> float:
    """No term is negative, so nothing cancels, and a lone symbol costs exactly 0."""
    bits = 0.0
    for first in range(0, len(counts), row_size):
        row, total = counts[first:][:row_size], 0.0
        for index in range(row_size):
            total += row[index]
        for index in range(row_size):
            if row[index] > 0:
                bits += row[index] * math.log2(total / row[index])
    return bits
