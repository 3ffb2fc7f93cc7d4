"""The ways to hold a block: one module for each, all listed in `table`.

A coding's `encode` gets at least one byte, and may return a payload that is larger, in which case
the block is stored instead. Its `decode` fills `out` or raises an `EntcoderError`, whatever the
payload holds. A coding knows nothing of methods or levels: `planning` chooses among codings.

A block or payload never changes while a coding has it. But `out` may be the caller's memory, which
another thread can write to, so no size or index may rest on what is read back from there.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from entcoder.errors import DamagedError
from entcoder.symbols import Tally


class Coding(IntEnum):
    """The permanent type of each kind of block."""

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
    LZ = 10
    NUMERIC = 11
    DICTIONARY = 12
    DELTA = 13


class Part(NamedTuple):
    """One step of a coding, such as a transform or a field of its payload."""

    name: str
    #: What it cost; negative for what it saved.
    bits: float
    #: What an ideal order-0 coder would have spent on it, where that applies.
    entropy_bits: float | None = None


class Account(NamedTuple):
    """What a block's symbols cost, tables and padding aside."""

    payload_bits: float
    #: What no coder could beat with the same tables; None where there is no such floor.
    bound_bits: float | None
    #: The block's symbol counts, if coding it has produced them.
    tally: Tally | None = None
    #: Roughly how many more bits the block would have taken without its base.
    saved_bits: float = 0
    #: Roughly how many of the payload bits a simple context would save.
    context_bits: float = 0
    #: Where a payload is made of several parts, what each of them came to.
    parts: tuple[Part, ...] = ()
    #: For numbers, each field's chain of transforms, in words.
    chains: tuple[str, ...] = ()


class Coded(NamedTuple):
    coding: Coding
    payload: memoryview
    #: Called only when a report is wanted.
    account: Callable[[], Account]


Encode = Callable[[memoryview], Coded]
Decode = Callable[[memoryview, memoryview], None]
#: A block, and how it is to be coded.
Job = tuple[memoryview, Encode]
#: Given each piece of a stream in turn, the blocks to make of it.
Plan = Callable[[memoryview], Iterable[Job]]


def require(condition: object, coding: str) -> None:
    """Refuse a payload that its encoder could not have written."""
    if not condition:
        raise DamagedError(f"its {coding} data is malformed")


def short_hash(data: bytes | memoryview) -> bytes:
    """The low four bytes of the format's hash, by which a payload names what it was coded with."""
    return xxh3_64_intdigest(data).to_bytes(8, "little")[:4]
