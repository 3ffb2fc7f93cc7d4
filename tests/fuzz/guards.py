"""Moves every buffer that a kernel is given against unmapped memory, so a stray access faults."""

import ctypes
import mmap
import os
import threading
from collections import Counter
from functools import cache
from types import SimpleNamespace

import numpy as np

from entcoder import native

_GUARD_BYTES = 1 << 26
_ROOM_BYTES = 1 << 30  # only the pages that are touched take memory


@cache
def _room(_number):
    memory = mmap.mmap(-1, _ROOM_BYTES + 2 * _GUARD_BYTES, mmap.MAP_PRIVATE)
    whole = np.frombuffer(memory, np.uint8)
    for guard in (whole[:_GUARD_BYTES], whole[-_GUARD_BYTES:]):
        start, size = ctypes.c_void_p(guard.ctypes.data), ctypes.c_size_t(len(guard))
        assert ctypes.CDLL(None).mprotect(start, size, 0) == 0
    return whole[_GUARD_BYTES:-_GUARD_BYTES]


def _stretches(views):
    """[start, stop, argument positions]. Buffers that overlap share one, and so still overlap."""
    stretches = []
    for start, position in sorted((view.ctypes.data, key) for key, view in views.items()):
        if not stretches or start >= stretches[-1][1]:
            stretches.append([start, start, []])
        stretches[-1][1] = max(stretches[-1][1], start + len(views[position]))
        stretches[-1][2].append(position)
    return stretches


class Guards:
    """Guards every kernel from now on. `end` says which end of a buffer touches the guard."""

    def __init__(self):
        self.end, self.calls, self._lock = "last", Counter(), threading.RLock()
        os.register_at_fork(after_in_child=lambda: setattr(self, "_lock", threading.RLock()))
        for group, members in vars(native).items():
            for name, member in vars(members).items() if type(members) is SimpleNamespace else ():
                if callable(member):
                    setattr(members, name, self.wrap(f"{group}.{name}", member))

    def each_end(self):
        for self.end in ("first", "last"):
            yield

    def wrap(self, name, entry):
        def guarded(*arguments):
            with self._lock:
                self.calls[name] += 1
                return self._call(entry, list(arguments))

        return guarded

    def _call(self, entry, arguments):
        views = {
            position: np.frombuffer(argument, np.uint8)
            for position, argument in enumerate(arguments)
            if not isinstance(argument, int | float | np.generic)
        }
        sizes = {position: memoryview(arguments[position]).itemsize for position in views}
        for number, (start, stop, positions) in enumerate(_stretches(views)):
            room = _room(number)[0 if self.end == "first" else _ROOM_BYTES - (stop - start) :]
            for position in positions:
                view = views[position]
                moved = arguments[position] = room[view.ctypes.data - start :][: len(view)]
                moved[:] = view
                moved.flags.writeable = view.flags.writeable
        typed = [
            each.view(f"u{sizes[at]}") if at in sizes else each for at, each in enumerate(arguments)
        ]
        result = entry(*typed)
        for position, view in views.items():
            if view.flags.writeable:
                view[:] = arguments[position]
        return result
