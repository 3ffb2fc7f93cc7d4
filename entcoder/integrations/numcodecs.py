"""The numcodecs codec, which also serves arrays in Zarr's format 2."""

import numpy as np

from entcoder.buffers import Buffer, byte_view, writable_view
from entcoder.extras import import_extra
from entcoder.integrations.chunks import THREADS, check_options, compress_chunk
from entcoder.streams.oneshot import DEFAULT_MAX_SIZE, decode_all, decompress, read_records

import_extra("numcodecs", "zarr")
from numcodecs.abc import Codec  # noqa: E402
from numcodecs.registry import register_codec  # noqa: E402


class Entcoder(Codec):  # type: ignore[misc]
    """Codes a buffer as numbers of its own dtype, or of `dtype` if that is given."""

    codec_id = "entcoder"

    def __init__(self, method: str = "auto", dtype: str | None = None) -> None:
        check_options(method, dtype)
        self.method, self.dtype = method, dtype

    def encode(self, buf: Buffer) -> bytes:
        array = buf if isinstance(buf, np.ndarray) else np.asarray(memoryview(buf))
        data = byte_view(_in_memory_order(array))
        return compress_chunk(data, self.method, self.dtype or array.dtype, DEFAULT_MAX_SIZE)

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
