"""Finds the best way to code a cell as numbers."""

import math
from functools import partial
from typing import NamedTuple

from entcoder.codings import Coded, Encode, alphabet, ans, context, huffman, numbers
from entcoder.planning.estimates import Sample
from entcoder.planning.savings import context_saving
from entcoder.planning.settings import ORDER_0, Settings
from entcoder.symbols import kind_of
from entcoder.transforms.layouts import PLANE_WIDTHS, Layout

_SPARSE_BITS = 0.5  # below this a byte, a block's tables and states matter
_WORTH_A_CONTEXT = 0.08  # of the block's size, for about half the speed


class Choice(NamedTuple):
    settings: Settings
    layout: Layout
    layout_cost: float
    #: The estimated bits per byte.
    cost: float

    @property
    def joins(self) -> bool:
        """Whether like cells are better coded as one block, which shares their tables."""
        return self.cost != self.layout_cost or self.cost < _SPARSE_BITS

    def encode(self, block: memoryview) -> Coded:
        layout, settings = self.layout, self.settings
        if not layout.is_valid(len(block)):
            return huffman.encode(block)
        if self.cost == self.layout_cost:
            return numbers.encode(block, layout, partial(_stream_coder, settings, layout))
        kind = kind_of(dtype=f"{'>' if layout.big_endian else '<'}u{layout.width}")
        return alphabet.encode(block, kind, ORDER_0.get(settings.method, ans.encode))


def choose(cell: memoryview, settings: Settings, previous: Choice | None) -> Choice | None:
    """None if the cell is best left as bytes, and `previous` itself if that still suits."""
    sample = Sample(cell)
    if previous and math.isclose(
        sample.cost(previous.layout), previous.layout_cost, rel_tol=0.03, abs_tol=0.03
    ):
        return previous
    layout, cost = sample.best_layout(settings.kind)
    if layout is None:
        return None
    whole = layout.width in PLANE_WIDTHS and not layout.skip
    if whole and not (layout.width == 2 and sample.has_noise_plane(layout)):
        alphabet_cost = sample.alphabet_cost(layout.width)
        if alphabet_cost < 0.95 * cost:
            return Choice(settings, layout, cost, alphabet_cost)
    return Choice(settings, layout, cost, cost)


def _stream_coder(
    settings: Settings, layout: Layout, stream: memoryview, other_bits: float
) -> Encode:
    sample = Sample(stream)
    if settings.method not in ORDER_0 and layout.channels:
        # In a signal, a large difference is mostly followed by another.
        bits = sample.plain_cost
        if context_saving(stream) * bits > _WORTH_A_CONTEXT * (bits + other_bits):
            return context.encode
    return sample.byte_coding(settings.method, other_bits)
