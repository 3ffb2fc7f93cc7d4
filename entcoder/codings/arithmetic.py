"""An arithmetic-coded stream, which kernels write or read a slice of work at a time."""

from collections.abc import Callable

from entcoder import native, progress
from entcoder.codings import require
from entcoder.deferred import np


class ArithmeticStream:
    """A coder's words and its state. If it runs past `words`, it only counts the further ones."""

    def __init__(self, words: memoryview, coding: str) -> None:
        self.bytes, self._coding = words, coding
        self.words = words[: len(words) // 4 * 4].cast("I")
        self.state = np.zeros(native.arithmetic.CELLS, np.int64)

    @property
    def size(self) -> int:
        return 4 * int(self.state[native.arithmetic.WORDS_USED])

    def run(self, kernel: Callable[..., int], size: int, step: int, *arguments: object) -> None:
        """Code `size` bytes. Between steps, progress is shown and the work can be stopped."""
        run, done = progress.current.get() or progress.Progress(), 0
        try:
            while done < size and self.size <= len(self.bytes):
                if run.cancelled:
                    raise InterruptedError("the block is no longer wanted")
                run.blocks[self] = at = done
                done = kernel(self.state, self.words, at, min(at + step, size), *arguments)
                require(done > at, self._coding)
        finally:
            run.blocks.pop(self, None)

    def require_end(self, leaving: int = 0) -> None:
        """A decoder must have used all but `leaving` bytes, and have no offset left over."""
        offset = self.state[native.arithmetic.OFFSET]
        require(self.size + leaving == len(self.bytes) and not offset, self._coding)
