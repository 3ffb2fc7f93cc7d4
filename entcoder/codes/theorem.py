"""The source coding theorem at work: each construction's mean length, as blocks grow."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from entcoder.codes.arguments import checked_radix
from entcoder.codes.constructions import CONSTRUCTIONS
from entcoder.codes.ensemble import Ensemble, Weights, as_ensemble
from entcoder.forks import imports_late
from entcoder.results import Destination, Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from entcoder.display.page import Page

_USUAL_LONGEST, _USUAL_COMBINATIONS = 8, 4096


@dataclass(frozen=True)
class CodeComparison(Displayed):
    """Lengths are in digits for each of the source's symbols."""

    source: Ensemble
    radix: int
    #: For each construction, the mean length with each size of block.
    mean_lengths: dict[str, dict[int, Fraction]]

    @property
    def blocks(self) -> list[int]:
        return list(self.mean_lengths["huffman"])

    @property
    def lower_bound(self) -> float:
        """The entropy, in digits."""
        return self.source.entropy / math.log2(self.radix)

    @imports_late
    def plot(self, path: Destination = None) -> "Figure":
        """The mean lengths between H and H + 1/N. It is saved if there is a `path`."""
        from entcoder.display.plots.theorem import draw

        return draw(self, path)

    def __repr__(self) -> str:
        return f"<CodeComparison: blocks of 1 to {self.blocks[-1]}, entropy {self.lower_bound:.4f}>"

    def _page(self) -> "Page":
        from entcoder.display.theorem import page

        return page(self)


def compare_codes(source: Weights, *, radix: int = 2, block: int | None = None) -> CodeComparison:
    """Every construction, on blocks of 1 to `block` independent symbols.

    By default that is up to 8, for as long as there are at most 4,096 combinations.
    """
    source, radix = as_ensemble(source).possible(), checked_radix(radix)
    if not source:
        raise ValueError("there are no symbols to code")
    if block is None:
        sizes = range(2, _USUAL_LONGEST + 1)
        block = 1 + sum(len(source) ** size <= _USUAL_COMBINATIONS for size in sizes)
    if block != 1:
        source.check_blocks(block)
    means: dict[str, dict[int, Fraction]] = {name: {} for name in CONSTRUCTIONS}
    for size in range(1, block + 1):
        blocks = source.blocks(size)
        # Elias's construction takes the symbols as given, but their order changes no length.
        ranked, places = blocks.weights[blocks.order], np.argsort(blocks.order)
        for name, construction in CONSTRUCTIONS.items():
            means[name][size] = blocks.mean(construction.lengths(ranked, radix)[places])
    return CodeComparison(source, radix, means)
