"""Cuts the input where its nature changes, and chooses a coding for each part.

Samples give each cell a quick choice: numbers, or bytes by their frequencies alone. If the cell
may have repeats or context that this would miss, it is joined to its like neighbours and goes to
`structured`, which measures what the slower codings really save.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.codings import Coded, Encode, huffman, stored
from entcoder.planning import numeric, structured
from entcoder.planning.estimates import Sample
from entcoder.planning.savings import context_saving
from entcoder.planning.settings import ORDER_0, Settings
from entcoder.planning.structured import REAL_GAIN, Quick
from entcoder.symbols import Kind
from entcoder.symbols.elements import Elements

#: Judged as one. It holds whole numbers of every width, and planes of whole segments.
CELL = 3 << 19
_SHORTEST_CELL = 1 << 18  # a shorter end stays with the cell before it
_SPARSE_BITS = 0.5  # below this a byte, a block's tables matter, so cells are joined
_TELLING_BITS = 64  # a repeat of so much information is no accident
_NOISE_BITS = 7.8
_TOO_SHORT_TO_JUDGE = 3 << 10


class _Verdict(NamedTuple):
    #: None for plain bytes.
    numbers: numeric.Choice | None
    is_structured: bool


def plan(piece: memoryview, settings: Settings) -> Iterator[tuple[memoryview, Encode]]:
    """Each block is given as soon as it is known, while it is still in the cache."""
    first, waiting = 0, None
    for start, end, verdict, quick in _judge_cells(piece, settings):
        if waiting and (waiting[0].numbers is not verdict.numbers or waiting[0] != verdict):
            yield piece[first:start], _encoder(*waiting, settings)
            first = start
        waiting = verdict, quick
        if end == len(piece) or not (verdict.is_structured or _joins(verdict, quick)):
            yield piece[first:end], _encoder(*waiting, settings)
            first, waiting = end, None


def _joins(verdict: _Verdict, quick: Quick) -> bool:
    return verdict.numbers.joins if verdict.numbers else quick.cost < _SPARSE_BITS


def _encoder(verdict: _Verdict, quick: Quick, settings: Settings) -> Encode:
    if verdict.is_structured:
        return partial(structured.encode, quick=quick, settings=settings)
    return quick.encode


def _judge_cells(
    piece: memoryview, settings: Settings
) -> Iterator[tuple[int, int, _Verdict, Quick]]:
    seen = np.zeros(1 << (len(piece) >> 8).bit_length(), np.uint32)
    is_typed, may_match = isinstance(settings.kind, Elements), settings.method not in ORDER_0
    numbers, near = None, False
    for start, end in _cells(piece, settings.kind):
        cell, previous = piece[start:end], numbers
        sample = None if is_typed or previous else Sample(cell)
        numbers = None if sample and sample.is_text else numeric.choose(cell, settings, previous)
        if numbers and numbers.is_final:
            yield start, end, _Verdict(numbers, False), Quick(numbers.encode, 0, 0)
            continue
        if near or numbers is None or numbers is not previous:
            sample = sample or Sample(cell)
            quick = _quick_choice(sample, numbers, settings)
            near = may_match and _has_near_structure(cell, sample, quick, settings)
        far = may_match and not near and _has_far_repeats(piece[:end], start, quick, seen)
        if start == 0 and numbers and numbers.finds_repeats:  # they all lie within this block
            far = False
        yield start, end, _Verdict(numbers, near or far), quick


def _cells(piece: memoryview, kind: Kind) -> Iterator[tuple[int, int]]:
    start = 0
    while len(piece) - start >= CELL + _SHORTEST_CELL:
        end = start + kind.boundary(piece[start : start + CELL])
        yield start, end
        start = end
    yield start, len(piece)


def _quick_choice(sample: Sample, numbers: numeric.Choice | None, settings: Settings) -> Quick:
    if numbers:
        return Quick(numbers.encode, numbers.cost, sample.plain_cost)
    return Quick(partial(_as_bytes, sample, settings.method), sample.plain_cost, sample.plain_cost)


def _as_bytes(sample: Sample, method: str, block: memoryview) -> Coded:
    coder = sample.byte_coding(method)
    # A sample can miss a gain of a few thousandths, and Huffman stores what it cannot shrink.
    return (huffman.encode if coder is stored.encode else coder)(block)


def _has_near_structure(cell: memoryview, sample: Sample, quick: Quick, settings: Settings) -> bool:
    """Whether neighbouring bytes may say more than the quick choice makes use of.

    A few matches in a sample are enough. A whole cell has more, and may be less even than it looks.
    """
    if len(cell) < _TOO_SHORT_TO_JUDGE or sample.matched_share < 0.99:
        return True
    is_bytes = quick.cost == quick.plain_cost < _NOISE_BITS
    return is_bytes and settings.method == "auto" and context_saving(cell) > 0.03


def _has_far_repeats(
    data: memoryview, start: int, quick: Quick, seen: npt.NDArray[np.uint32]
) -> bool:
    """Whether enough of `data[start:]` repeats something earlier, for too long to be chance."""
    words = min(math.ceil(_TELLING_BITS / 8 / max(quick.cost, 0.01)), 128)
    gain = 1 - quick.cost / max(quick.plain_cost, 0.01)  # which matches would have to make up for
    share = native.survey.repeated_share(data, start, words, gain > 0, seen)
    if quick.cost >= _NOISE_BITS:
        # As between the members of an archive, where several bytes shrink for each that is seen.
        share += 4 * native.survey.plain_bytes(data[start:]) / (len(data) - start)
    return share > max(gain, REAL_GAIN) / 2
