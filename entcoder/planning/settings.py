"""What a caller asked for, checked and in one place.

A *method* is the name that a user gives. It stands for one *coding*, or for a way to choose a
coding for each part of the input. A *level* names a method too, and says how hard `lz` searches.
"""

import operator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from entcoder.codings import Encode, alphabet, ans, context, huffman, lz, mix, modelled, sort
from entcoder.symbols import BYTES, Kind, kind_of
from entcoder.symbols.elements import Elements

if TYPE_CHECKING:
    import numpy.typing as npt

    from entcoder.models import Model

MIB = 1 << 20
LARGEST_BLOCK = 16 * MIB - (1 << 17)  # whole segments, within the 24 bits of a size


class Options(TypedDict, total=False):
    """The keywords that every way to compress takes, and hands on to `settings_for`."""

    level: int | None
    symbols: str
    dtype: "npt.DTypeLike | None"
    model: "Model | None"


class Method(NamedTuple):
    #: None where the coding is chosen for each part.
    encode: Encode | None
    block_size: int


METHODS = {
    "huffman": Method(huffman.encode, MIB),
    "ans": Method(ans.encode, MIB),
    "context": Method(context.encode, MIB),
    "lz": Method(lz.encode, 3 * MIB),
    "sort": Method(sort.encode, LARGEST_BLOCK),
    "mix": Method(mix.encode, LARGEST_BLOCK),
    "auto": Method(None, 15 * MIB),
}
#: Levels 2 to 6 choose among the quick codings, which no name in METHODS does.
LEVELS = {1: "huffman", **dict.fromkeys(range(2, 7), "quick"), 7: "auto", 8: "auto", 9: "mix"}
#: A quick search finds little from far back, and short blocks are easier to share among threads.
_QUICK_BLOCKS = {2: 3 * MIB, 3: 3 * MIB, 4: 6 * MIB, 5: 6 * MIB, 6: 9 * MIB}
#: The methods that code each symbol by its frequency alone, and so take any kind of symbol.
ORDER_0: dict[str, Encode] = {"huffman": huffman.encode, "ans": ans.encode}
_ALPHABET_BLOCK = 8 * MIB  # long, so that a block's alphabet pays for itself


class Settings(NamedTuple):
    method: str
    kind: Kind
    model: "Model | None"
    encode: Encode | None
    block_size: int
    #: Whether a report estimates what context would save.
    hinted: bool = False
    #: Whether the model is a fixed code, against which a report measures every block.
    fixed_code: bool = False
    #: With a model that plans: how to code the parts that it does not help with.
    rest: "Settings | None" = None
    level: int | None = None
    #: Of the array that the input is, in the order of its memory.
    shape: tuple[int, ...] = ()


def settings_for(
    method: str | None = None,
    *,
    level: int | None = None,
    symbols: str = "byte",
    dtype: "npt.DTypeLike | None" = None,
    model: "Model | None" = None,
) -> Settings:
    kind = kind_of(symbols, dtype)
    if model is not None:
        modelled.check_model(model)
    if level is not None:
        level = operator.index(level)
        method = _method_at(level, method)
    elif method is None:
        method = "huffman" if model is None else model.method
    elif method not in METHODS:
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(METHODS)}")
    if model is None:
        return _without_model(method, kind, level)
    model.agree(method, kind)
    if model.plans:
        rest = _without_model(method, BYTES, level)
        return Settings(method, model.kind, model, None, rest.block_size, rest=rest, level=level)
    encode, block_size = model.encoder(level), _without_model(method, BYTES, level).block_size
    return Settings(
        method, model.kind, model, encode, block_size, fixed_code=model.is_code, level=level
    )


def _method_at(level: int, method: str | None) -> str:
    if method is not None:
        raise ValueError(f"give a method or a level, not both; level {level} names a method too")
    if level not in LEVELS:
        raise ValueError(f"level is {level}; it must be from 1 to 9")
    return LEVELS[level]


def _without_model(method: str, kind: Kind, level: int | None) -> Settings:
    if level in _QUICK_BLOCKS:
        row = Method(None, _QUICK_BLOCKS[level])
    elif kind is BYTES or method not in ORDER_0:
        row = METHODS[method]
    elif isinstance(kind, Elements) and kind.number != "other":
        row = METHODS["auto"]
    else:
        row = Method(partial(alphabet.encode, kind=kind, coder=ORDER_0[method]), _ALPHABET_BLOCK)
    return Settings(method, kind, None, *row, kind is BYTES and method in ORDER_0, level=level)
