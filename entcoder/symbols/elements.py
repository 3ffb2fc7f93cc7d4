"""The elements of an array, which compare by their bits."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from entcoder.aliases import DType, DTypeLike
from entcoder.deferred import np
from entcoder.symbols.lexicon import Sizes
from entcoder.symbols.spelled import Spelled

Number = Literal["unsigned", "signed", "float", "complex", "other"]

# The sizes of the floats that NumPy knows only once ml_dtypes is imported.
_FLOAT8 = "e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu"
_EXTRA_FLOATS = {"bfloat16": 2} | {f"float8_{layout}": 1 for layout in _FLOAT8}
_REGISTERED = 2  # what `isbuiltin` says of another library's type
_NUMBERS: dict[str, Number] = {
    "b": "unsigned",
    "u": "unsigned",
    "i": "signed",
    "m": "signed",
    "M": "signed",
    "f": "float",
    "c": "complex",
}


@dataclass
class Elements(Spelled):
    """An integer's symbol is its value, and any other's is its bytes, so NaNs stay distinct.

    Trailing bytes that are short of an element are one more symbol.
    """

    name: str
    itemsize: int
    number: Number
    big_endian: bool
    #: The dtype, if its elements have fields.
    record: DType | None = field(default=None, compare=False, repr=False)
    longest: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.longest = self.itemsize

    def __hash__(self) -> int:
        return hash(self.name)

    def boundary(self, block: memoryview) -> int:
        return len(block) - len(block) % self.itemsize or len(block)

    def split(self, block: memoryview) -> Sizes:
        sizes = np.full(-(-len(block) // self.itemsize), self.itemsize, np.int32)
        sizes[-1:] -= -len(block) % self.itemsize
        return sizes

    def symbol(self, spelling: bytes) -> int | bytes:
        if len(spelling) < self.itemsize or self.number not in ("unsigned", "signed"):
            return spelling
        order: Literal["big", "little"] = "big" if self.big_endian else "little"
        return int.from_bytes(spelling, order, signed=self.number == "signed")


def _named(name: DTypeLike) -> DType:
    """The dtype. Another library's counts as raw bytes, since a reader may not know its name."""
    with suppress(TypeError, ValueError, SyntaxError):
        dtype = np.dtype(name)
        if dtype.isbuiltin != _REGISTERED or dtype.name in _EXTRA_FLOATS:
            return dtype
        if not isinstance(name, str):
            return np.dtype(f"V{dtype.itemsize}")
    raise ValueError(
        f"dtype is {name!r}; it must be a NumPy type, such as int16 or float32, or bfloat16"
    )


def elements_of(dtype: DTypeLike) -> Elements:
    if isinstance(dtype, str) and dtype in _EXTRA_FLOATS:
        return Elements(dtype, _EXTRA_FLOATS[dtype], "float", big_endian=False)
    return _elements(_named(dtype))


@lru_cache  # NumPy is slow to spell a dtype's name
def _elements(dtype: DType) -> Elements:
    if dtype.hasobject or dtype.itemsize == 0:
        raise ValueError(f"dtype is {dtype}, whose elements are not a fixed number of bytes")
    big_endian = dtype.str[0] == ">"
    number = "float" if dtype.name in _EXTRA_FLOATS else _NUMBERS.get(dtype.kind, "other")
    name = dtype.str if big_endian or number == "other" else dtype.name
    return Elements(name, dtype.itemsize, number, big_endian, dtype if dtype.names else None)
