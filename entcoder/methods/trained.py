"""Symbols under a saved model, with no table in the block."""

from entcoder.codes.model import Model
from entcoder.errors import ModelError
from entcoder.measures.counts import total_information
from entcoder.methods import stored
from entcoder.methods.base import Account, Coded, Coding, Settings, require

_ID_BYTES = 4


def check_model(model: object) -> None:
    if not isinstance(model, Model):
        raise TypeError(f"model is a {type(model).__name__}; use Model.load or Model.train")


def encode(block: memoryview, settings: Settings) -> Coded:
    model = settings.model
    assert model is not None
    coded = model.encode(block)
    if coded is None:
        return stored.encode(block, settings)
    data, bits = coded

    def account() -> Account:
        tally = model.kind.count(block)
        return Account(bits, total_information(tally.counts()), tally)

    return Coded(Coding.TRAINED, memoryview(bytes.fromhex(model.id) + data), account)


def decode(payload: memoryview, out: memoryview, model: Model | None) -> None:
    require(len(payload) > _ID_BYTES, "trained")
    needed = payload[:_ID_BYTES].hex()
    if model is None:
        raise ModelError(f"it needs the model with id {needed}; give it with --model or model=")
    check_model(model)
    if model.id != needed:
        raise ModelError(f"it needs the model with id {needed}, but this model's id is {model.id}")
    require(model.decode(payload[_ID_BYTES:], out), "trained")
