"""The Burrows-Wheeler transform: each byte, in the order of the suffixes that follow them."""

import ctypes
from typing import Any

import numpy as np

from entcoder import native
from entcoder.buffers import scratch

MOST_STRETCHES = native.burrows_wheeler.MOST_STRETCHES
_SHORTEST_STRETCH = 1 << 13


def forward(text: memoryview) -> tuple[memoryview, list[int]]:
    """The last column, and the row at which each stretch of the text starts."""
    column = scratch(len(text))
    starts = np.empty(min(len(text) // _SHORTEST_STRETCH or 1, MOST_STRETCHES), np.uint32)
    stride_inverse = pow(_stride(len(text), len(starts)), -1, 1 << 32)
    native.burrows_wheeler.forward(text, _sorted_suffixes(text), column, starts, stride_inverse)
    return column, starts.tolist()


def invert(column: memoryview, starts: list[int]) -> bool:
    """Turn the column back into its text, in place. False if these are not a transform."""
    size = len(column)
    if not 0 < len(starts) <= MOST_STRETCHES or max(starts) >= size:
        return False
    stride = _stride(size, len(starts))
    return stride * (len(starts) - 1) < size and bool(
        native.burrows_wheeler.inverse(
            column, scratch(4 * size).cast("I"), np.array(starts, np.uint32), stride
        )
    )


def _stride(size: int, stretches: int) -> int:
    """Odd, and off any power of two, where the stretches would contend for one cache set."""
    return (size // stretches + 128) | 1


def _sorted_suffixes(text: memoryview) -> memoryview:
    from pydivsufsort.dll import libdivsufsort  # decoding does without it

    # Some builds use OpenMP, whose threads would ignore `threads=` and hang after a fork.
    if limit_threads := getattr(libdivsufsort, "omp_set_num_threads", None):
        limit_threads(1)
    suffixes = scratch(4 * len(text))
    if libdivsufsort.divsufsort(_address(text), _address(suffixes), len(text)):
        raise MemoryError("there is not enough memory to sort a block")
    return suffixes.cast("i")


def _address(memory: memoryview) -> Any:
    return ctypes.c_void_p(np.frombuffer(memory, np.uint8).ctypes.data)
