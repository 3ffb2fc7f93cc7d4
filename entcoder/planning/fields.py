"""A dtype as the numeric coding's fields."""

import math
from functools import lru_cache

from entcoder.aliases import DType
from entcoder.codings.numeric import MAX_FIELDS, field
from entcoder.symbols.elements import Elements, elements_of


def fields_of(kind: Elements) -> bytes:
    """Empty if the elements are not numbers, or records of a manageable number of them."""
    if kind.record is not None:
        return _record_fields(kind.record)
    parts = 2 if kind.number == "complex" else 1
    return b"" if kind.number == "other" else parts * _pieces(kind.itemsize // parts, kind)


def _pieces(size: int, kind: Elements | None = None) -> bytes:
    """One number, or the pieces of 8 bytes that anything else is cut into."""
    if kind is None or size > 8:
        return field(8, signed=False) * (size // 8) + (size % 8 > 0) * field(size % 8, signed=False)
    is_float, signed = kind.number in ("float", "complex"), kind.number == "signed"
    return field(size, signed=signed, is_float=is_float, big_endian=kind.big_endian)


@lru_cache
def _record_fields(record: DType) -> bytes:
    if record.itemsize > 8 * MAX_FIELDS:
        return b""
    fields, end = b"", 0
    members = [member[:2] for member in (record.fields or {}).values() if member[0].itemsize]
    for dtype, offset in sorted(members, key=lambda member: member[1]):
        if offset >= end:  # fields may overlap
            own = fields_of(elements_of(dtype.base)) or _pieces(dtype.base.itemsize)
            fields += _pieces(offset - end) + own * math.prod(dtype.shape)
            end = offset + dtype.itemsize
    fields += _pieces(record.itemsize - end)
    return fields if len(fields) <= MAX_FIELDS else b""
