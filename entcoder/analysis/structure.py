"""What a sample of bytes shows beyond its neighbours: widths, repeats, and change along it."""

from typing import NamedTuple

import numpy as np

from entcoder import native
from entcoder.aliases import Integers, Octets
from entcoder.analysis import held_out
from entcoder.symbols import count_bytes
from entcoder.symbols.neighbours import information_from, lag_information

_LAGS = 64
_LAG_WINDOWS, _LAG_WINDOW_BYTES = 32, 1 << 13
_NUMBER_WIDTHS = (2, 4, 8)
_CLEAR_BITS = 0.1  # data that has no width often shows a weaker sign of one than this
_LEAST_FOR_WIDTH = 1024
_MOST_PARTS, _LEAST_PART_BYTES = 128, 512
_CONTROLS = [*range(9), *range(14, 27), *range(28, 32)]  # control characters that text lacks


class Structure(NamedTuple):
    lag_information: list[float]
    lags_are_sampled: bool
    is_text: bool
    width: int | None
    #: Bits per byte saved by coding in columns of that width, and by leaving out long repeats.
    width_saving: float
    repeat_saving: float
    profile: list[float]


def structure_of(sample: Octets, counts: Integers) -> Structure:
    """`counts` has each byte value's count in the whole input."""
    if not len(sample):
        return Structure([], False, False, None, 0.0, 0.0, [])
    windows = _lag_windows(sample)
    lags = lag_information(windows, min(_LAGS, len(windows) // 2))
    is_text = bool(1000 * counts[_CONTROLS].sum() < counts.sum())
    may_have_width = not is_text and len(sample) >= _LEAST_FOR_WIDTH
    width, width_saving = _width(windows, lags) if may_have_width else (None, 0.0)
    return Structure(
        lag_information=lags,
        lags_are_sampled=len(windows) < len(sample),
        is_text=is_text,
        width=width,
        width_saving=width_saving,
        repeat_saving=_repeat_saving(sample, counts),
        profile=_profile(sample),
    )


def _lag_windows(sample: Octets) -> Octets:
    """Windows from all over the sample, joined. They are aligned, so numbers stay aligned too."""
    whole = len(sample) // _LAG_WINDOW_BYTES
    if whole <= _LAG_WINDOWS:
        return sample
    windows = sample[: whole * _LAG_WINDOW_BYTES].reshape(whole, -1)
    return windows[(2 * np.arange(_LAG_WINDOWS) + 1) * whole // (2 * _LAG_WINDOWS)].ravel()


def _width(sample: Octets, lags: list[float]) -> tuple[int | None, float]:
    """The width, if any, and the bits per byte that knowing it saves."""
    # Two signs point to a width: a byte's offset within a number tells about its value, and the
    # information between bytes peaks at the multiples of the width.
    offsets = np.arange(len(sample)).astype(np.uint8)
    by_offset = {
        w: information_from([offsets & np.uint8(w - 1)], sample)[0] for w in _NUMBER_WIDTHS
    }
    rise = {lag: lags[lag - 1] - max(lags[lag - 2], lags[lag]) for lag in range(2, _LAGS)}
    most = max(by_offset.values())
    narrowest = next(width for width, bits in by_offset.items() if bits >= 0.75 * most)
    for width in range(2, _LAGS):
        if min(rise[lag] for lag in range(width, _LAGS, width)[:3]) > _CLEAR_BITS:
            # Among numbers, the first peak can be at half or twice their width, so offsets decide.
            if width in by_offset and most > 2 * _CLEAR_BITS:
                width = narrowest
            return width, max(lags[width - 1], by_offset.get(width, 0.0))
    # Independent numbers make no peaks, so offsets are the only sign. They must then explain most
    # of the information that is left at the longest lag.
    enough = max(0.9 * most, 0.8 * lags[-1], 2 * _CLEAR_BITS)
    return next((found for found in by_offset.items() if found[1] >= enough), (None, 0.0))


def _repeat_saving(sample: Octets, counts: Integers) -> float:
    costs = np.log2(counts.sum() / np.maximum(counts, 1))
    latest = np.zeros(1 << min(len(sample).bit_length(), 18), np.uint32)
    return float(native.analysis.repeat_saving(sample, costs, latest) / len(sample))


def _profile(sample: Octets) -> list[float]:
    """The held-out bits per byte of each successive part."""
    parts = np.array_split(sample, min(max(len(sample) // _LEAST_PART_BYTES, 1), _MOST_PARTS))
    counts = np.array([count_bytes(part.data) for part in parts])
    counts = counts[:, counts.any(axis=0)]  # a byte value that never occurs costs nothing
    chances = held_out.predict(counts, counts.sum(axis=1, keepdims=True), 1 / 256, counts)
    return [float(bits) for bits in held_out.bits(chances, counts)]
