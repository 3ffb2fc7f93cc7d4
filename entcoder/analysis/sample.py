"""A bounded, evenly spread and repeatable sample of a stream whose length is not known."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import xxhash

Symbols = npt.NDArray[np.unsignedinteger[Any]]

WINDOW = 1 << 14
MOST_WINDOWS = 512


class StreamSample(NamedTuple):
    #: Runs of consecutive symbols, in order: the whole stream as one row, if it fitted.
    rows: Symbols
    #: How many symbols the stream has.
    size: int

    @property
    def is_whole(self) -> bool:
        return self.rows.size == self.size


def sampled_rows(size: int) -> list[range]:
    """Which symbols a `Sampler` has kept by the end of a stream of `size` of them."""
    doublings = (max(size - 1, 0) // (WINDOW * MOST_WINDOWS)).bit_length()
    if not doublings:
        return [range(size)]
    starts = (_window_start(stretch, doublings) for stretch in range(MOST_WINDOWS))
    return [range(start, start + WINDOW) for start in starts if start + WINDOW <= size]


class Sampler:
    """Keeps one window from each of up to `MOST_WINDOWS` equal stretches of the stream.

    When the stream outgrows them, stretches are joined in pairs and half of the windows dropped.
    """

    def __init__(self, dtype: npt.DTypeLike) -> None:
        self._windows: list[Symbols] = []
        self._unfinished: Symbols = np.empty(0, dtype)  # the start of the next window
        self._doublings = 0
        self.size = 0

    def add(self, symbols: Symbols) -> None:
        start, self.size = self.size, self.size + len(symbols)
        while (wanted := self._next_start()) < self.size:
            if len(self._windows) == MOST_WINDOWS:
                self._drop_half()
                continue
            part = symbols[max(wanted - start, 0) : wanted + WINDOW - start]
            self._unfinished = np.concatenate([self._unfinished, part])
            if len(self._unfinished) < WINDOW:
                return
            self._windows.append(self._unfinished)
            self._unfinished = self._unfinished[:0]

    def sample(self) -> StreamSample:
        if self._doublings:
            return StreamSample(np.stack(self._windows), self.size)
        whole = np.concatenate([*self._windows, self._unfinished])
        return StreamSample(whole[np.newaxis], self.size)

    def _next_start(self) -> int:
        stretch = len(self._windows)
        if stretch == MOST_WINDOWS:
            return (WINDOW * stretch) << self._doublings
        return _window_start(stretch, self._doublings)

    def _drop_half(self) -> None:
        self._doublings += 1
        kept = (_kept_half(stretch, self._doublings) for stretch in range(MOST_WINDOWS // 2))
        self._windows = [self._windows[half] for half in kept]


def _window_start(stretch: int, doublings: int) -> int:
    for doubling in range(doublings, 0, -1):
        stretch = _kept_half(stretch, doubling)
    return WINDOW * stretch


def _kept_half(stretch: int, doubling: int) -> int:
    """Which half's window a joined stretch keeps. A fixed choice could miss parts that recur."""
    return 2 * stretch + (xxhash.xxh3_64_intdigest(b"%d" % stretch, doubling) & 1)
