"""Splits a block into matches, which repeat earlier bytes, and the literals between them."""

from typing import NamedTuple

from entcoder import native
from entcoder.aliases import Array, Int32s
from entcoder.buffers import scratch, zeros
from entcoder.deferred import np

#: Sorting codes a shorter repeat about as well, and keeps its bytes as context for others.
LONG = 256
GREATEST_EFFORT = native.matches.GREATEST_EFFORT
#: A harder search more often leaves a steady distance for a match by chance, as in a counter.
_EFFORT_FOR_ALL = 5
_WORTH_PADDING = 1 << 18  # in a longer block, a few more literals cost less than a copy


class Split(NamedTuple):
    block: memoryview
    #: A row for each match: the run of literals before it, its length and its distance.
    matches: Int32s

    def literals(self) -> memoryview:
        if not len(self.matches):
            return self.block
        runs, lengths = np.ascontiguousarray(self.matches.T[:2], np.uint32)
        literals = scratch(len(self.block) - int(lengths.sum()))
        native.matches.gather_literals(self.block, runs, lengths, literals)
        return literals


def padded(block: memoryview, history: bytes = b"") -> memoryview | bytes:
    """The data to search, which must go on past the block for a match to start near its end."""
    if not history and len(block) >= _WORTH_PADDING:
        return block
    return b"".join([history, block, bytes(native.matches.PADDING)])


def long_repeats(block: memoryview, shortest: int = LONG) -> Split:
    """Repeats of at least `shortest` bytes, however far apart. It looks at one place in 32."""
    table = zeros(4 << (len(block) // 32).bit_length()).cast("I")
    runs, lengths, distances = lists = np.empty((3, len(block) // shortest), np.uint32)
    return _split(
        block, lists, native.matches.find_long(block, table, shortest, runs, lengths, distances)
    )


def all_repeats(block: memoryview) -> Split:
    """Every repeat that is likely to cost less than its bytes."""
    data, effort = padded(block), _EFFORT_FOR_ALL
    memory = np.empty(native.matches.memory_cells(len(block), effort), np.uint32)
    runs, lengths, distances = lists = np.empty((3, _most_sequences(block)), np.uint32)
    native.matches.begin(data, 0, effort, memory)
    count = native.matches.find(data, len(block), effort, memory, runs, lengths, distances)
    return _split(block, lists, count)


def _most_sequences(block: memoryview) -> int:
    return len(block) // native.lz.SHORTEST + native.matches.SPARE_SEQUENCES


def _split(block: memoryview, lists: Array, count: int) -> Split:
    return Split(block, np.ascontiguousarray(lists[:, :count].T, np.int32))
