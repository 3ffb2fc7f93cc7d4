"""Characters and words. A symbol is a `str`, with a byte that is not UTF-8 as U+DC80 to U+DCFF."""

from entcoder import native
from entcoder.deferred import np
from entcoder.symbols.lexicon import Sizes
from entcoder.symbols.spelled import Spelled


class _Text(Spelled):
    def __reduce__(self) -> str:
        return type(self).__name__.upper()  # the one instance

    def symbol(self, spelling: bytes) -> str:
        return spelling.decode("utf-8", "surrogateescape")


class Characters(_Text):
    """UTF-8 sequences. A byte that is in no well-formed sequence is a symbol of its own."""

    name = "char"
    longest = 4

    def boundary(self, block: memoryview) -> int:
        # Hold back a sequence whose first byte calls for more bytes than the block has left.
        for held, lead_of_longer in (1, 0xC0), (2, 0xE0), (3, 0xF0):
            if held < len(block) and block[-held] >= lead_of_longer:
                return len(block) - held
        return len(block)

    def split(self, block: memoryview) -> Sizes:
        sizes = np.empty(len(block), np.int32)
        return sizes[: native.text.split_characters(block, sizes)]


class Words(_Text):
    """Runs of ASCII letters, digits and bytes above 127, and the runs of other bytes between."""

    name = "word"
    longest = 255

    def boundary(self, block: memoryview) -> int:
        unfinished: int = (len(block) - native.text.last_run(block)) % self.longest
        return len(block) - unfinished or len(block)

    def split(self, block: memoryview) -> Sizes:
        sizes = np.empty(len(block), np.int32)
        return sizes[: native.text.split_words(block, self.longest, sizes)]


CHARACTERS, WORDS = Characters(), Words()
