"""Cuts the input where its nature changes, and chooses a coding for each part from samples.

Numbers and noise go to the quick codings. Whatever has structure is also sorted, and the sorted
form is kept if it is really smaller.

With `huffman` or `ans` and a dtype, only the layout is chosen.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from entcoder.measures.neighbours import context_saving
from entcoder.methods import coding_module, encode_block, numbers
from entcoder.methods.base import Coded, Job, Settings
from entcoder.methods.estimates import Sample, byte_coding, survey
from entcoder.methods.layouts import PLANE_WIDTHS, Layout
from entcoder.symbols import kind_of

#: Judged as one. It holds whole numbers of every width, and planes of whole segments.
CELL = 3 << 19
_SMALL = 1 << 18  # sorting this takes only milliseconds, so no sample need rule it out
_SPARSE_BITS = 0.5  # below this a byte, a block's tables and states matter, so cells are joined
_REAL_GAIN = 0.004
_NOISE_BITS = 7.8


class _Choice(NamedTuple):
    layout: Layout | None
    layout_cost: float
    #: Less than that if the numbers take so few values that they are best coded as symbols.
    cost: float


def plan(piece: memoryview, settings: Settings) -> Iterator[Job]:
    """Each job is given as soon as it is known, while its block is still in the cache."""
    first = end = 0
    waiting: _Choice | None = None
    for start, end, choice in _judge_cells(piece, settings):
        if first < start and choice is not waiting:
            yield _job(piece[first:start], waiting)
            first = start
        waiting = choice
        if choice is not None and choice.cost >= _SPARSE_BITS:
            yield _job(piece[first:end], choice)
            first = end
    if first < end:
        yield _job(piece[first:], waiting)


def _judge_cells(
    piece: memoryview, settings: Settings
) -> Iterator[tuple[int, int, _Choice | None]]:
    """Each cell's extent and its quick coding, or None if it should also be sorted."""
    seen = np.zeros(1 << (len(piece) >> 8).bit_length(), np.uint32)
    start, choice = 0, None
    while start < len(piece):
        end = len(piece)
        if end - start >= CELL + _SMALL:
            end = start + settings.kind.boundary(piece[start : start + CELL])
        sample = Sample(piece[start:end])
        if choice is None or not _still_suits(choice, sample):
            choice = _choose(sample, settings)
        sort = settings.method == "auto" and _has_structure(
            piece[:end], start, sample, choice, seen
        )
        yield start, end, None if sort else choice
        start = end


def _job(block: memoryview, choice: _Choice | None) -> Job:
    return Job(block, partial(_encode_quickly, choice=choice) if choice else _encode_smallest)


def _encode_smallest(block: memoryview, settings: Settings) -> Coded:
    choice = _choose(Sample(block), settings)
    sorted_: Coded = coding_module("sort").encode(block, settings)
    if 8 * len(sorted_.payload) < 0.7 * choice.cost * len(block):
        return sorted_
    quick = _encode_quickly(block, settings, choice)
    return sorted_ if len(sorted_.payload) < (1 - _REAL_GAIN) * len(quick.payload) else quick


def _encode_quickly(block: memoryview, settings: Settings, choice: _Choice) -> Coded:
    if choice.layout is None or not choice.layout.is_valid(len(block)):
        coding = byte_coding(block, settings.method)
        # A sample can miss a gain of a few thousandths, and this one stores what it cannot shrink.
        return encode_block(block, settings._replace(coding=coding.replace("stored", "huffman")))
    if choice.cost == choice.layout_cost:
        return numbers.encode(block, settings, choice.layout)
    kind = kind_of(dtype=f"{'>' if choice.layout.big_endian else '<'}u{choice.layout.width}")
    method = "ans" if settings.method == "auto" else settings.method
    coded: Coded = coding_module("alphabet").encode(
        block, settings._replace(kind=kind, method=method)
    )
    return coded._replace(account=lambda: coded.account()._replace(tally=None))


def _still_suits(choice: _Choice, sample: Sample) -> bool:
    return math.isclose(sample.cost(choice.layout), choice.layout_cost, rel_tol=0.03, abs_tol=0.03)


def _choose(sample: Sample, settings: Settings) -> _Choice:
    layout, cost = sample.best_layout(settings.kind)
    if layout is not None and layout.width in PLANE_WIDTHS and not layout.skip:
        as_symbols = sample.alphabet_cost(layout.width)
        if as_symbols < 0.95 * cost:
            return _Choice(layout, cost, as_symbols)
    return _Choice(layout, cost, cost)


def _has_structure(
    data: memoryview, start: int, sample: Sample, choice: _Choice, seen: npt.NDArray[np.uint32]
) -> bool:
    """Whether sorting might gain on `data[start:]`."""
    size = len(data) - start
    if size < _SMALL or (choice.layout is None and choice.cost < _NOISE_BITS):
        return True
    # A repeat counts if it is too long to be chance, and it matters if an LZ77 coder could use
    # such repeats to make up for what the layout gains.
    words = min(math.ceil(6 / max(choice.cost, 0.01)), 8)
    repeated: float = survey.repeated_share(data, start, words, seen)
    if choice.layout is None:
        return bool(repeated + survey.plain_bytes(data[start:]) / size > _REAL_GAIN / 2)
    if repeated > (1 - choice.cost / max(sample.plain_cost, 0.01)) / 2:
        return True
    if choice.layout.channels and choice.layout.order:
        return False
    # Wide characters and records also have planes, but their neighbours tell far more.
    streams, _ = sample.streams(choice.layout)
    planes = streams.reshape(choice.layout.streams, -1)
    return choice.cost < 5 and any(context_saving(plane.data) > 0.1 for plane in planes)
