"""Symbols under a saved model, with no table in the block."""

from typing import TYPE_CHECKING

from entcoder.codings import Account, Coded, Coding, require, stored
from entcoder.errors import ModelError
from entcoder.measures.counts import total_information

if TYPE_CHECKING:
    from entcoder.codes.model import Model

_ID_BYTES = 4


def check_model(model: object) -> None:
    from entcoder.codes.model import Model  # slow to import, and most runs have no model

    if not isinstance(model, Model):
        raise TypeError(f"model is a {type(model).__name__}; use Model.load or Model.train")


def encode(block: memoryview, model: "Model") -> Coded:
    coded = model.encode(block)
    if coded is None:
        return stored.encode(block, model.kind)
    data, bits = coded

    def account() -> Account:
        tally = model.kind.count(block)
        return Account(bits, total_information(tally.counts()), tally)

    return Coded(Coding.TRAINED, memoryview(bytes.fromhex(model.id) + data), account)


def decode(payload: memoryview, out: memoryview, model: "Model | None") -> None:
    require(len(payload) > _ID_BYTES, "trained")
    needed = payload[:_ID_BYTES].hex()
    if model is None:
        raise ModelError(f"it needs the model with id {needed}; give it with --model or model=")
    check_model(model)
    if model.id != needed:
        raise ModelError(f"it needs the model with id {needed}, but this model's id is {model.id}")
    require(model.decode(payload[_ID_BYTES:], out), "trained")
