"""Huffman coding of bytes, with an optimal code for each segment of a block."""

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.codings import Account, Coded, Coding, require
from entcoder.measures.counts import total_information
from entcoder.symbols import ByteTally

#: A segment and its lists fit the second-level cache, and its table costs about 0.1%.
SEGMENT_LOG = 17


def encode(block: memoryview) -> Coded:
    segments = ((len(block) - 1) >> SEGMENT_LOG) + 1
    payload = np.empty(len(block) + segments + 16, np.uint8)
    ledger = np.empty((segments, native.huffman.LEDGER_ROW), np.int64)
    size = native.huffman.encode(block, SEGMENT_LOG, payload, ledger, _scratch(block, SEGMENT_LOG))

    def account() -> Account:
        sums = ledger.sum(axis=0) if segments > 1 else ledger[0]
        return Account(int(sums[256]), total_information(ledger[:, :256]), ByteTally(sums[:256]))

    return Coded(Coding.HUFFMAN, payload.data[:size], account)


def decode(payload: memoryview, out: memoryview) -> None:
    require(payload and payload[0] <= native.huffman.MAX_SEGMENT_LOG, "Huffman")
    require(
        native.huffman.decode(payload, out, _scratch(out, payload[0])) == len(payload), "Huffman"
    )


def _scratch(block: memoryview, segment_log: int) -> npt.NDArray[np.uint8]:
    """Room for two levels of the tree's lists, and for the gaps between them."""
    return np.empty(2 * min(len(block), 1 << segment_log) + native.huffman.SCRATCH_SLACK, np.uint8)
