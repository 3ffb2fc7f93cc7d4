"""Buffers that lie against unmapped memory, and a thread that keeps changing one."""

import ctypes
import mmap
import threading
from contextlib import contextmanager

import numpy as np


def guarded(content, at_end):
    """A copy, one of whose ends touches a page that faults."""
    page = mmap.PAGESIZE
    whole = np.frombuffer(mmap.mmap(-1, (len(content) // page + 3) * page), np.uint8)
    for guard in whole[:page], whole[-page:]:
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), page, 0) == 0
    inside = whole[page:-page]
    copy = inside[len(inside) - len(content) :] if at_end else inside[: len(content)]
    copy[:] = np.frombuffer(content, np.uint8)
    return copy


@contextmanager
def changing(array, *contents):
    """Within the block, a thread writes each of `contents` over the array in turn."""
    stop = []

    def scribble():
        while not stop:
            for content in contents:
                array[:] = np.frombuffer(content, np.uint8)

    thread = threading.Thread(target=scribble, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.append(True)
        thread.join()


def is_a_mixture(found, *contents):
    """Whether each byte was at its place in one of the contents."""
    rows = np.array([np.frombuffer(content, np.uint8) for content in contents])
    return len(found) == rows.shape[1] and (rows == np.frombuffer(found, np.uint8)).any(0).all()
