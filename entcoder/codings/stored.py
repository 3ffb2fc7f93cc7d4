"""A block as it is, where coding would not shrink it."""

from entcoder.codings import Account, Coded, Coding, require
from entcoder.symbols import BYTES, Kind


def encode(block: memoryview, kind: Kind = BYTES) -> Coded:
    def account() -> Account:
        tally = kind.count(block)
        # Stored words can cost less than their entropy: letters and separators take turns.
        bound = min(tally.information(), 8 * len(block))
        return Account(8 * len(block), bound, tally)

    return Coded(Coding.STORED, block, account)


def decode(payload: memoryview, out: memoryview) -> None:
    require(len(payload) == len(out), "stored")
    out[:] = payload
