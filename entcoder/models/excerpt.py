"""A bounded, even selection from any amount of samples."""

from entcoder import native

_MOST_BYTES = 8 << 20  # a dictionary is tens of kilobytes, and learns no more from more


class Excerpt:
    """Samples, cut into records. Whenever those grow too large, every other one is dropped."""

    def __init__(self) -> None:
        self.records: list[bytes] = []
        self._size = self._seen = 0
        self._stride = 1
        self.was_cut = False

    def add(self, sample: memoryview) -> None:
        longest = native.lz.LONGEST_RECORD
        self.was_cut |= len(sample) > longest
        for start in range(0, len(sample), longest):
            if self._seen % self._stride == 0:
                self.records.append(bytes(sample[start : start + longest]))
                self._size += len(self.records[-1])
            self._seen += 1
            if self._size > _MOST_BYTES:
                self.records, self._stride = self.records[::2], 2 * self._stride
                self._size = sum(map(len, self.records))
