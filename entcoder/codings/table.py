"""The decoder of every type of block."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from entcoder.codings import Coding, Decode, alphabet, inner, mix, numbers, sort, trained

if TYPE_CHECKING:
    from entcoder.codes.model import Model

DecodeWithModel: TypeAlias = Callable[[memoryview, memoryview, "Model | None"], None]


def _needs_no_model(decode: Decode) -> DecodeWithModel:
    return lambda payload, out, _model: decode(payload, out)


DECODERS: dict[int, DecodeWithModel] = {
    **{coding: _needs_no_model(decode) for coding, decode in inner.DECODERS.items()},
    Coding.ALPHABET: _needs_no_model(alphabet.decode),
    Coding.TRAINED: trained.decode,
    Coding.NUMBERS: _needs_no_model(numbers.decode),
    Coding.SORT: _needs_no_model(sort.decode),
    Coding.MIX: _needs_no_model(mix.decode),
}
