"""A symbol as people read it."""

from typing import Any

import numpy as np

from entcoder.display.text import printable
from entcoder.symbols import KINDS
from entcoder.symbols.elements import elements_of

_LONGEST_LABEL = 16


def symbol_label(symbol: Any, kind: str) -> str:
    """Text in quotes, so that spaces show; numbers as they are; anything else in hexadecimal."""
    if kind == "byte":
        if not (32 <= symbol < 127 or symbol in b"\t\n\r"):
            return f"0x{symbol:02x}"
        symbol = chr(symbol)
    if isinstance(symbol, str):
        cut = symbol[:_LONGEST_LABEL]
        return f"'{printable(cut)}{'' if cut == symbol else '…'}'"
    if isinstance(symbol, bytes):
        return (kind not in KINDS and _float_label(symbol, kind)) or symbol.hex(" ")
    return str(symbol)


def _float_label(spelling: bytes, dtype: str) -> str | None:
    elements = elements_of(dtype)
    if elements.number not in ("float", "complex") or len(spelling) < elements.itemsize:
        return None
    if dtype == "bfloat16":  # the upper half of a float32
        spelling, dtype = bytes(2) + spelling, "<f4"
    elif elements.itemsize == 1:  # only ml_dtypes knows the layouts of float8
        return None
    value = np.frombuffer(spelling, dtype)[0]
    return f"nan ({spelling[-elements.itemsize :].hex(' ')})" if np.isnan(value) else str(value)
