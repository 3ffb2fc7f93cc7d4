"""A code's lengths against the ideal ones, beside its tree."""

from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from entcoder.codes.listing import Listing, Node
from entcoder.display.codes import leaf_label, summary
from entcoder.display.plots import BLUE, GREY, ORANGE, figure, require_symbols
from entcoder.display.plots.labels import drawable
from entcoder.display.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TREE_SYMBOLS = 24


def draw(listing: Listing, name: str, kind: str, path: str) -> None:
    require_symbols(listing.total)
    with figure(path, 10, 5.2) as drawing:
        distinct = counted(len(listing), "distinct symbol")
        title = f"{drawable(PurePath(name).name)}: {distinct}, {summary(listing, kind)}"
        drawing.suptitle(title, x=0.01, ha="left", fontweight="bold")
        left, right = drawing.subplots(1, 2, width_ratios=(1, 1.1), gridspec_kw={"wspace": 0.06})
        _lengths(left, listing)
        _tree(right, listing, kind)


def _lengths(axes: "Axes", listing: Listing) -> None:
    # Symbols with the same count and length are one dot, and they have consecutive ranks.
    counts, lengths = listing.counts, listing.book.lengths
    firsts = np.flatnonzero(np.diff(counts, prepend=0) | np.diff(lengths, prepend=-1))
    shares = np.add.reduceat(counts, firsts) / listing.total
    ideal, actual = np.log2(listing.total / counts[firsts]), lengths[firsts]
    ends = max(min(ideal.min(), actual.min()) - 1, -0.5), max(ideal.max(), actual.max()) + 1
    axes.plot(ends, ends, color=GREY, linewidth=0.8, label="length = ideal", zorder=1)
    areas = 4 + 320 * shares / shares.max()
    axes.scatter(ideal, actual, areas, BLUE, alpha=0.55, linewidths=0, clip_on=False)
    axes.scatter(
        [], [], 40, BLUE, alpha=0.55, linewidths=0, label="symbols, sized by share of the input"
    )
    mean = f"mean: {(listing.mean_length or 0) - (listing.entropy or 0):.4f} bits above the entropy"
    axes.plot(
        listing.entropy or 0,
        listing.mean_length or 0,
        "D",
        color=ORANGE,
        mec="white",
        ms=7,
        label=mean,
    )
    axes.set(xlim=ends, ylim=ends, title="Codeword lengths against the ideal")
    axes.set(xlabel="ideal length, −log₂ p (bits)", ylabel="codeword length (bits)")
    axes.locator_params(integer=True)
    axes.legend(loc="upper left")


def _tree(axes: "Axes", listing: Listing, kind: str) -> None:
    leaves: list[Node] = []

    def place(node: Node) -> float:
        """Draw what lies under the node, and return its height."""
        depth = len(node.prefix)
        if not node.children:
            leaves.append(node)
            return len(leaves)
        heights = [place(child) for child in node.children]
        middle = sum(heights) / 2
        for child, height in zip(node.children, heights, strict=True):
            width = 0.6 + 4 * child.probability
            path = [depth, depth, depth + 1], [middle, height, height]
            axes.plot(*path, color=BLUE, linewidth=width, solid_capstyle="round")
        return middle

    place(listing.tree(_TREE_SYMBOLS))
    deepest = max(len(leaf.prefix) for leaf in leaves)
    for height, leaf in enumerate(leaves, 1):
        folded, spot = len(leaf.ranks) > 1, (len(leaf.prefix), height)
        axes.plot(*spot, "o", color=BLUE, mfc="white" if folded else BLUE, markersize=4.5)
        label = f"{drawable(leaf_label(listing, leaf, kind))}  {leaf.probability:.1%}"
        colour = GREY if folded else "black"
        axes.annotate(
            label, spot, (6, 0), textcoords="offset points", va="center", color=colour, size=8
        )
    axes.set_title("The tree" + ", with its rare branches folded" * (len(leaves) < len(listing)))
    axes.set(xlim=(-0.3, 1.25 * deepest + 0.5), ylim=(len(leaves) + 0.8, 0.2), yticks=[])
    axes.set_xticks(range(0, deepest + 1, deepest // 16 + 1))
    axes.set_xlabel("depth (bits); an upper branch is 0, and a lower one is 1")
    axes.spines["left"].set_visible(False)
