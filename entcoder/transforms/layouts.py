"""The ways to lay numbers out as streams of bytes, each of which an order-0 coder then takes."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from entcoder import native

Bytes = npt.NDArray[np.uint8]

PLANE_WIDTHS = (2, 4, 8)
DIFFERENCE_WIDTHS = (1, 2, 3, 4, 8)
MAX_ORDER = native.numbers.MAX_ORDER
FEWEST_NUMBERS = 32
SCALE_SIZE = 17  # of the three 8-byte numbers, the last fits one byte


class Layout(NamedTuple):
    width: int
    #: Bytes before the first whole number.
    skip: int = 0
    big_endian: bool = False
    #: 0 for planes. Otherwise, how many interleaved signals the differences run along.
    channels: int = 0
    #: For planes, the bits to rotate by; for differences, how many times to take them.
    order: int = 0

    @property
    def streams(self) -> int:
        return 1 if self.channels else self.width

    def count(self, size: int) -> int:
        """The whole numbers in a block of this size."""
        return (size - self.skip) // self.width

    def is_valid(self, size: int) -> bool:
        widths, most = (DIFFERENCE_WIDTHS, MAX_ORDER) if self.channels else (PLANE_WIDTHS, 1)
        return self.width in widths and self.order <= most and self.count(size) >= FEWEST_NUMBERS

    def room(self, size: int) -> int:
        """The bytes that `spread` needs."""
        return size + (self.count(size) + 8 if self.channels else 0)

    def spread(self, block: memoryview, out: Bytes) -> tuple[int, bytes]:
        """Write the streams, then the noise bits. Returns their number, and the scale."""
        count = self.count(len(block))
        numbers = block[self.skip :][: count * self.width]
        if self.big_endian:
            numbers = swapped(numbers, self.width).data
        if not self.channels:
            native.numbers.split(numbers, self.width, self.order, out)
            return 0, b""
        scale = np.zeros(3, np.int64)
        arguments = self.width, self.channels, self.order, scale, out, out[count:]
        return native.numbers.tokenize(numbers, *arguments), scale.tobytes()[:SCALE_SIZE]


def swapped(numbers: memoryview, width: int) -> Bytes:
    if width == 3:
        return np.frombuffer(numbers, np.uint8).reshape(-1, 3)[:, ::-1].flatten()
    return np.frombuffer(numbers, f"u{width}").byteswap().view(np.uint8)
