"""What the Zarr and numcodecs codecs share. A chunk is a plain .entc stream."""

import math
from typing import Any

import numpy as np

from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import encode_all
from entcoder.symbols.elements import Elements

THREADS = 1  # the callers already work on several chunks at once


def checked_method(method: str | None, level: int | None, dtype: str | None) -> str | None:
    """Check a codec's options. With no method and no level, the method is "auto"."""
    if not isinstance(dtype, str | None):
        raise TypeError("dtype is saved as JSON, so it must be a name, such as 'float32'")
    if not isinstance(level, int | None):
        raise TypeError("level is saved as JSON, so it must be an int")
    method = "auto" if method is None and level is None else method
    settings_for(method, level=level, dtype=dtype)
    return method


def compress_chunk(
    data: memoryview,
    method: str | None,
    level: int | None,
    dtype: np.dtype[Any] | str | None,
    shape: tuple[int, ...],
    max_size: int,
) -> bytes:
    """`max_size` is the reader's limit, so that nothing is written that it would refuse."""
    if len(data) > max_size:
        raise ValueError(f"the chunk has {len(data):,} bytes, but the codec reads {max_size:,}")
    settings = settings_for(method, level=level, dtype=dtype if data else None)
    # An earlier codec may have made something else of the chunk.
    if isinstance(settings.kind, Elements) and math.prod(shape) * settings.kind.itemsize == len(
        data
    ):
        settings = settings._replace(shape=shape)
    return encode_all(data, settings, THREADS)
