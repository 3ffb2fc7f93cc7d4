"""Chooses how to read a cell as numbers: from its dtype and shape, or else from its bytes."""

import math
from collections import Counter
from functools import partial

from entcoder import native
from entcoder.aliases import DType
from entcoder.codings import Coded, Coding, lz, numeric
from entcoder.codings.numeric import Layout, width_of
from entcoder.deferred import np
from entcoder.forks import cached_property
from entcoder.planning import structured
from entcoder.planning.estimates import Sample, repeated_share, table_for
from entcoder.planning.fields import fields_of
from entcoder.planning.layouts import (
    CLEAR_GAIN,
    GLANCE,
    LARGE_GAIN,
    LOOK,
    RUN,
    arrange,
    as_given,
    layout_cost,
)
from entcoder.planning.settings import Settings
from entcoder.planning.structured import REAL_GAIN, Quick
from entcoder.planning.widths import likely_numbers
from entcoder.symbols.elements import Elements, elements_of

_kernels = native.numeric
_CODERS = {"huffman": Coding.HUFFMAN, "ans": Coding.ANS}
_TINY_COST = 1 / 8  # bits a byte
_MOSTLY_HEADERS = 1 / 8  # bits a value, below which headers are much of a block
_PATTERN = 1 << 13  # bytes
_MANY_MATCHES = 0.9  # of the plain cost
_TELLING_RECORD_BITS = 24  # two such records in a sample are hardly ever equal
_NEAR = 1.3  # slower codings are tried only if `lz` comes within this factor
_SHORT = 1 << 16  # bytes, which are coded in less time than other codings take to judge


class Choice:
    """A layout, and the cell that it was chosen for. It is `given` if the dtype told it."""

    def __init__(self, cell: memoryview, layout: Layout, settings: Settings, given: bool) -> None:
        self.layout, self._cell, self._settings = layout, cell, settings
        #: Whether the coding itself finds what repeats within a block.
        self.finds_repeats = layout.rotation is None
        #: Whether no other coding is worth the time that it takes to judge.
        self.is_final = given and (self.finds_repeats or len(cell) <= _SHORT)

    @cached_property
    def cost(self) -> float:
        """The estimated bits per byte."""
        return layout_cost(self._cell, self.layout)

    @cached_property
    def joins(self) -> bool:
        """Whether like cells are better coded as one block, to share a dictionary or headers."""
        fields, skip, _, rotation = self.layout
        if rotation is not None or len(fields) > 1:
            return False
        bits = partial(_kernels.surveyed_bits, self._cell[skip:], fields[0], width_of(fields), LOOK)
        return not _MOSTLY_HEADERS < bits(False, 0) <= 2 * bits(True, 0)

    def encode(self, block: memoryview) -> Coded:
        """As numbers, unless the planner left repeats to the chain, and the chain missed them."""
        coder = _CODERS.get(self._settings.method)
        coded = numeric.encode(block, self.layout, coder)
        if coder or not (self.is_final or self.finds_repeats):
            return coded
        if records_recur := self._records_recur(block, coded):
            joint = numeric.encode(block, Layout(self.layout.fields[:1], self.layout.skip))
            coded = min(coded, joint, key=lambda each: len(each.payload))
        cost = 8 * len(coded.payload) / len(block)
        if (records_recur or self._repeats(block, coded, cost)) and _lz_comes_near(block, coded):
            return structured.encode(block, Quick(lambda _: coded, cost), self._settings)
        return coded

    def _records_recur(self, block: memoryview, coded: Coded) -> bool:
        """Whether whole records recur more than by chance. Each field would pay for them again."""
        stride = width_of(self.layout.fields)
        bits = 8 * stride * len(coded.payload) / len(block)
        if len(self.layout.fields) == 1 or bits < _TELLING_RECORD_BITS:
            return False
        count = min(len(block) // stride, LOOK // 2)
        seen = Counter(np.frombuffer(block, f"V{stride}", count).tolist())
        return 32 * sum(times > 1 for times in seen.values()) > count

    def _repeats(self, block: memoryview, coded: Coded, cost: float) -> bool:
        """Whether enough repeats to be worth running `lz`."""
        if width_of(self.layout.fields) == 1:  # rows of bytes may be text or code
            sample = Sample(block)
            if sample.matched_cost < _MANY_MATCHES * sample.plain_cost:
                return True
        # A short pattern may have no place that the share is sampled at.
        if cost < _TINY_COST and _lz_comes_near(block[:_PATTERN], coded):
            return True
        share = repeated_share(block, 0, cost, table_for(block))
        return share > REAL_GAIN and share > (1 - cost / max(Sample(block).plain_cost, 0.01)) / 2

    def suits(self, cell: memoryview) -> bool:
        """Whether another cell looks the same."""
        return math.isclose(self._glance(cell), self._own_glance, rel_tol=0.03)

    @cached_property
    def _own_glance(self) -> float:
        return self._glance(self._cell)

    def _glance(self, cell: memoryview) -> float:
        fields, skip, _, rotation = self.layout
        if rotation is not None:
            return _kernels.plane_bits(cell[skip:], width_of(fields), rotation, LOOK // RUN, RUN)
        return _kernels.rough_bits(cell[skip:], fields[0], width_of(fields), 1, LOOK)


def _lz_comes_near(block: memoryview, coded: Coded) -> bool:
    return len(lz.encode(block).payload) < _NEAR * len(coded.payload)


def choose(cell: memoryview, settings: Settings, previous: Choice | None) -> Choice | None:
    """None if the cell is best left as bytes, and `previous` itself if that still suits."""
    if previous and previous.suits(cell):
        return previous
    if isinstance(settings.kind, Elements) and (
        layout := as_given(cell, settings.kind, settings.shape)
    ):
        choice = Choice(cell, layout, settings, given=True)
        # A glance says little about values that only a dictionary makes small.
        is_alike = previous and previous.layout == layout and previous.joins and choice.joins
        return previous if is_alike else choice
    best, least = None, Sample(cell).plain_cost
    for number in likely_numbers(cell, least):
        choice = Choice(cell, arrange(cell, number, ()), settings, given=False)
        is_split = best and len(choice.layout.fields) > 1
        if choice.cost < (LARGE_GAIN if is_split else CLEAR_GAIN) * least:
            best, least = choice, choice.cost
    return best


def in_likely_order(data: memoryview, dtype: DType) -> DType:
    """The dtype as little-endian, unless a sample is clearly cheaper as big-endian."""
    if dtype.kind not in "iufcmM":
        return dtype
    orders = dtype.newbyteorder("<"), dtype.newbyteorder(">")
    little, big = (
        _kernels.surveyed_bits(
            data, fields_of(elements_of(order))[0], dtype.itemsize, GLANCE // 2, False, 0
        )
        for order in orders
    )
    return orders[big < CLEAR_GAIN * little]
