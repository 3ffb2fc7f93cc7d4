"""What the library reports: plain data, with attributes named as the JSON keys.

Rates are in bits per symbol, and are None for empty input.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Report:
    """Where the bits of a compressed stream went."""

    method: str
    symbol_kind: str
    input_bytes: int
    output_bytes: int
    symbols: int
    #: Order 0, over the whole input.
    entropy: float | None
    #: The entropy that the method as run cannot beat; None where it has no such floor.
    bound: float | None
    bits_per_symbol: float | None
    payload_bits_per_symbol: float | None
    #: Tables, padding and framing.
    overhead_bits_per_symbol: float | None
    #: How many blocks each coding took.
    blocks: dict[str, int]
    #: With a trained model: the mean length of its code, and how far that is above the entropy.
    cross_entropy: float | None = None
    kl_divergence: float | None = None


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What an input's statistics say about it."""

    symbol_kind: str
    input_bytes: int
    symbols: int
    distinct: int
    entropy: float | None
    #: The size of the optimal Huffman code's output, without a table.
    huffman_bits: int
    huffman_bits_per_symbol: float | None
