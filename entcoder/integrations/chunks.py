"""What the Zarr and numcodecs codecs share. A chunk is a plain .entc stream."""

from typing import Any

import numpy as np

from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import compress

THREADS = 1  # the callers already work on several chunks at once


def check_options(method: str, dtype: str | None) -> None:
    if not isinstance(dtype, str | None):
        raise TypeError("dtype is saved as JSON, so it must be a name, such as 'float32'")
    settings_for(method, dtype=dtype)


def compress_chunk(
    data: memoryview, method: str, dtype: np.dtype[Any] | str | None, max_size: int
) -> bytes:
    """`max_size` is the reader's limit, so that nothing is written that it would refuse."""
    if len(data) > max_size:
        raise ValueError(f"the chunk has {len(data):,} bytes, but the codec reads {max_size:,}")
    is_bytes = dtype == np.uint8 or not data
    return compress(data, method, THREADS, dtype=None if is_bytes else dtype)
