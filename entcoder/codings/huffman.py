"""Huffman coding of bytes, with an optimal code for each segment of a block."""

from array import array
from typing import Any

import numpy as np

from entcoder import native
from entcoder.buffers import payload_room, workspace
from entcoder.codings import Account, Coded, Coding, require
from entcoder.symbols import ByteTally
from entcoder.symbols.entropy import total_information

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
    rows = np.frombuffer(ledger, np.int64).reshape(-1, len(_LEDGER_ROW))
    sums = rows.sum(axis=0) if len(rows) > 1 else rows[0]
    return Account(int(sums[256]), total_information(rows[:, :256]), ByteTally(sums[:256]))


def decode(payload: memoryview, out: memoryview) -> None:
    require(
        payload
        and payload[0] < len(_WORKSPACE)
        and native.huffman.decode(payload, out, workspace(_WORKSPACE[payload[0]])) == len(payload),
        "Huffman",
    )
