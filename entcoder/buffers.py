"""Views of callers' buffers, and results that are filled in place."""

import ctypes
import io
import mmap
import sys
import threading
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from entcoder import native
from entcoder.aliases import Array
from entcoder.deferred import np

if TYPE_CHECKING:
    import typing_extensions

Buffer: TypeAlias = "typing_extensions.Buffer | Array"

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
_COMMON_PERIOD = 48
_HUGE_PAGE = 2 << 20
_LARGEST_KEPT = 1 << 20
_QUICK_TO_COPY = 1 << 15  # and to fill with zeros: quicker than making a writable view of `bytes`


def byte_view(data: Buffer) -> memoryview:
    """The bytes of any buffer in C order. They are copied only if they do not lie that way."""
    if type(data) is bytes:
        return memoryview(data)
    # Not every dtype can export a buffer. The first test spares other types an import of NumPy.
    if hasattr(data, "dtype") and isinstance(data, np.ndarray):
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
    if hasattr(buffer, "dtype") and isinstance(buffer, np.ndarray):
        usable = buffer.flags.writeable and buffer.flags.c_contiguous
    else:
        view = memoryview(buffer)
        usable = not view.readonly and view.c_contiguous
    if not usable:
        raise TypeError("the buffer must be writable and contiguous")
    return byte_view(buffer)


def is_stable(data: memoryview) -> bool:
    """Only `bytes` cannot change. A read-only view may be of memory that others write to."""
    return type(data.obj) is bytes


def snapshot(data: memoryview) -> memoryview:
    """The data in memory that no one else can change."""
    if type(data.obj) is bytes:
        return data
    if len(data) < _QUICK_TO_COPY:
        return memoryview(bytes(data))
    native.memory.copy(room := scratch(len(data)), data)
    return memoryview(as_bytes(room))


def equal_parts(data: memoryview, count: int) -> list[memoryview]:
    """The data in `count` parts, less what is left over."""
    length = len(data) // count
    return [data[number * length : (number + 1) * length] for number in range(count)]


def middles(data: memoryview, count: int, size: int) -> memoryview:
    """A sample: `size` bytes from the middle of each of `count` parts, or all if that is more.

    Each window starts in step with numbers of the usual widths and channels.
    """
    step = len(data) // count // _COMMON_PERIOD * _COMMON_PERIOD
    if step <= size:
        return data
    first = (step - size) // (2 * _COMMON_PERIOD) * _COMMON_PERIOD
    return memoryview(b"".join([data[at : at + size] for at in range(first, count * step, step)]))


class _Window(ctypes.Array[ctypes.c_ubyte]):
    """Lets new `bytes` be written to. Its views are cut to their size, and keep them alive."""

    _type_, _length_ = ctypes.c_ubyte, sys.maxsize
    content: bytes


@cache
def keep_freed_memory() -> None:
    """Once glibc has freed a large buffer, it keeps smaller ones for reuse (see mallopt(3)).

    Otherwise each block would fault in fresh pages, which takes longer than coding it.
    """
    bytes(16 << 20)


def scratch(size: int) -> memoryview:
    """Bytes to be written over. Once they are filled, `as_bytes` can hand them over."""
    if size < _QUICK_TO_COPY:
        return memoryview(bytearray(size))
    keep_freed_memory()
    content = _new_bytes(None, size)
    window = _Window.from_address(start := _address_of(content))
    window.content = content
    if size >= 2 * _HUGE_PAGE and sys.platform == "linux":
        # Faulting fresh memory in small pages takes longer than decoding into it.
        _madvise(start & -mmap.PAGESIZE, size, mmap.MADV_HUGEPAGE)
    return memoryview(window).cast("B")[:size]


def as_bytes(filled: memoryview) -> bytes:
    owner = filled.obj
    return owner.content if type(owner) is _Window else filled.tobytes()


class Reserved:
    """Room for a result of at most `size` bytes, which is written from front to back."""

    def __init__(self, size: int) -> None:
        self._room, self._filled = scratch(size), 0

    def rest(self) -> memoryview:
        """The room after what has been written."""
        return self._room[self._filled :]

    def write(self, data: bytes | memoryview) -> None:
        native.memory.copy(self._room[self._filled :], data)
        self._filled += len(data)
        assert self._filled <= len(self._room)

    def take(self) -> bytes:
        """What was written. BytesIO shortens it without a copy, unless a view of it is left."""
        file = io.BytesIO(as_bytes(self._room))
        del self._room
        file.truncate(self._filled)
        return file.getvalue()


class _ThisThread(threading.local):
    workspace = memoryview(bytearray())
    offered: memoryview | None = None


_this_thread = _ThisThread()


def offer(room: memoryview | None) -> None:
    """Say where the block that this thread codes next is to go. None withdraws the offer."""
    _this_thread.offered = room


def payload_room(size: int) -> memoryview:
    """Bytes for a coding to write its payload to. If they were offered, it need not be copied."""
    if size < _QUICK_TO_COPY:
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
    native.memory.fill(memory, 0)
    return memory
