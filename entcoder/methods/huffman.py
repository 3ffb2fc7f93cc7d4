"""Huffman coding of bytes, with an optimal code for each segment of a block."""

from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder.measures.counts import total_information
from entcoder.methods.base import Account, Coded, Coding, Settings, require
from entcoder.native import Kernels
from entcoder.symbols import BYTES, ByteTally

#: A segment and its lists fit the second-level cache, and its table costs about 0.1%.
SEGMENT_LOG = 17
_MAX_SEGMENT_LOG = 20
_encoder, _decoder = Kernels("huffman.encode"), Kernels("huffman.decode")


def encode(block: memoryview, settings: Settings) -> Coded:
    segments = (len(block) - 1 >> SEGMENT_LOG) + 1
    payload = np.empty(len(block) + segments + 16, np.uint8)
    ledger = np.empty((segments, 257), np.int64)
    size = _encoder.encode(block, SEGMENT_LOG, payload, ledger, _scratch(block, SEGMENT_LOG))

    def account() -> Account:
        sums = ledger.sum(axis=0) if segments > 1 else ledger[0]
        tally = ByteTally(sums[:256]) if settings.kind is BYTES else None
        return Account(int(sums[256]), total_information(ledger[:, :256]), tally)

    return Coded(Coding.HUFFMAN, payload.data[:size], account)


def decode(payload: memoryview, out: memoryview) -> None:
    require(payload and payload[0] <= _MAX_SEGMENT_LOG, "Huffman")
    require(_decoder.decode(payload, out, _scratch(out, payload[0])) == len(payload), "Huffman")


def _scratch(block: memoryview, segment_log: int) -> npt.NDArray[Any]:
    """Room for two levels of the tree's lists, and for the gaps between them."""
    return np.empty(2 * min(len(block), 1 << segment_log) + 100_000, np.uint8)
