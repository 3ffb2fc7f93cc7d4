"""The codec for arrays in Zarr's format 3."""

import asyncio
import math
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from entcoder.buffers import byte_view
from entcoder.extras import import_extra
from entcoder.integrations.chunks import THREADS, checked_method, compress_chunk
from entcoder.planning.numeric import in_likely_order
from entcoder.streams.oneshot import DEFAULT_MAX_SIZE, decompress

import_extra("zarr", "zarr")
from zarr.abc.buffer import Buffer  # noqa: E402
from zarr.abc.codec import BytesBytesCodec  # noqa: E402
from zarr.core.array_spec import ArraySpec  # noqa: E402
from zarr.registry import register_codec  # noqa: E402

_NAME = "entcoder"
_FEW_ELEMENTS = 1 << 15  # are decoded in the time that it takes to hand them to a thread


@dataclass(frozen=True)
class EntcoderCodec(BytesBytesCodec):
    """Codes each chunk as numbers of the array's dtype, or of `dtype` if that is given."""

    is_fixed_size = False

    method: str | None = None
    dtype: str | None = None
    level: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", checked_method(self.method, self.level, self.dtype))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        given = {option: value for option, value in asdict(self).items() if value is not None}
        return {"name": _NAME, "configuration": given}

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size of a compressed chunk depends on its content")

    def _encode_sync(self, chunk: Buffer, spec: ArraySpec) -> Buffer:
        data, own = byte_view(chunk.as_numpy_array()), _dtype_of(spec)
        # The serializer chooses the byte order, and a codec after it is not told which.
        dtype = self.dtype or (None if own is None else in_likely_order(data, own))
        blob = compress_chunk(data, self.method, self.level, dtype, spec.shape, _max_size(spec))
        return spec.prototype.buffer.from_bytes(blob)

    def _decode_sync(self, chunk: Buffer, spec: ArraySpec) -> Buffer:
        content = decompress(chunk.as_numpy_array(), THREADS, _max_size(spec))
        return spec.prototype.buffer.from_bytes(content)

    async def _encode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> Buffer:
        return await asyncio.to_thread(self._encode_sync, chunk_data, chunk_spec)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> Buffer:
        is_slow = self.method in ("sort", "mix") or self.level == 9
        if is_slow or math.prod(chunk_spec.shape) > _FEW_ELEMENTS:
            return await asyncio.to_thread(self._decode_sync, chunk_data, chunk_spec)
        return self._decode_sync(chunk_data, chunk_spec)


def _dtype_of(spec: ArraySpec) -> np.dtype[Any] | None:
    """None if the elements vary in size."""
    dtype: np.dtype[Any] = spec.dtype.to_native_dtype()
    return None if dtype.hasobject else dtype


def _max_size(spec: ArraySpec) -> int:
    """With room for what an earlier codec may have added, such as a checksum or a shard's index."""
    dtype = _dtype_of(spec)
    if dtype is None:
        return DEFAULT_MAX_SIZE
    return 2 * math.prod(spec.shape) * dtype.itemsize + (1 << 20)


register_codec(_NAME, EntcoderCodec)
