"""Streams of small blocks, in parts that a test can damage one by one."""

import random

from entcoder.codings import huffman, inner
from entcoder.container.blocks import summarize
from entcoder.container.records import STREAM_HEADER
from entcoder.container.writer import Framer

TEXT = bytes(random.Random(0).choices(b"eeeeetttaaoinshr \n", k=2000))


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


class Stream:
    """Made of records, even where the content would fit a short frame."""

    def __init__(self, content, block_size=200):
        framer, self.blocks = Framer(), []
        for start in range(0, len(content), block_size):
            block = memoryview(content)[start : start + block_size]
            coded = inner.encode(block, huffman.encode)
            header = framer.frame(summarize(coded.coding, block, coded.payload))
            self.blocks.append(header.removeprefix(STREAM_HEADER) + coded.payload)
        self.ending = framer.finish().removeprefix(STREAM_HEADER)  # the index and the end record

    @property
    def blob(self):
        return STREAM_HEADER + b"".join(self.blocks) + self.ending

    def position(self, block):
        return len(STREAM_HEADER) + sum(map(len, self.blocks[:block]))
