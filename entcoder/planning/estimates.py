"""What coding would cost, going by a small sample that is spread over the data."""

import math
from collections.abc import Iterator

import numpy as np

from entcoder import native
from entcoder.buffers import equal_parts
from entcoder.codings import Encode, ans, huffman, stored
from entcoder.forks import cached_property
from entcoder.planning.settings import ORDER_0
from entcoder.symbols import Kind
from entcoder.symbols.elements import Elements
from entcoder.transforms.layouts import DIFFERENCE_WIDTHS, MAX_ORDER, PLANE_WIDTHS, Bytes, Layout

_WINDOWS = 8
_WINDOW_BYTES = 1536
_COMMON_PERIOD = 48  # of the usual widths and channels, so that windows join in step
#: A later candidate must be this much smaller: samples are noisy, and the earlier is the quicker.
_CLEAR_GAIN = 0.985
_NOISE_BITS = 7.95
_STATE_BITS = 400  # what rANS spends on a stream, however short


class Sample:
    """Costs are in bits per byte."""

    def __init__(self, data: memoryview) -> None:
        self._whole_size = len(data)
        parts = equal_parts(data, _WINDOWS, _COMMON_PERIOD)
        self.data = (
            parts[:, :_WINDOW_BYTES].ravel().data if parts.shape[1] > _WINDOW_BYTES else data
        )

    @cached_property
    def plain_cost(self) -> float:
        """Of coding the bytes as they are."""
        return float(native.survey.ideal_bits(self.data, 1) / len(self.data))

    def cost(self, layout: Layout | None) -> float:
        if layout is None:
            return self.plain_cost
        if not layout.is_valid(len(self.data)):
            return math.inf
        streams, noise_bits = self.streams(layout)
        bits = native.survey.ideal_bits(streams, layout.streams) + noise_bits
        return bits / (layout.count(len(self.data)) * layout.width)

    def streams(self, layout: Layout) -> tuple[Bytes, int]:
        room = np.empty(layout.room(len(self.data)), np.uint8)
        noise_bits, _ = layout.spread(self.data, room)
        return room[: layout.streams * layout.count(len(self.data))], noise_bits

    def has_noise_plane(self, layout: Layout) -> bool:
        """As real floats have, and records, wide characters and small alphabets do not."""
        if layout.channels:
            return False
        planes = self.streams(layout)[0].reshape(layout.streams, -1)
        return any(native.survey.ideal_bits(plane, 1) > 7.9 * len(plane) for plane in planes)

    def alphabet_cost(self, width: int) -> float:
        """Of coding whole numbers as symbols, alphabet included, if enough of them recur."""
        numbers = np.frombuffer(self.data, f"u{width}", len(self.data) // width)
        counts = np.unique(numbers.astype(f"u{max(width, 4)}"), return_counts=True)[1]
        # Good and Turing: symbols seen once stand for the share of those not seen.
        seen = 1 - int(np.count_nonzero(counts == 1)) / len(numbers)
        if seen < 0.2:
            return math.inf
        bits = native.survey.information_bits(counts)
        alphabet_cost = 8 * width * len(counts) / seen**2 / self._whole_size
        return (bits + 4 * (1 - seen) * len(numbers)) / numbers.nbytes + alphabet_cost

    def byte_coding(self, method: str, other_bits_per_byte: float = 0) -> Encode:
        """The quickest coding that comes close to the best for the bytes as they are.

        Differences are judged against the whole block, which has so many other bits for each.
        """
        whole = (self.plain_cost + other_bits_per_byte) * len(self.data)
        if (8 - self.plain_cost) * len(self.data) < 0.004 * whole:
            return stored.encode
        if method in ORDER_0:
            return ORDER_0[method]
        states = _STATE_BITS * len(self.data) / self._whole_size
        gain = native.survey.huffman_loss(self.data) - states
        return ans.encode if gain > 0.01 * whole else huffman.encode

    def best_layout(self, kind: Kind) -> tuple[Layout | None, float]:
        """None if the bytes are best coded as they are."""
        if isinstance(kind, Elements) and (width := _width_of(kind)) in DIFFERENCE_WIDTHS:
            # Elements stay whole even where their bytes alone would do as well.
            best, least = None, self.plain_cost if width == 1 else math.inf
            candidates = self._known(Layout(width, 0, kind.big_endian), kind)
        else:
            best, least = None, self.plain_cost
            candidates = self._guessed()
        for layout, cost in candidates:
            if cost < _CLEAR_GAIN * least:
                best, least = layout, cost
        return best, least if best else self.plain_cost

    def _known(self, plain: Layout, kind: Elements) -> Iterator[tuple[Layout, float]]:
        if kind.number in ("float", "complex"):
            yield from self._planes(plain)
            yield from self._differences([plain._replace(channels=kind.itemsize // plain.width)])
            return
        direct = plain._replace(channels=1)
        yield direct, self.cost(direct)
        yield from self._planes(plain)
        yield from self._differences([plain._replace(channels=count) for count in (1, 2, 3, 4)])

    def _guessed(self) -> Iterator[tuple[Layout, float]]:
        period, signals = self._period(), []
        if period > 1:
            for skip in dict.fromkeys([self._first_low_byte(period), 0]):
                yield from self._planes(Layout(period, skip))
                shapes = (period, 1), (period, 2), (period, 3), (period // 2, 2)
                signals += [Layout(width, skip % width, channels=count) for width, count in shapes]
            signals += [Layout(period, big_endian=True, channels=1), Layout(1, channels=4)]
        if self.plain_cost < _NOISE_BITS and self.cost(Layout(8)) > 0.93 * self.plain_cost:
            # Signals of 8 or 24 bits, whose planes hardly differ.
            signals += [Layout(1, channels=count) for count in (1, 3)]
            signals += [Layout(3, skip, channels=2) for skip in range(3)]
        if signals:
            yield from self._differences(signals)

    def _period(self) -> int:
        """The fewest planes that gain nearly all that eight do."""
        enough = self.cost(Layout(8)) + 0.03
        if self.plain_cost <= enough:
            return 1
        return next(width for width in PLANE_WIDTHS if self.cost(Layout(width)) <= enough)

    def _first_low_byte(self, width: int) -> int:
        """A number's top byte is its most predictable, and the next one's low byte the least."""
        streams, _ = self.streams(Layout(width))
        bits = [native.survey.ideal_bits(plane, 1) for plane in streams.reshape(width, -1)]
        return max(range(width), key=lambda column: bits[column] - bits[column - 1])

    def _planes(self, layout: Layout) -> Iterator[tuple[Layout, float]]:
        for rotation in (1, 0):
            rotated = layout._replace(order=rotation)
            yield rotated, self.cost(rotated)

    def _differences(self, signals: list[Layout]) -> Iterator[tuple[Layout, float]]:
        """First differences of each, then higher orders of the best, for as long as each gains."""
        firsts = [signal._replace(order=1) for signal in signals]
        costs = [*map(self.cost, firsts)]
        yield from zip(firsts, costs, strict=True)
        previous, cost = self.plain_cost, min(costs)
        layout = firsts[costs.index(cost)]
        while cost < 0.97 * previous and layout.order < MAX_ORDER:
            layout = layout._replace(order=layout.order + 1)
            previous, cost = cost, self.cost(layout)
            yield layout, cost


def _width_of(kind: Elements) -> int:
    return {"complex": kind.itemsize // 2, "other": 0}.get(kind.number, kind.itemsize)
