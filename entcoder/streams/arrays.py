"""NumPy arrays, which come back with the same bits, dtype, shape and memory order."""

from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder.buffers import Buffer, byte_view
from entcoder.container import short
from entcoder.container.array_header import header_of, parse_header
from entcoder.container.blocks import decode_payload
from entcoder.container.records import ARRAY_HEADER
from entcoder.errors import FormatError
from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import DEFAULT_MAX_SIZE, decode_all, encode_all, read_records
from entcoder.streams.pool import thread_count
from entcoder.streams.tracebacks import releases_buffers


def compress_array(
    array: npt.ArrayLike,
    method: str | None = None,
    threads: int | None = None,
    *,
    level: int | None = None,
) -> bytes:
    """An .entc stream whose content is the array's memory, with a header that describes it.

    With no `method` and no `level`, the method is "auto".
    """
    array = array if type(array) is np.ndarray else _exact_array(array)
    if array.dtype.hasobject:
        raise TypeError(
            f"an array of dtype {array.dtype} holds pointers to objects or strings, not data; "
            "convert it with astype to a dtype of a fixed size"
        )
    order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
    header, method = header_of(array, order), "auto" if method is None and level is None else method
    settings = settings_for(method, level=level, dtype=array.dtype if array.nbytes else None)
    array = array.T if order == "F" else array
    if array.ndim > 1:
        settings = settings._replace(shape=array.shape)
    return encode_all(byte_view(array), settings, threads, array_header=header)


@releases_buffers
def decompress_array(
    blob: Buffer, threads: int | None = None, max_size: int | None = DEFAULT_MAX_SIZE
) -> npt.NDArray[Any]:
    """The array that `compress_array` was given, unless it is over `max_size` bytes."""
    if type(blob) is bytes and blob.startswith(short.OPENING):
        # A lone short frame needs no list of records, which takes as long to make as to decode it.
        type_, size, check, payload, length = short.unpack(frame := memoryview(blob), 0)
        header = short.array_header_in(frame, payload)
        if length == len(blob) and header and size and (max_size is None or size <= max_size):
            thread_count(threads)  # refuses a bad one
            array, content = _blank_array(header, size)
            decode_payload(type_, payload, content, check, 0, None)
            return array
    records, size = read_records(blob, max_size)
    headers = [record.payload for record in records if record.header.type == ARRAY_HEADER]
    if not headers:
        raise FormatError("the data is not an array; use decompress to get its bytes")
    if len(headers) > 1 or records[-1].header.type != ARRAY_HEADER:
        raise FormatError("the data is several streams joined, not one array")
    array, content = _blank_array(headers[0], size)
    decode_all(records, content, threads, None)
    return array


def _blank_array(header: memoryview, size: int) -> tuple[npt.NDArray[Any], memoryview]:
    """The array that a header describes, and its memory."""
    dtype, shape, order = parse_header(header.tobytes(), size)
    array: npt.NDArray[Any] = np.ndarray(shape, dtype, order=order)
    return array, byte_view(array if order == "C" else array.T)


def _exact_array(given: Any) -> npt.NDArray[Any]:
    """`np.asarray`, which would silently change some things, and wrap others as one object."""
    if loss := _loss_in(given):
        raise TypeError(loss)
    array, name = np.asarray(given), type(given).__name__
    if array.dtype.hasobject and not array.ndim:
        raise TypeError(f"a {name} is not an array; compress each array in it by itself")
    if isinstance(given, list | tuple) and array.dtype.kind in "fcSU":
        before, after = np.array(given, object), array.astype(object)
        if not np.all((before == after) | (before != before)):  # the last is for NaNs
            raise TypeError(f"the {name} has items that would change as {array.dtype}")
    return array


def _loss_in(given: Any) -> str | None:
    """Other libraries' types are known by their attributes, so that none has to be imported."""
    if isinstance(given, np.ndarray):
        is_masked = hasattr(given, "mask") and hasattr(given, "filled")
        return (
            "a masked array would lose its mask; compress .data and .mask separately"
            if is_masked
            else None
        )
    if hasattr(type(given), "tocsr"):
        return "a sparse matrix is not one array; compress .toarray(), or each of its own arrays"
    nulls = getattr(given, "null_count", 0) if hasattr(type(given), "is_null") else 0
    if nulls() if callable(nulls) else nulls:  # Polars has a method, and Arrow a number
        return "the column would lose its nulls; fill them, and compress .is_null() separately"
    if not type(given).__module__.startswith("pandas"):
        return None
    dtypes = {*given.dtypes} if hasattr(type(given), "columns") else {getattr(given, "dtype", None)}
    if len(dtypes) > 1:
        return "the table's columns have different dtypes; compress .to_records(index=False)"
    for dtype in dtypes - {None}:
        if getattr(dtype, "tz", None):
            return "the times would lose their zone; compress them after tz_convert(None)"
        if not isinstance(dtype, np.dtype):
            return (
                f"pandas' dtype {dtype} would not come back as it is; "
                "compress .to_numpy(dtype, na_value=...), and .isna() if values are missing"
            )
    return None
