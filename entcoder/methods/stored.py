"""A block as it is, where coding would not shrink it."""

from typing import TYPE_CHECKING

from entcoder.measures.counts import total_information
from entcoder.methods.base import Account, Coded, Coding, Settings, require

if TYPE_CHECKING:
    from entcoder.codes.model import Model


def encode(block: memoryview, settings: Settings) -> Coded:
    def account() -> Account:
        tally = settings.kind.count(block)
        return Account(8 * len(block), total_information(tally.counts()), tally)

    return Coded(Coding.STORED, block, account)


def decode(payload: memoryview, out: memoryview, _model: "Model | None") -> None:
    require(len(payload) == len(out), "stored")
    out[:] = payload
