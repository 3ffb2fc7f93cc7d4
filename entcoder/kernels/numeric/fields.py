"""Moves one field of a row of records to a column of 64-bit integers, and back.

A field is described by one byte: its width, and the flags below.
"""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right, swap_bytes
from entcoder.compiler.spans import Span, View, copy, i32, i64, recast, u8, u16
from entcoder.kernels.bit_fields import word_at

WIDTH: Final = 15  # the mask
SIGNED: Final = 16
BIG_ENDIAN: Final = 32
FLOAT: Final = 64  # only a hint, which tells the encoder to look for decimals


@inline
def number_in(word: int, field: int) -> int:
    """The field that a little-endian word starts with."""
    spare = 64 - 8 * (field & WIDTH)
    raised = swap_bytes(word) if field & BIG_ENDIAN else word << spare
    return raised >> spare if field & SIGNED else shift_right(raised, spare)


@inline
def stride_of(fields: View[u8]) -> int:
    """The size of a record."""
    stride = 0
    for index in range(len(fields)):
        stride += fields[index] & WIDTH
    return stride


@entry
def load_field(data: View[u8], field: int, stride: int, values: Span[i64]) -> None:
    if stride == 8 and field & (WIDTH | BIG_ENDIAN) == 8:
        copy(values, recast(data, i64)[: len(values)])
        return
    whole = max(len(values) - 8, 0)  # so many are followed by enough to read a word
    for index in range(whole):
        values[index] = number_in(recast(data[index * stride :], i64)[0], field)
    for index in range(whole, len(values)):
        values[index] = number_in(word_at(data, index * stride), field)


@inline
def _scatter(values: View[i64], dtype: Any, width: int, stride: int, out: Span[u8]) -> None:
    if stride == width:  # which the compiler can then run on vectors
        for index in range(len(values)):
            recast(out, dtype)[index] = values[index]
    else:
        for index in range(len(values)):
            recast(out[index * stride :], dtype)[0] = values[index]


@entry
def store_field(values: Span[i64], field: int, stride: int, out: Span[u8]) -> None:
    """The column is used up."""
    width = field & WIDTH
    if field & BIG_ENDIAN:
        for index in range(len(values)):
            values[index] = swap_bytes(values[index] << (64 - 8 * width))
    if width == 8:
        _scatter(values, i64, 8, stride, out)
    elif width == 4:
        _scatter(values, i32, 4, stride, out)
    elif width == 2:
        _scatter(values, u16, 2, stride, out)
    elif width == 1:
        _scatter(values, u8, 1, stride, out)
    else:
        for byte in range(width):
            for index in range(len(values)):
                out[index * stride + byte] = values[index] >> (8 * byte)
