"""The numcodecs codec, which also serves arrays in Zarr's format 2."""

import numpy as np

from entcoder.buffers import Buffer, byte_view, writable_view
from entcoder.extras import import_extra
from entcoder.integrations.chunks import THREADS, checked_method, compress_chunk
from entcoder.streams.oneshot import DEFAULT_MAX_SIZE, decode_all, decompress, read_records

import_extra("numcodecs", "zarr")
from numcodecs.abc import Codec  # noqa: E402
from numcodecs.registry import register_codec  # noqa: E402


class Entcoder(Codec):  # type: ignore[misc]
    """Codes a buffer as numbers of its own dtype, or of `dtype` if that is given."""

    codec_id = "entcoder"

    def __init__(
        self, method: str | None = None, dtype: str | None = None, level: int | None = None
    ) -> None:
        self.method, self.dtype, self.level = checked_method(method, level, dtype), dtype, level

    def encode(self, buf: Buffer) -> bytes:
        array = np.asarray(
            _in_memory_order(buf if isinstance(buf, np.ndarray) else memoryview(buf))
        )
        dtype = self.dtype or (None if isinstance(buf, bytes | bytearray) else array.dtype)
        data = byte_view(array)
        return compress_chunk(data, self.method, self.level, dtype, array.shape, DEFAULT_MAX_SIZE)

    def decode(self, buf: Buffer, out: "Buffer | None" = None) -> Buffer:
        if out is None:
            return decompress(buf, THREADS)
        room, (records, size) = writable_view(_in_memory_order(out)), read_records(buf, None)
        if size != len(room):
            raise ValueError(f"out holds {len(room):,} bytes, but the chunk has {size:,}")
        decode_all(records, room, THREADS, None)
        return out


def _in_memory_order(buffer: Buffer) -> Buffer:
    return buffer.T if isinstance(buffer, np.ndarray) and buffer.flags.f_contiguous else buffer


register_codec(Entcoder)
