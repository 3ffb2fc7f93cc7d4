"""What every coding takes and gives.

A coding is a module with two functions:

    encode(block: memoryview, settings: Settings) -> Coded
    decode(payload: memoryview, out: memoryview) -> None

`encode` gets at least one byte, and may return a payload that is larger: the block is then
stored. `decode` fills `out`, or raises an `EntcoderError`, whatever the payload holds. That of
`trained` also takes the model.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from entcoder.errors import DamagedError
from entcoder.symbols import Kind, Tally

if TYPE_CHECKING:
    from entcoder.codes.model import Model


class Coding(IntEnum):
    """The permanent id of each way to hold a block. Its module has its name, in lower case."""

    STORED = 0
    REPEAT = 1
    HUFFMAN = 2
    ANS = 3
    CONTEXT = 4
    ALPHABET = 5
    TRAINED = 6
    NUMBERS = 7
    SORT = 8
    MIX = 9


class Settings(NamedTuple):
    method: str
    kind: Kind
    model: "Model | None"
    coding: str  # the module whose `encode` takes each block, or "auto" to choose for each
    block_size: int
    hinted: bool = False  # whether a report estimates what context would save


class Account(NamedTuple):
    """What a block's symbols cost, tables and padding aside."""

    payload_bits: float
    #: What no coder could beat with the same tables; None where there is no such floor.
    bound_bits: float | None
    #: The block's symbol counts, if coding it has produced them.
    tally: Tally | None = None
    #: Roughly how many of the payload bits a simple context would save.
    context_bits: float = 0


class Coded(NamedTuple):
    coding: Coding
    payload: memoryview
    #: Called only when a report is wanted.
    account: Callable[[], Account]


class Job(NamedTuple):
    """A block, and how it is to be coded."""

    block: memoryview
    encode: Callable[[memoryview, Settings], Coded]


def require(condition: object, coding: str) -> None:
    """Refuse a payload that its encoder could not have written."""
    if not condition:
        raise DamagedError(f"its {coding} data is malformed")
