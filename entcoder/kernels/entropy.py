"""Entropy in floating point, for reports. Encoders choose by `information`, in fixed point."""

import math
from typing import Any

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, f64, i64


@entry
def total_information(counts: View[f64], row_size: int) -> float:
    bits = 0.0
    for first in range(0, len(counts), row_size):
        bits += _information(counts[first:][:row_size])
    return bits


@entry
def byte_information(rows: View[i64], stride: int) -> float:
    """The same for rows that each start with the counts of the 256 byte values."""
    bits = 0.0
    for first in range(0, len(rows), stride):
        bits += _information(rows[first:][:256])
    return bits


@entry
def add_rows(sums: Span[i64], rows: View[i64], stride: int) -> None:
    """Add the start of each row to `sums`."""
    for first in range(0, len(rows), stride):
        row = rows[first:][: len(sums)]
        for index in range(len(row)):
            sums[index] += row[index]


@inline
def _information(counts: View[Any]) -> float:
    """No term is negative, so nothing cancels, and a lone symbol costs exactly 0."""
    total = bits = 0.0
    for index in range(len(counts)):
        total += counts[index]
    for index in range(len(counts)):
        if counts[index] > 0:
            bits += counts[index] * math.log2(total / counts[index])
    return bits
