"""The header of a .safetensors file, which says where each tensor lies.

The file is an 8-byte length, that many bytes of JSON, and then the tensors, with no gaps.
"""

import json
import math
from typing import Any, NamedTuple

from entcoder.errors import FormatError

LENGTH_BYTES = 8
MAX_JSON_BYTES = 100_000_000  # the format's own limit
_MAX_DIMENSIONS = 64  # NumPy's limit

#: The bits of each type, and the name that NumPy, ml_dtypes and torch know it by.
DTYPES = {
    "BOOL": (8, "bool"),
    **{f"U{bits}": (bits, f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"I{bits}": (bits, f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"F{bits}": (bits, f"float{bits}") for bits in (16, 32, 64)},
    "BF16": (16, "bfloat16"),
    "C64": (64, "complex64"),
    "F8_E4M3": (8, "float8_e4m3fn"),
    "F8_E4M3FNUZ": (8, "float8_e4m3fnuz"),
    "F8_E5M2": (8, "float8_e5m2"),
    "F8_E5M2FNUZ": (8, "float8_e5m2fnuz"),
    "F8_E8M0": (8, "float8_e8m0fnu"),
    "F6_E2M3": (6, "float6_e2m3fn"),
    "F6_E3M2": (6, "float6_e3m2fn"),
    "F4": (4, "float4_e2m1fn_x2"),
}
_EXPONENT_BITS = {"F64": 11, "F32": 8, "C64": 8, "BF16": 8, "F16": 5, "F8_E5M2": 5, "F8_E4M3": 4}


class HeaderError(FormatError, ValueError):
    """What should be a .safetensors file is not one."""

    def __str__(self) -> str:
        return f"this is not a valid .safetensors file: {super().__str__()}"


class Tensor(NamedTuple):
    #: Where its bytes lie, counted from the start of the file.
    start: int
    end: int
    dtype: str
    shape: tuple[int, ...]

    @property
    def width(self) -> int:
        """A number's size in bytes, at least 1. A complex number counts as two numbers."""
        return 4 if self.dtype == "C64" else (DTYPES[self.dtype][0] + 7) // 8

    @property
    def exponent_bits(self) -> int:
        """How many bits of exponent follow the sign bit; 0 unless it is a common kind of float."""
        return _EXPONENT_BITS.get(self.dtype, 0)


class Contents(NamedTuple):
    #: By name, in the order of the file.
    tensors: dict[str, Tensor]
    metadata: dict[str, str] | None


def header_size(opening: bytes | bytearray, file_size: int | None = None) -> int:
    """Where the tensors begin, going by the file's first eight bytes."""
    length = int.from_bytes(opening[:LENGTH_BYTES], "little")
    if length > MAX_JSON_BYTES:
        raise HeaderError(f"its header claims {length:,} bytes, over the format's limit")
    if file_size is not None and LENGTH_BYTES + length > file_size:
        raise HeaderError("it ends before its header does")
    return LENGTH_BYTES + length


def parse_header(header: bytes | bytearray, file_size: int | None = None) -> Contents:
    """Check the first `header_size` bytes of a file, against its size if that is known."""
    try:
        entries = json.loads(header[LENGTH_BYTES:].decode())
    except (ValueError, RecursionError):
        entries = None
    if not isinstance(entries, dict):
        raise HeaderError("its header is not a JSON object")
    metadata = entries.pop("__metadata__", None)
    if metadata is not None and not (
        isinstance(metadata, dict) and all(isinstance(value, str) for value in metadata.values())
    ):
        raise HeaderError("its metadata is not a mapping of strings")
    end = len(header)
    listed = sorted((_tensor(name, entry, end), name) for name, entry in entries.items())
    for tensor, name in listed:
        if tensor.start != end:
            raise _bad_tensor(name, "has offsets that leave a gap, or overlap another's")
        end = tensor.end
    if file_size is not None and end != file_size:
        raise HeaderError(f"its header accounts for {end:,} bytes, but it has {file_size:,}")
    return Contents({name: tensor for tensor, name in listed}, metadata)


def _tensor(name: str, entry: Any, origin: int) -> Tensor:
    try:
        dtype, shape, (start, end) = entry["dtype"], entry["shape"], entry["data_offsets"]
    except (KeyError, TypeError, ValueError):
        raise _bad_tensor(name, "lacks a dtype, a shape or its two offsets") from None
    if not isinstance(dtype, str) or dtype not in DTYPES:
        raise _bad_tensor(name, f"has the unknown dtype {dtype!r:.40}")
    if type(shape) is not list or len(shape) > _MAX_DIMENSIONS or not all(map(_is_size, shape)):
        raise _bad_tensor(name, "has an impossible shape")
    bits = math.prod(shape) * DTYPES[dtype][0]
    if not (_is_size(start) and _is_size(end) and 8 * (end - start) == bits):
        raise _bad_tensor(name, "has offsets that do not fit its shape and dtype")
    return Tensor(origin + start, origin + end, dtype, tuple(shape))


def _is_size(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 63


def _bad_tensor(name: str, fault: str) -> HeaderError:
    return HeaderError(f"the tensor {name!r:.200} {fault}")
