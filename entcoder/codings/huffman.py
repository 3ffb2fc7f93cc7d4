"""Huffman coding of bytes, with an optimal code for each segment of a block."""

from array import array
from typing import Any

from entcoder import native
from entcoder.buffers import payload_room, workspace
from entcoder.codings import Account, Coded, Coding, require
from entcoder.symbols import ByteTally

#: A segment and its lists fit the second-level cache, and its table costs about 0.1%.
SEGMENT_LOG = 17
# Each of these spares a small call some time. An `array` is far quicker to make than NumPy's.
_LEDGER_ROW: Any = array("q", [0] * native.huffman.LEDGER_ROW)
_HUFFMAN = Coding.HUFFMAN
#: For each length of segment, room for two levels of the tree's lists and the gaps between them.
_WORKSPACE = [
    (2 << log) + native.huffman.SCRATCH_SLACK for log in range(native.huffman.MAX_SEGMENT_LOG + 1)
]


def encode(block: memoryview) -> Coded:
    segments = ((len(block) - 1) >> SEGMENT_LOG) + 1
    payload, ledger = payload_room(len(block) + segments + 16), _LEDGER_ROW * segments
    lists = workspace(_WORKSPACE[SEGMENT_LOG])
    size = native.huffman.encode(block, SEGMENT_LOG, payload, ledger, lists)
    return tuple.__new__(Coded, (_HUFFMAN, payload[:size], lambda: _account(ledger)))  # for speed


def _account(ledger: Any) -> Account:
    row = len(_LEDGER_ROW)  # a segment's counts, and then its bits
    bound_bits = native.entropy.byte_information(ledger, row)
    return Account(sum(ledger[256::row]), bound_bits, ByteTally(ledger, row))


def decode(payload: memoryview, out: memoryview) -> None:
    require(
        payload
        and payload[0] < len(_WORKSPACE)
        and native.huffman.decode(payload, out, workspace(_WORKSPACE[payload[0]])) == len(payload),
        "Huffman",
    )
