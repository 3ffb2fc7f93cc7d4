"""What a simple context would save on a block, going by a small sample."""

from entcoder.buffers import middles
from entcoder.symbols.neighbours import information_from, lag_information, order_0_bits

_WINDOWS, _WINDOW_BYTES = 64, 256
_CHANCE_BITS = 64  # what luck can seem to save on a few bytes


def context_saving(block: memoryview) -> float:
    """The share of a block's order-0 bits that knowing the previous byte would save.

    It is estimated from about 16 KiB, errs low, and is about 0 for random or tiny input.
    """
    sample = bytes(middles(block, _WINDOWS, _WINDOW_BYTES))
    return _share(lag_information(sample, 1)[0], sample) if len(sample) > 1 else 0.0


def place_saving(block: memoryview) -> float:
    """Likewise for knowing a byte's place among eight, which tells much in an array of numbers."""
    sample = bytes(middles(block, _WINDOWS, _WINDOW_BYTES))
    places = bytes(range(8)) * (len(sample) // 8 + 1)
    return _share(information_from([places], sample)[0], sample) if len(sample) > 1 else 0.0


def _share(bits_per_byte: float, sample: bytes) -> float:
    saved = bits_per_byte * len(sample) - _CHANCE_BITS
    return min(saved / order_0_bits(sample), 1.0) if saved > 0 else 0.0
