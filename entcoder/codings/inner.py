"""The byte fields of a payload, and the blocks that one payload holds inside it."""

from collections.abc import Container, Iterable

from entcoder.codings import (
    Coded,
    Coding,
    Decode,
    Encode,
    ans,
    context,
    huffman,
    repeat,
    require,
    stored,
)
from entcoder.symbols import BYTES, Kind

#: The codings of plain bytes, which are all that an inner block can have.
DECODERS: dict[Coding, Decode] = {
    Coding.STORED: stored.decode,
    Coding.REPEAT: repeat.decode,
    Coding.HUFFMAN: huffman.decode,
    Coding.ANS: ans.decode,
    Coding.CONTEXT: context.decode,
}


def encode(
    block: memoryview, coder: Encode, kind: Kind = BYTES, *, may_repeat: bool = True
) -> Coded:
    """The block as `coder` codes it, unless it is one byte repeated or would not shrink."""
    if not block:
        return stored.encode(block, kind)
    if may_repeat and repeat.fits(block):
        return repeat.encode(block)
    coded = coder(block)
    return coded if len(coded.payload) < len(block) else stored.encode(block, kind)


def triples(numbers: Iterable[int]) -> bytes:
    """Three bytes hold any size or count within a block."""
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def label(inner: Coded) -> bytes:
    """The coding and the size of an inner block."""
    return bytes([inner.coding]) + triples([len(inner.payload)])


class Fields:
    """Reads a payload from the front, and refuses one that ends too soon."""

    def __init__(self, payload: memoryview, coding: str) -> None:
        self.rest, self._coding = payload, coding

    def take(self, size: int) -> memoryview:
        require(size <= len(self.rest), self._coding)
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def label(self, allowed: Container[Coding]) -> tuple[Coding, int]:
        size, coding = divmod(self.number(4), 256)
        require(coding in allowed, self._coding)
        return Coding(coding), size

    def decode(self, coding: Coding, size: int, out: memoryview) -> None:
        """Fill `out` from the inner block that comes next."""
        require(out or coding == Coding.STORED, self._coding)
        DECODERS[coding](self.take(size), out)
