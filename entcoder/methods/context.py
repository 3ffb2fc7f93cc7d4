"""rANS coding of bytes, with a table for each value of the byte before."""

import numpy as np

from entcoder.measures.counts import total_information
from entcoder.methods import ans
from entcoder.methods.ans import Workspace, decoder, encoder
from entcoder.methods.base import Account, Coded, Coding, Settings, require


def encode(block: memoryview, settings: Settings) -> Coded:
    space = Workspace(block, 256)
    size = encoder.encode_by_context(block, *space.arrays, np.empty(len(block) + 64, np.uint8))

    first = block[0]

    def account() -> Account:
        pairs = space.counts.copy()
        pairs[0, first] -= 1  # the first byte has no byte before it
        return space.account(size, total_information(pairs), settings)

    coded = Coded(Coding.CONTEXT, space.payload.data[:size], account)
    if 8 * size <= total_information(space.counts.sum(axis=0)):
        return coded
    # The contexts have not paid for their tables, and a single one may do better.
    plain = ans.encode(block, settings)

    def plain_account() -> Account:
        spent = plain.account()
        return spent._replace(bound_bits=min(spent.bound_bits or 0, account().bound_bits or 0))

    return plain._replace(account=plain_account) if len(plain.payload) < size else coded


def decode(payload: memoryview, out: memoryview) -> None:
    # Room for the finest tables, of which only the pages of the contexts in use are touched.
    tables, rows = np.empty((256 << 12) + 16, np.uint32), np.empty(len(out) + 192, np.uint8)
    require(decoder.decode_by_context(payload, out, tables, rows), "rANS")
