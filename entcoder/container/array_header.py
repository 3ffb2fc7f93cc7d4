"""The record that gives an array's dtype, shape and memory order."""

import importlib
import json
import math
import re
from functools import lru_cache
from typing import Any

from entcoder.aliases import Array, DType
from entcoder.container import short
from entcoder.container.records import MAX_ARRAY_HEADER_SIZE
from entcoder.deferred import np
from entcoder.errors import DamagedError
from entcoder.forks import importing

_ML_DTYPES = "ml_dtypes."
_TYPE_STRING = re.compile(r"[<>|][biufcmMSUV]\d+(\[\w+\])?")
_MAX_DIMENSIONS = 64  # NumPy's own limit


def header_of(array: Array, order: str) -> bytes:
    description = _describe(array.dtype)
    is_short_row = array.ndim == 1 and array.itemsize and array.nbytes <= short.MAX_SIZE
    if is_short_row and isinstance(description, str):  # the content's size then gives the shape
        return description.replace(_ML_DTYPES, "").replace("float8_", "f8").encode()
    header = json.dumps([description, array.shape, order], separators=(",", ":"))
    if len(header) > MAX_ARRAY_HEADER_SIZE:
        raise ValueError(f"the dtype takes over {MAX_ARRAY_HEADER_SIZE} bytes to describe")
    if array.dtype.names and _dtype(json.loads(header)[0]) != array.dtype:
        raise TypeError(f"the dtype {array.dtype} would not come back as it is")
    return header.encode()


def parse_header(header: bytes, size: int) -> tuple[DType, tuple[int, ...], Any]:
    """The dtype, the shape and the order of an array of `size` bytes."""
    try:
        if header.startswith((b"<", b">", b"|")):
            dtype = _plain_dtype(header.decode())
            count, rest = divmod(size, dtype.itemsize)
            if not rest:
                return dtype, (count,), "C"
        description, shape, order = json.loads(header.decode())
        dtype = _dtype(description)
        is_shape = len(shape) <= _MAX_DIMENSIONS and all(type(n) is int and n >= 0 for n in shape)
        is_sound = is_shape and order in ("C", "F") and not dtype.hasobject
        if is_sound and math.prod(shape) * dtype.itemsize == size:
            # An empty array may claim any other lengths, which NumPy must be able to hold.
            return dtype, tuple(shape) if size else np.ndarray(shape, dtype).shape, order
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        pass
    raise DamagedError("the array header is malformed, or does not match the content")


def _describe(dtype: DType) -> object:
    if dtype.metadata:
        raise TypeError(
            f"the dtype {dtype} would lose its metadata; view the array as a plain dtype"
        )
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
    # NumPy would spell these as mere bytes.
    if getattr(dtype.type, "__module__", "") == "ml_dtypes":
        return dtype.str[0] + _ML_DTYPES + dtype.type.__name__
    if dtype.isbuiltin == 2 or type(dtype).__module__ != "numpy.dtypes":
        raise TypeError(f"the dtype {dtype} is neither NumPy's nor ml_dtypes'")
    return dtype.str


@lru_cache
def _plain_dtype(name: str) -> DType:
    if _TYPE_STRING.fullmatch(name):
        return _dtype(name)
    return _dtype(name[0] + _ML_DTYPES + name[1:].replace("f8", "float8_", 1))


def _dtype(description: Any) -> DType:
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
    dtype: DType = np.dtype(specification)
    return dtype
