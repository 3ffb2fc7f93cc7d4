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

from entcoder import native
from entcoder.codings import (
    Coded,
    Encode,
    alphabet,
    ans,
    context,
    huffman,
    inner,
    numbers,
    sort,
    stored,
)
from entcoder.planning.estimates import Sample, lz77_cost, stretches
from entcoder.planning.savings import context_saving
from entcoder.planning.settings import ORDER_0, Settings
from entcoder.symbols import kind_of
from entcoder.symbols.elements import Elements
from entcoder.transforms.layouts import PLANE_WIDTHS, Layout

#: Judged as one. It holds whole numbers of every width, and planes of whole segments.
CELL = 3 << 19
_SMALL = 1 << 18  # sorting this takes only milliseconds, so no sample need rule it out
_SPARSE_BITS = 0.5  # below this a byte, a block's tables and states matter, so cells are joined
_REAL_GAIN = 0.004
_SOME_CONTEXT = 0.03
_TELLING_BITS = 64  # of information, in a repeat
_NOISE_BITS = 7.8
_WORTH_A_CONTEXT = 0.08  # of the block's size, for about half the speed
_NEAR = 1.2  # samples can be off by about this much


class _Choice(NamedTuple):
    layout: Layout | None
    layout_cost: float
    #: Less than that if the numbers take so few values that they are best coded as symbols.
    cost: float

    @property
    def as_symbols(self) -> bool:
        return self.cost != self.layout_cost


def plan(piece: memoryview, settings: Settings) -> Iterator[tuple[memoryview, Encode]]:
    """Each job is given as soon as it is known, while its block is still in the cache.

    Like cells are joined where that pays: for sorting, for an alphabet, and for sparse data.
    """
    if len(piece) < _SMALL and settings.method == "auto" and not _is_typed(settings):
        yield _job(piece, settings, None)
        return
    first = end = 0
    waiting: _Choice | None = None
    for start, end, choice in _judge_cells(piece, settings):
        if first < start and choice is not waiting:
            yield _job(piece[first:start], settings, waiting)
            first = start
        waiting = choice
        if choice is not None and not choice.as_symbols and choice.cost >= _SPARSE_BITS:
            yield _job(piece[first:end], settings, choice)
            first = end
    if first < end:
        yield _job(piece[first:], settings, waiting)


def _judge_cells(
    piece: memoryview, settings: Settings
) -> Iterator[tuple[int, int, _Choice | None]]:
    """Each cell's extent and its quick coding, or None if it should also be sorted."""
    may_sort, untyped = settings.method == "auto", not _is_typed(settings)
    seen = np.zeros(1 << (len(piece) >> 8).bit_length(), np.uint32)
    start, choice, structured = 0, None, False
    while start < len(piece):
        end = len(piece)
        if end - start >= CELL + _SMALL:
            end = start + settings.kind.boundary(piece[start : start + CELL])
        sample = Sample(cell := piece[start:end])
        if choice is None or not _still_suits(choice, sample):
            choice = _choose(sample, settings)
            structured = may_sort and (
                (untyped and _is_unsure(cell, sample, choice))
                or _suits_sorting(cell, sample, choice, untyped)
            )
        sorting = structured or (
            may_sort and _has_repeats(piece[:end], start, sample, choice, seen)
        )
        yield start, end, None if sorting else choice
        start = end


def _is_typed(settings: Settings) -> bool:
    return isinstance(settings.kind, Elements)


def _job(
    block: memoryview, settings: Settings, choice: _Choice | None
) -> tuple[memoryview, Encode]:
    encode = partial(_encode_as_judged, choice=choice) if choice else _encode_smallest
    return block, partial(encode, settings=settings)


def _encode_smallest(block: memoryview, settings: Settings) -> Coded:
    choice = _choose(Sample(block), settings)
    sorted_ = sort.encode(block)
    if 8 * len(sorted_.payload) < 0.7 * choice.cost * len(block):
        return sorted_
    return _smaller(_encode_quickly(block, settings, choice), sorted_)


def _encode_as_judged(block: memoryview, settings: Settings, choice: _Choice) -> Coded:
    quick = _encode_quickly(block, settings, choice)
    misjudged = 8 * len(quick.payload) > _NEAR * max(choice.cost, _SPARSE_BITS) * len(block)
    if misjudged and settings.method == "auto":
        return _smaller(quick, sort.encode(block))
    return quick


def _smaller(quick: Coded, sorted_: Coded) -> Coded:
    return sorted_ if len(sorted_.payload) < (1 - _REAL_GAIN) * len(quick.payload) else quick


def _encode_quickly(block: memoryview, settings: Settings, choice: _Choice) -> Coded:
    if choice.layout is None or not choice.layout.is_valid(len(block)):
        coder = Sample(block).byte_coding(settings.method)
        # A sample can miss a gain of a few thousandths, and Huffman stores what it cannot shrink.
        return inner.encode(
            block, huffman.encode if coder is stored.encode else coder, settings.kind
        )
    if not choice.as_symbols:
        return numbers.encode(block, choice.layout, partial(_stream_coder, settings, choice.layout))
    kind = kind_of(dtype=f"{'>' if choice.layout.big_endian else '<'}u{choice.layout.width}")
    return alphabet.encode(block, kind, ORDER_0.get(settings.method, ans.encode))


def _stream_coder(
    settings: Settings, layout: Layout, stream: memoryview, other_bits: float
) -> Encode:
    sample = Sample(stream)
    if settings.method == "auto" and layout.channels:
        # In a signal, a large difference is mostly followed by another.
        bits = sample.plain_cost
        if context_saving(stream) * bits > _WORTH_A_CONTEXT * (bits + other_bits):
            return context.encode
    return sample.byte_coding(settings.method, other_bits)


def _still_suits(choice: _Choice, sample: Sample) -> bool:
    return math.isclose(sample.cost(choice.layout), choice.layout_cost, rel_tol=0.03, abs_tol=0.03)


def _choose(sample: Sample, settings: Settings) -> _Choice:
    layout, cost = sample.best_layout(settings.kind)
    whole = layout is not None and layout.width in PLANE_WIDTHS and not layout.skip
    if layout is not None and whole and not (layout.width == 2 and sample.has_noise_plane(layout)):
        alphabet_cost = sample.alphabet_cost(layout.width)
        if alphabet_cost < 0.95 * cost:
            return _Choice(layout, cost, alphabet_cost)
    return _Choice(layout, cost, cost)


def _is_unsure(cell: memoryview, sample: Sample, choice: _Choice) -> bool:
    """With no dtype, only floats, signals and longer noise are known by a sample."""
    layout = choice.layout
    if layout is None:
        return len(cell) < 4 * _SMALL or choice.cost < _SPARSE_BITS
    is_signal = layout.channels and layout.order
    is_clear = not choice.as_symbols and choice.cost < 0.95 * sample.plain_cost
    familiar = is_clear and (is_signal or sample.has_noise_plane(layout))
    return choice.cost < _SPARSE_BITS or not familiar


def _suits_sorting(cell: memoryview, sample: Sample, choice: _Choice, untyped: bool) -> bool:
    """Whether neighbouring bytes say more than the quick coding makes use of."""
    if choice.layout is None:
        return choice.cost < _NOISE_BITS and context_saving(cell) > _SOME_CONTEXT
    if sample.has_noise_plane(choice.layout):
        return False
    long = Sample(stretches(cell))
    quick = long.cost(choice.layout) * choice.cost / max(choice.layout_cost, 0.01)
    # A signal that is known to be one, and smooth, gets no benefit of the doubt.
    near = _NEAR if untyped or choice.layout.order < 2 else 1
    return lz77_cost(long.data) < min(near * quick, (1 - _SOME_CONTEXT) * long.plain_cost)


def _has_repeats(
    data: memoryview, start: int, sample: Sample, choice: _Choice, seen: npt.NDArray[np.uint32]
) -> bool:
    """Whether enough of `data[start:]` repeats something earlier, for too long to be chance."""
    words = min(math.ceil(_TELLING_BITS / 8 / max(choice.cost, 0.01)), 128)
    even = choice.layout is not None and choice.layout.width % 2 == 0
    share = native.survey.repeated_share(data, start, words, even, seen)
    if choice.layout is not None:  # then copies would have to make up for what the layout gains
        return share > max((1 - choice.cost / max(sample.plain_cost, 0.01)) / 2, _REAL_GAIN)
    if choice.cost >= _NOISE_BITS:
        # As between the members of an archive, where several bytes shrink for each that is seen.
        share += 4 * native.survey.plain_bytes(data[start:]) / (len(data) - start)
    return share > _REAL_GAIN / 2
