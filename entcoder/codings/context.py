"""rANS coding of bytes, with a table for each value of the byte before."""

from entcoder import native
from entcoder.buffers import scratch
from entcoder.codings import Account, Coded, Coding, ans, require
from entcoder.symbols import ByteTally


def encode(block: memoryview) -> Coded:
    space = ans.Workspace(block, 256)
    rows = scratch(len(block) + native.rans.MAX_LANES)
    size = native.rans.encode_by_context(block, *space.arrays, rows)
    first = block[0]

    def account() -> Account:
        pairs = memoryview(bytearray(space.counts)).cast("q")
        pairs[first] -= 1  # the first byte has no byte before it
        return space.account(size, native.entropy.byte_information(pairs, 256))

    coded = Coded(Coding.CONTEXT, space.payload[:size], account)
    if 8 * size <= ByteTally(space.counts).information():
        return coded
    # The contexts have not paid for their tables, and a single one may do better.
    plain = ans.encode(block)

    def plain_account() -> Account:
        spent = plain.account()
        return spent._replace(bound_bits=min(spent.bound_bits or 0, account().bound_bits or 0))

    return plain._replace(account=plain_account) if len(plain.payload) < size else coded


def decode(payload: memoryview, out: memoryview) -> None:
    # Room for the largest tables, of which only the pages of the contexts in use are touched.
    slots = scratch(4 * native.rans.CONTEXT_WORDS).cast("I")
    require(native.rans.decode_by_context(payload, out, slots), "rANS")
