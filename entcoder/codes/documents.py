"""Codes and models as versioned JSON: plain data, which is safe to load."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

VERSION = 1


def dump(what: str, **fields: Any) -> str:
    return json.dumps({"format": f"entcoder {what}", "version": VERSION, **fields}, allow_nan=False)


@contextmanager
def reading(what: str, text: str | bytes) -> Iterator[dict[str, Any]]:
    """The document's fields. If the block cannot use them, that is reported as damage."""
    try:
        fields = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError):
        raise ValueError(f"this is not an entcoder {what}: it is not valid JSON") from None
    if not isinstance(fields, dict) or fields.get("format") != f"entcoder {what}":
        raise ValueError(f"this JSON is not an entcoder {what}")
    if fields.get("version") != VERSION:
        raise ValueError(
            f"this {what} has version {fields.get('version')!r}; a newer entcoder may read it"
        )
    try:
        yield fields
    except KeyError as error:
        raise ValueError(f"this {what} is damaged: it lacks the field {error}") from None
    # NumPy raises SyntaxError for some names that are no dtype.
    except (ValueError, TypeError, ArithmeticError, RecursionError, SyntaxError) as error:
        raise ValueError(f"this {what} is damaged: {error}") from None


def to_plain(symbol: Any) -> Any:
    """The symbol as JSON can hold it. A type that JSON would lose is named in an object."""
    kind = type(symbol)
    if kind is str and not symbol.isascii() and json.loads(json.dumps(symbol)) != symbol:
        return {"code points": list(map(ord, symbol))}  # JSON would join two lone surrogates
    if symbol is None or kind in (bool, int, str) or (kind is float and math.isfinite(symbol)):
        return symbol
    if kind in (float, complex):
        return {kind.__name__: repr(symbol)}
    if kind is bytes:
        return {"bytes": symbol.hex()}
    if kind is tuple:
        return {"tuple": list(map(to_plain, symbol))}
    if kind is frozenset:
        return {"frozenset": sorted(map(to_plain, symbol), key=json.dumps)}
    raise TypeError(
        f"the symbol {symbol!r} cannot be saved: it is a {kind.__name__}, not None, a bool, int, "
        "float, complex, str or bytes, or a tuple or frozenset of those"
    )


def from_plain(value: Any) -> Any:
    match value:
        case None | int() | float() | str():
            return value
        case {"code points": list(points)}:
            return "".join(map(chr, points))
        case {"float": str(text)}:
            return float(text)
        case {"complex": str(text)}:
            return complex(text)
        case {"bytes": str(digits)}:
            return bytes.fromhex(digits)
        case {"tuple": list(members)}:
            return tuple(map(from_plain, members))
        case {"frozenset": list(members)}:
            return frozenset(map(from_plain, members))
    raise ValueError("a symbol has an unknown type")
