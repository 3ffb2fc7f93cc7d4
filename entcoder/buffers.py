"""Views of callers' buffers, and results that are filled in place."""

import ctypes
import io
import mmap
import sys
import threading
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    import typing_extensions

Buffer: TypeAlias = "typing_extensions.Buffer | npt.NDArray[Any]"

_new_bytes = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)
_address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)(
    ("PyBytes_AsString", ctypes.pythonapi)
)
if sys.platform == "linux":
    _madvise = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
        ("madvise", ctypes.CDLL(None))
    )
_HUGE_PAGE = 2 << 20
_QUICK_TO_ZERO = 1 << 13  # quicker than a call of NumPy
_LARGEST_KEPT = 1 << 20
_QUICK_TO_COPY = 1 << 16  # quicker than making a writable view of `bytes`
_WORTH_RELEASING_THE_GIL = 1 << 16


def byte_view(data: Buffer) -> memoryview:
    """The bytes of any buffer in C order. They are copied only if they do not lie that way."""
    if type(data) is bytes:
        return memoryview(data)
    if isinstance(data, np.ndarray):  # not every dtype can export a buffer
        if data.dtype.hasobject:
            raise TypeError("an array of Python objects holds pointers, not data")
        if not data.nbytes:
            return memoryview(bytearray())
        if not data.flags.c_contiguous:
            # As raw items, or the copy would leave the padding of a structure uninitialised.
            data = np.ascontiguousarray(np.asarray(data).view(f"V{data.itemsize}"))
        return np.frombuffer(data, np.uint8).data
    if isinstance(data, str):
        raise TypeError("expected bytes or another buffer, not str; encode the text first")
    if isinstance(data, list | tuple):
        raise TypeError("expected bytes or another buffer; use compress_array or HuffmanCode")
    view = memoryview(data)
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def writable_view(buffer: Buffer) -> memoryview:
    """The memory of a buffer that is to be filled."""
    if isinstance(buffer, np.ndarray):
        usable = buffer.flags.writeable and buffer.flags.c_contiguous
    else:
        view = memoryview(buffer)
        usable = not view.readonly and view.c_contiguous
    if not usable:
        raise TypeError("the buffer must be writable and contiguous")
    return byte_view(buffer)


class _Snapshot(np.ndarray[Any, np.dtype[np.uint8]]):
    """Memory that is never written to again."""


_STABLE = (bytes, _Snapshot)


def is_stable(data: memoryview) -> bool:
    """Only `bytes` cannot change. A read-only view may be of memory that others write to."""
    return type(data.obj) in _STABLE


def snapshot(data: memoryview) -> memoryview:
    """The data in memory that no one else can change."""
    if type(data.obj) in _STABLE:
        return data
    if len(data) < _WORTH_RELEASING_THE_GIL:
        return memoryview(bytes(data))
    return np.frombuffer(data, np.uint8).copy().view(_Snapshot).data


def equal_parts(data: memoryview, count: int, multiple: int = 1) -> npt.NDArray[np.uint8]:
    """The data as `count` rows, whose length is a multiple of `multiple`, less what is left over.

    A range of the columns is then a sample from all over the data.
    """
    length = len(data) // count // multiple * multiple
    return np.frombuffer(data, np.uint8, count * length).reshape(count, length)


def middles(data: memoryview, count: int, size: int) -> memoryview:
    """A sample: `size` bytes from the middle of each of `count` parts, or all if that is more."""
    parts = equal_parts(data, count)
    spare = parts.shape[1] - size
    return parts[:, spare // 2 :][:, :size].ravel().data if spare > 0 else data


class _Unfilled:
    """Uninitialised `bytes`, which NumPy can write to. An array keeps this object alive."""

    def __init__(self, size: int) -> None:
        self.content: bytes = _new_bytes(None, size)
        start = _address_of(self.content)
        self.__array_interface__ = {"data": (start, False), "shape": (size,), "typestr": "|u1"}
        if size >= 2 * _HUGE_PAGE and sys.platform == "linux":
            # Faulting fresh memory in small pages takes longer than decoding into it.
            _madvise(start & -mmap.PAGESIZE, size, mmap.MADV_HUGEPAGE)


def blank(size: int) -> memoryview:
    """Room for a result, which `as_bytes` hands over once it is filled."""
    if size < _QUICK_TO_COPY:
        return memoryview(bytearray(size))
    return np.asarray(_Unfilled(size)).data


def as_bytes(filled: memoryview) -> bytes:
    owner: Any = filled.obj
    return filled.tobytes() if type(owner) is bytearray else cast(_Unfilled, owner.base).content


class Reserved:
    """Room for a result of at most `size` bytes, which is written from front to back."""

    def __init__(self, size: int) -> None:
        self._array, self._filled = np.asarray(_Unfilled(size)), 0

    def rest(self) -> memoryview:
        """The room after what has been written."""
        return self._array[self._filled :].data

    def write(self, data: bytes | memoryview) -> None:
        """NumPy lets other threads run meanwhile, and skips data that is already in its place."""
        start, self._filled = self._filled, self._filled + len(data)
        self._array[start : self._filled] = np.frombuffer(data, np.uint8)

    def take(self) -> bytes:
        """What was written. BytesIO shortens it without a copy, unless a view of it is left."""
        file = io.BytesIO(cast(_Unfilled, self._array.base).content)
        del self._array
        file.truncate(self._filled)
        return file.getvalue()


def scratch(size: int) -> memoryview:
    """Bytes to be written over. NumPy asks for huge pages if they are many."""
    return np.empty(size, np.uint8).data


class _ThisThread(threading.local):
    workspace = memoryview(bytearray())
    offered: memoryview | None = None


_this_thread = _ThisThread()


def offer(room: memoryview | None) -> None:
    """Say where the block that this thread codes next is to go. None withdraws the offer."""
    _this_thread.offered = room


def payload_room(size: int) -> memoryview:
    """Bytes for a coding to write its payload to. If they were offered, it need not be copied."""
    if size < _QUICK_TO_ZERO:
        return memoryview(bytearray(size))
    room, _this_thread.offered = _this_thread.offered, None
    return room[:size] if room is not None and len(room) >= size else scratch(size)


def workspace(size: int) -> memoryview:
    """Scratch space for a single call of a kernel. Each thread uses the same memory again."""
    memory = _this_thread.workspace
    if len(memory) == size:
        return memory
    if len(memory) < size:
        memory = scratch(size)
        if size <= _LARGEST_KEPT:
            _this_thread.workspace = memory
    return memory[:size]


def zeros(size: int) -> memoryview:
    memory = scratch(size)
    np.frombuffer(memory, np.uint8).fill(0)
    return memory
