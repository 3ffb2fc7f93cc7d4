"""What the blocks that need a model have in common: each payload starts with the model's id."""

from typing import ClassVar, Protocol

from entcoder.codings import Coding, require
from entcoder.errors import ModelError

ID_BYTES = 4
#: The kind of model that each of these types of block needs.
NEEDS = {
    Coding.TRAINED: "Huffman model",
    Coding.DICTIONARY: "dictionary",
    Coding.DELTA: "base checkpoint",
}


class Decoding(Protocol):
    """What a block asks of its model. The models themselves are in `entcoder.models`."""

    coding: ClassVar[Coding]
    id: str

    def decode(self, data: memoryview, out: memoryview) -> None: ...


def check_model(model: object) -> None:
    if not hasattr(model, "coding"):
        raise TypeError(f"model is a {type(model).__name__}; use Model.load or Model.train")


def decode(coding: Coding, payload: memoryview, out: memoryview, model: Decoding | None) -> None:
    needed, data = payload[:ID_BYTES].hex(), payload[ID_BYTES:]
    if (
        model is not None
        and getattr(model, "coding", None) is coding
        and model.id == needed
        and data
    ):
        return model.decode(data, out)
    require(data, NEEDS[coding])
    if model is None:
        remedy = "; give it with --model or model="
    else:
        check_model(model)
        remedy = f", but this is the {NEEDS[model.coding]} with id {model.id}"
    raise ModelError(f"it needs the {NEEDS[coding]} with id {needed}{remedy}")
