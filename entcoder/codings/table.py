"""The decoder of every type of block."""

from collections.abc import Callable
from functools import partial

from entcoder.codings import (
    Coding,
    Decode,
    alphabet,
    inner,
    lz,
    mix,
    modelled,
    numbers,
    numeric,
    sort,
)

DecodeWithModel = Callable[[memoryview, memoryview, modelled.Decoding | None], None]


def _needs_no_model(decode: Decode) -> DecodeWithModel:
    return lambda payload, out, _model: decode(payload, out)


DECODERS: dict[int, DecodeWithModel] = {
    **{coding: _needs_no_model(decode) for coding, decode in inner.DECODERS.items()},
    **{coding: partial(modelled.decode, coding) for coding in modelled.NEEDS},
    Coding.ALPHABET: _needs_no_model(alphabet.decode),
    Coding.NUMBERS: _needs_no_model(numbers.decode),
    Coding.NUMERIC: _needs_no_model(numeric.decode),
    Coding.SORT: _needs_no_model(sort.decode),
    Coding.MIX: _needs_no_model(mix.decode),
    Coding.LZ: _needs_no_model(lz.decode),
}
