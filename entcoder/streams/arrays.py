"""NumPy arrays, which come back with the same bits, dtype, shape and memory order."""

import importlib
import json
import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder.buffers import Buffer, byte_view
from entcoder.container import short
from entcoder.container.records import ARRAY_HEADER, MAX_ARRAY_HEADER_SIZE
from entcoder.errors import DamagedError, FormatError
from entcoder.forks import importing
from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import DEFAULT_MAX_SIZE, decode_all, encode_all, read_records
from entcoder.streams.tracebacks import releases_buffers

_ML_DTYPES = "ml_dtypes."
_TYPE_STRING = re.compile(r"[<>|][biufcmMSUV]\d+(\[\w+\])?")


def compress_array(array: npt.ArrayLike, method: str = "auto", threads: int | None = None) -> bytes:
    """An .entc stream whose content is the array's memory, with a header that describes it."""
    if isinstance(array, np.ndarray) and hasattr(array, "mask") and hasattr(array, "filled"):
        raise TypeError("a masked array would lose its mask; compress .data and .mask separately")
    array = np.asarray(array)
    if array.dtype.hasobject:
        raise TypeError(f"an array of dtype {array.dtype} holds pointers to objects, not data")
    order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
    header = _header(array, order)
    settings = settings_for(method, dtype=array.dtype if array.nbytes else None)
    array = array.T if order == "F" else array
    if array.ndim > 1:
        settings = settings._replace(shape=array.shape)
    return encode_all(byte_view(array), settings, threads, array_header=header)


@releases_buffers
def decompress_array(
    blob: Buffer, threads: int | None = None, max_size: int | None = DEFAULT_MAX_SIZE
) -> npt.NDArray[Any]:
    """The array that `compress_array` was given, unless it is over `max_size` bytes."""
    records, size = read_records(blob, max_size)
    headers = [record.payload for record in records if record.header.type == ARRAY_HEADER]
    if not headers:
        raise FormatError("the data is not an array; use decompress to get its bytes")
    if len(headers) > 1 or records[-1].header.type != ARRAY_HEADER:
        raise FormatError("the data is several streams joined, not one array")
    array = _allocate(bytes(headers[0]), size)
    decode_all(records, byte_view(array if array.flags.c_contiguous else array.T), threads, None)
    return array


def _header(array: npt.NDArray[Any], order: str) -> bytes:
    description = _describe(array.dtype)
    is_short_row = array.ndim == 1 and array.itemsize and array.nbytes <= short.MAX_SIZE
    if is_short_row and isinstance(description, str):  # the content's size then gives the shape
        return description.replace(_ML_DTYPES, "").encode()
    header = json.dumps([description, array.shape, order], separators=(",", ":"))
    if len(header) > MAX_ARRAY_HEADER_SIZE:
        raise ValueError(f"the dtype takes over {MAX_ARRAY_HEADER_SIZE} bytes to describe")
    if array.dtype.names and _dtype(json.loads(header)[0]) != array.dtype:
        raise TypeError(f"the dtype {array.dtype} would not come back as it is")
    return header.encode()


def _allocate(header: bytes, size: int) -> npt.NDArray[Any]:
    try:
        if header.startswith((b"<", b">", b"|")):
            dtype = _plain_dtype(header.decode())
            shape, order = [size // (dtype.itemsize or 1)], None
        else:
            description, shape, order = json.loads(header)
            dtype = _dtype(description)
        counts = all(isinstance(length, int) for length in shape)
        if counts and not dtype.hasobject and math.prod(shape) * dtype.itemsize == size:
            array: npt.NDArray[Any] = np.ndarray(shape, dtype, order=order)
            return array
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        pass
    raise DamagedError("the array header is malformed, or does not match the content")


def _describe(dtype: np.dtype[Any]) -> object:
    if dtype.subdtype:
        return [_describe(dtype.subdtype[0]), dtype.subdtype[1]]
    if dtype.fields is not None and dtype.names is not None:
        fields: list[Any] = [(*dtype.fields[name], None)[:3] for name in dtype.names]
        return {
            "names": dtype.names,
            "formats": [_describe(field[0]) for field in fields],
            "offsets": [field[1] for field in fields],
            "titles": [field[2] for field in fields],
            "itemsize": dtype.itemsize,
            "aligned": dtype.isalignedstruct,
        }
    if f"{dtype.type.__module__}." == _ML_DTYPES:  # NumPy spells these as mere bytes
        return dtype.str[0] + _ML_DTYPES + dtype.type.__name__
    if dtype.isbuiltin == 2:
        raise TypeError(f"the dtype {dtype} is neither NumPy's nor ml_dtypes'")
    return dtype.str


@lru_cache
def _plain_dtype(name: str) -> np.dtype[Any]:
    return _dtype(name if _TYPE_STRING.fullmatch(name) else name[0] + _ML_DTYPES + name[1:])


def _dtype(description: Any) -> np.dtype[Any]:
    specification: Any = description
    if isinstance(description, list):
        specification = _dtype(description[0]), tuple(description[1])
    elif isinstance(description, dict):
        specification = description | {"formats": [*map(_dtype, description["formats"])]}
    elif description[1:].startswith(_ML_DTYPES):
        with importing():
            library = importlib.import_module("ml_dtypes")
        specification = np.dtype(getattr(library, description[1:].removeprefix(_ML_DTYPES)))
        specification = specification.newbyteorder() if description[0] == ">" else specification
    elif not _TYPE_STRING.fullmatch(description):  # NumPy would take many other spellings
        raise ValueError(description)
    dtype: np.dtype[Any] = np.dtype(specification)
    return dtype
