"""How far the slow codings are into their current blocks, and whether they should go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import numpy.typing as npt

_counters: dict[int, npt.NDArray[np.int64]] = {}
#: Says whether anyone still waits for the block that this thread is coding.
wanted: ContextVar[Callable[[], bool]] = ContextVar("wanted", default=lambda: True)


@contextmanager
def counter() -> Iterator[npt.NDArray[np.int64]]:
    """One cell, in which a coding keeps the bytes of content that it has done."""
    done = np.zeros(1, np.int64)
    _counters[id(done)] = done
    try:
        yield done
    finally:
        del _counters[id(done)]


def bytes_under_way() -> int:
    return sum(int(done[0]) for done in list(_counters.values()))
