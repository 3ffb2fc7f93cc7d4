"""The methods: the only place where a model meets a coder."""

import importlib
from collections.abc import Iterable
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from entcoder.methods import repeat, stored
from entcoder.methods.base import Coded, Job, Settings
from entcoder.symbols import BYTES, Kind
from entcoder.symbols.elements import Elements

if TYPE_CHECKING:
    from entcoder.codes.model import Model

MIB = 1 << 20
LARGEST_BLOCK = 16 * MIB - (1 << 17)  # whole segments, within the 24 bits of a size


class Method(NamedTuple):
    coding: str
    block_size: int


METHODS = {
    "huffman": Method("huffman", MIB),
    "ans": Method("ans", MIB),
    "context": Method("context", MIB),
    "sort": Method("sort", LARGEST_BLOCK),
    "mix": Method("mix", LARGEST_BLOCK),
    "auto": Method("auto", 15 * MIB),
}
# These two code any kind of symbol, by way of an alphabet that a long block pays off.
_ANY_SYMBOLS = ("huffman", "ans")
_WITH_ALPHABET = Method("alphabet", 8 * MIB)
_WITH_MODEL = Method("trained", MIB)


def settings_for(
    method: str = "huffman", kind: Kind = BYTES, model: "Model | None" = None
) -> Settings:
    if method not in METHODS:
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(METHODS)}")
    if model is not None:
        coding_module("trained").check_model(model)
        if method != "huffman":
            raise ValueError(f"a model is a Huffman code, so it cannot be used with {method}")
        if kind not in (BYTES, model.kind):
            raise ValueError(f"the model's symbols are {model.kind.name}, not {kind.name}")
        return Settings(method, model.kind, model, *_WITH_MODEL)
    row = METHODS[method]
    if kind is not BYTES and method in _ANY_SYMBOLS:
        numeric = isinstance(kind, Elements) and kind.number != "other"
        row = METHODS["auto"] if numeric else _WITH_ALPHABET
    return Settings(method, kind, None, *row, hinted=row.coding in _ANY_SYMBOLS)


@cache
def coding_module(name: str) -> ModuleType:
    """Imported on first use, so that a run pays only for the codings it meets."""
    return importlib.import_module(f"{__name__}.{name.lower()}")


def plan(piece: memoryview, settings: Settings) -> Iterable[Job]:
    """The blocks to make of up to `block_size` bytes: just one, unless codings are being chosen."""
    module = coding_module(settings.coding)
    jobs: Iterable[Job] = (
        module.plan(piece, settings) if settings.coding == "auto" else [Job(piece, module.encode)]
    )
    return jobs


def run(job: Job, settings: Settings) -> Coded:
    """The block as the job codes it, unless it is one byte repeated or would not shrink."""
    block, encode = job
    if settings.model is None and repeat.fits(block):
        return repeat.encode(block, settings)
    coded = encode(block, settings)
    return coded if len(coded.payload) < len(block) else stored.encode(block, settings)


def encode_block(block: memoryview, settings: Settings) -> Coded:
    return run(Job(block, coding_module(settings.coding).encode), settings)
