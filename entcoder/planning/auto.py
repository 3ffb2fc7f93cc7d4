"""Cuts the input where its nature changes, and chooses a coding for each part.

A sample says whether a cell is made of numbers. Numbers that show no repeats go straight to their
coding. Any other cell is joined to its like neighbours and goes to `structured`, which measures
what matches and sorting really save.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from entcoder import native
from entcoder.buffers import equal_parts
from entcoder.codings import Job
from entcoder.planning import numeric, structured
from entcoder.planning.estimates import Sample, repeated_share, table_for
from entcoder.planning.settings import ORDER_0, Settings
from entcoder.planning.structured import NOISE_BITS, REAL_GAIN, Quick
from entcoder.symbols import Kind
from entcoder.symbols.elements import Elements

#: Judged as one. It holds whole numbers of every width, and planes of whole segments.
CELL = 3 << 19
_SHORTEST_CELL = 1 << 18  # a shorter end stays with the cell before it
_SHORT_TEXT = 1 << 16  # bytes with no zero among them, which are taken for text unseen


class _Nature(NamedTuple):
    """Neighbouring cells of one nature can share a block."""

    #: None for plain bytes.
    numbers: numeric.Choice | None
    is_structured: bool
    #: Noise is kept apart from what is sorted, which it would only slow.
    is_noise: bool = False


def plan(piece: memoryview, settings: Settings) -> Iterator[Job]:
    """Each block is given as soon as it is known, while it is still in the cache."""
    first, waiting = 0, None
    for start, end, nature, quick in _judge_cells(piece, settings):
        if waiting and waiting[0] != nature:
            yield _job(piece[first:start], *waiting, settings)
            first = start
        waiting = nature, quick
        if end == len(piece) or (
            nature.numbers and not (nature.is_structured or nature.numbers.joins)
        ):
            yield _job(piece[first:end], *waiting, settings)
            first, waiting = end, None


def _job(block: memoryview, nature: _Nature, quick: Quick, settings: Settings) -> Job:
    if nature.is_structured:
        return block, partial(structured.encode, quick=quick, settings=settings)
    if nature.numbers and quick.cost:
        return block, partial(structured.encode_if_misjudged, quick=quick, settings=settings)
    return block, quick.encode


def _cells(piece: memoryview, kind: Kind) -> Iterator[tuple[int, int]]:
    start = 0
    while len(piece) - start >= CELL + _SHORTEST_CELL:
        end = start + kind.boundary(piece[start : start + CELL])
        yield start, end
        start = end
    yield start, len(piece)


def _judge_cells(
    piece: memoryview, settings: Settings
) -> Iterator[tuple[int, int, _Nature, Quick]]:
    seen: memoryview | None = None
    is_typed, may_match = isinstance(settings.kind, Elements), settings.method not in ORDER_0
    numbers: numeric.Choice | None = None
    has_matches = False
    for start, end in _cells(piece, settings.kind):
        cell, previous = piece[start:end], numbers
        sample = None if is_typed or previous else Sample(cell)
        is_plain = sample and _is_text_or_code(cell, sample, settings)
        numbers = None if is_plain else numeric.choose(cell, settings, previous)
        if numbers and (not may_match or (numbers.is_final and len(cell) == len(piece))):
            yield start, end, _Nature(numbers, False), Quick(numbers.encode, 0)  # not estimated
            continue
        if has_matches or numbers is not previous or not numbers:
            sample = sample or Sample(cell)
            plain_cost, has_matches = sample.plain_cost, _matches_may_rival(numbers, sample)
            if numbers and has_matches and sample.matched_cost < numbers.cost:
                numbers = None  # so that it can join its neighbours
        if numbers:
            seen = seen or table_for(piece)
            repeats = has_matches or _has_far_repeats(piece[:end], start, numbers, plain_cost, seen)
            cost = numbers.cost if repeats or not numbers.is_final else 0
            yield start, end, _Nature(numbers, repeats), Quick(numbers.encode, cost)
        else:
            assert sample
            is_noise = settings.method == "auto" and plain_cost > NOISE_BITS
            quick = Quick(partial(sample.encode, settings.method), plain_cost)
            yield start, end, _Nature(None, may_match, is_noise), quick


def _is_text_or_code(cell: memoryview, sample: Sample, settings: Settings) -> bool:
    """Whether to spare the search for a layout, which takes a fifth as long as `lz`."""
    if 0 not in sample.data.tobytes():  # numbers may lack zeros or have matches, but seldom both
        return len(cell) < _SHORT_TEXT or sample.has_matches
    if settings.method != "quick" or not sample.has_matches:
        return False
    # A program has tables of many widths. An array has one period, or twice it, throughout.
    periods = [native.numeric.byte_period(part) for part in equal_parts(cell, 4)]
    return not {*periods} <= {min(periods), 2 * min(periods)}


def _matches_may_rival(numbers: numeric.Choice | None, sample: Sample) -> bool:
    if numbers is None or numbers.is_final:
        return False
    if numbers.cost > 0.96 * sample.plain_cost:  # a sample can be wrong by that much
        return True
    # A whole cell has more matches than its sample, so their gain is counted twice.
    return sample.matched_cost**2 < numbers.cost * sample.plain_cost


def _has_far_repeats(
    data: memoryview,
    start: int,
    numbers: numeric.Choice,
    plain_cost: float,
    seen: memoryview,
) -> bool:
    """Whether enough of `data[start:]` repeats something earlier, for too long to be chance."""
    gain = 1 - numbers.cost / max(plain_cost, 0.01)  # which matches would have to make up for
    enough = max(gain, REAL_GAIN) / 2
    share = repeated_share(data, start, numbers.cost, seen, if_unknown=not numbers.finds_repeats)
    if share > enough and numbers.finds_repeats:  # but only those within a block
        share -= repeated_share(data[start:], 0, numbers.cost, table_for(data[start:]))
    return share > enough
