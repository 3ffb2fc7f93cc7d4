"""The Burrows-Wheeler transform: each byte, in the order of the suffixes that follow them."""

import ctypes
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import Any

from entcoder import native
from entcoder.buffers import scratch
from entcoder.deferred import np
from entcoder.forks import at_fork, importing

MOST_STRETCHES = native.burrows_wheeler.MOST_STRETCHES
_SHORTEST_STRETCH = 1 << 13
_PROCESS = ctypes.pythonapi  # on Unix, this has all the global symbols of the process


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
    if stride * (len(starts) - 1) >= size:
        return False
    # The kernel trusts its counts of the bytes, and the column may lie in the caller's memory.
    text = np.array(column)
    links = scratch(4 * size).cast("I")
    joined = native.burrows_wheeler.inverse(text, links, np.array(starts, np.uint32), stride)
    column[:] = text.data
    return bool(joined)


def _stride(size: int, stretches: int) -> int:
    """Odd, and off any power of two, where the stretches would contend for one cache set."""
    return (size // stretches + 128) | 1


def _sorted_suffixes(text: memoryview) -> memoryview:
    library, suffixes = _divsufsort(), scratch(4 * len(text))
    with ExitStack() as restore:
        # Some builds use OpenMP, whose threads would ignore `threads=` and hang after a fork. Its
        # calls go to the runtime that came with it, or to one that a program such as PyTorch has
        # loaded for all. Each runtime keeps the count for this thread alone.
        for scope in library, _PROCESS:
            if hasattr(scope, "omp_set_num_threads"):
                restore.callback(scope.omp_set_num_threads, scope.omp_get_max_threads())
                scope.omp_set_num_threads(1)
        if library.divsufsort(_address(text), _address(suffixes), len(text)):
            raise MemoryError("there is not enough memory to sort a block")
    return suffixes.cast("i")


@cache
def _divsufsort() -> Any:
    with importing():
        from pydivsufsort.dll import libdivsufsort  # decoding does without it

    # With OpenMP it has one lock, which a fork may copy while another thread holds it.
    with suppress(ValueError):
        lock = ctypes.c_void_p.in_dll(libdivsufsort, ".gomp_critical_user_sssort_lock")
        at_fork(after_in_child=partial(setattr, lock, "value", None))
    return libdivsufsort


def _address(memory: memoryview) -> Any:
    return ctypes.c_void_p(np.frombuffer(memory, np.uint8).ctypes.data)
