"""What a caller asked for, checked and in one place.

A *method* is the name that a user gives. It stands for one *coding*, or for a way to choose a
coding for each part of the input.
"""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from entcoder.codings import Encode, alphabet, ans, context, huffman, mix, modelled, sort
from entcoder.symbols import BYTES, Kind, kind_of
from entcoder.symbols.elements import Elements

if TYPE_CHECKING:
    import numpy.typing as npt

    from entcoder.models import Model

MIB = 1 << 20
LARGEST_BLOCK = 16 * MIB - (1 << 17)  # whole segments, within the 24 bits of a size


class Options(TypedDict, total=False):
    """The keywords that every way to compress takes, and hands on to `settings_for`."""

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
    "sort": Method(sort.encode, LARGEST_BLOCK),
    "mix": Method(mix.encode, LARGEST_BLOCK),
    "auto": Method(None, 15 * MIB),
}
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


def settings_for(
    method: str | None = None,
    *,
    symbols: str = "byte",
    dtype: "npt.DTypeLike | None" = None,
    model: "Model | None" = None,
) -> Settings:
    kind = kind_of(symbols, dtype)
    if model is not None:
        modelled.check_model(model)
    if method is None:
        method = "huffman" if model is None else model.method
    if method not in METHODS:
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(METHODS)}")
    if model is not None:
        model.agree(method, kind)
        if model.plans:
            rest = settings_for(method)
            return Settings(method, model.kind, model, None, rest.block_size, rest=rest)
        return Settings(method, model.kind, model, model.encode, MIB, fixed_code=model.is_code)
    if kind is BYTES or method not in ORDER_0:
        return Settings(method, kind, None, *METHODS[method], hinted=method in ORDER_0)
    if isinstance(kind, Elements) and kind.number != "other":
        return Settings(method, kind, None, *METHODS["auto"])
    encode = partial(alphabet.encode, kind=kind, coder=ORDER_0[method])
    return Settings(method, kind, None, encode, _ALPHABET_BLOCK)
