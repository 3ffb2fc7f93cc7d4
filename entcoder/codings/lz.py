"""LZ77: runs of literals and matches, whose fields each go through an order-0 coder."""

from collections.abc import Sequence

from entcoder import native
from entcoder.buffers import payload_room, workspace
from entcoder.codings import Account, Coded, Coding, Part, require
from entcoder.transforms.matches import padded

#: The fields that make up each part of the report.
_PARTS = {
    "literals": [native.lz.LITERALS],
    "lengths": [native.lz.TOKENS, native.lz.MORE_RUN, native.lz.MORE_LENGTH, native.lz.LONG_PARTS],
    "distances": [native.lz.BUCKETS, native.lz.LOW_BYTES, native.lz.MIDDLE_BYTES],
}


def encode(block: memoryview, effort: int = 3, history: bytes = b"") -> Coded:
    """`effort` is from 2 to 6. Matches may also copy from the `history` before the block."""
    size = len(history) + len(block)
    payload = payload_room(len(block) + native.lz.OUT_SLACK)
    scratch = workspace(native.lz.scratch_size(size, effort))
    totals = memoryview(bytearray(8 * native.lz.TOTALS)).cast("q")
    data = padded(block, history)
    written = native.lz.encode(data, len(history), size, effort, scratch, payload, totals)
    return Coded(Coding.LZ, payload[:written], lambda: account_of(totals[::2], totals[1::2]))


def account_of(bits: Sequence[float], entropy_bits: Sequence[float]) -> Account:
    """Given each field's bits as coded, and its entropy."""
    parts = [
        Part(name, sum(bits[each] for each in fields), sum(entropy_bits[each] for each in fields))
        for name, fields in _PARTS.items()
    ]
    return Account(sum(bits), sum(entropy_bits), parts=tuple(parts))


def share_of_matches(coded: Coded) -> float:
    """The share of its bits that are not literals."""
    account = coded.account()
    return 1 - account.parts[0].bits / max(account.payload_bits, 1)


def decode(payload: memoryview, out: memoryview, start: int = 0) -> None:
    """What `out` holds before `start` is the history."""
    scratch = workspace(native.lz.scratch_size(len(out), 0))
    require(native.lz.decode(payload, out, start, scratch, True), "lz")
