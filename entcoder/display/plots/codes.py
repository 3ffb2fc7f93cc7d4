"""A code's lengths against the ideal ones, beside its tree."""

import math
from pathlib import PurePath

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from entcoder.codes.code import Code
from entcoder.codes.ensemble import Ensemble
from entcoder.codes.trees import Node
from entcoder.display.codes import headline, listed, summary, title_of
from entcoder.display.exact import digit_word
from entcoder.display.plots.canvas import BLUE, GREY, ORANGE, RED, drawable, figure, require_symbols
from entcoder.display.text import counted
from entcoder.display.trees import leaf_codeword, leaf_label, tree_of
from entcoder.results import Destination

_TREE_SYMBOLS = 24
_FEW_LEAVES = 16  # with no more, there is room for digits, codewords and unused branches
_TREE_TITLES = {"huffman": "The canonical tree", "merged": "The tree that the merges build"}


def draw(code: Code, name: str, path: Destination) -> Figure:
    require_symbols(len(code))
    if not code.exists:
        raise ValueError("no prefix code has these lengths, so there is no tree to plot")
    root = tree_of(code, listed(code, _TREE_SYMBOLS))
    if _leaf_count(root) > _FEW_LEAVES:
        root = _without_unused(root)
    height = min(max(5.2, 0.13 * _leaf_count(root)), 16)
    with figure(path, 10 if code.source else 6.5, height) as drawing:
        title = f"{headline(code)}, Kraft sum {float(code.kraft_sum):.4g}"
        if code.source:
            distinct = counted(len(code), "symbol" if code.notation.block == 1 else "block")
            title = f"{title_of(code)} for {distinct}, {summary(code)}"
        title = f"{drawable(PurePath(name).name)}: " * bool(name) + title
        drawing.suptitle(title, x=0.01, ha="left", fontweight="bold")
        if code.source:
            left, right = drawing.subplots(
                1, 2, width_ratios=(1, 1.1), gridspec_kw={"wspace": 0.06}
            )
            _lengths(left, code, code.source)
        else:
            right = drawing.subplots()
        _tree(right, code, root)
    return drawing


def _lengths(axes: Axes, code: Code, source: Ensemble) -> None:
    # Symbols that would be drawn at the same spot share one dot.
    order = source.order[: np.count_nonzero(source.shares)]
    shares, lengths = source.shares[order], code.book.lengths[order]
    ideal = -np.log2(shares) / math.log2(code.radix)
    spots = np.stack([ideal.round(2), lengths])
    firsts = np.flatnonzero(np.diff(spots, prepend=-1).any(axis=0))
    shares, ideal, actual = np.add.reduceat(shares, firsts), ideal[firsts], lengths[firsts]
    ends = max(min(ideal.min(), actual.min()) - 1, -0.5), max(ideal.max(), actual.max()) + 1
    axes.plot(ends, ends, color=GREY, linewidth=0.8, label="length = ideal", zorder=1)
    areas = 4 + 320 * shares / shares.max()
    axes.scatter(ideal, actual, areas, BLUE, alpha=0.55, linewidths=0, clip_on=False)
    dots = f"{'symbols' if code.notation.block == 1 else 'blocks'}, sized by probability"
    axes.scatter([], [], 40, BLUE, alpha=0.55, linewidths=0, label=dots)
    entropy, mean, unit = float(ideal @ shares), float(actual @ shares), digit_word(code.radix)
    excess = float(code.mean_length or 0) - source.entropy / math.log2(code.radix)
    side = "above" if excess > -1e-9 else "below"
    label = f"mean: {abs(excess):.4f} {side} the entropy"
    axes.plot(entropy, mean, "D", color=ORANGE, mec="white", ms=7, label=label)
    base = str(code.radix).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    axes.set(xlim=ends, ylim=ends, title="Codeword lengths against the ideal")
    axes.set(xlabel=f"ideal length, −log{base} p ({unit}s)", ylabel=f"codeword length ({unit}s)")
    axes.locator_params(integer=True)
    axes.legend(loc="lower right")


def _leaf_count(node: Node) -> int:
    return sum(map(_leaf_count, node.children)) or 1


def _without_unused(node: Node) -> Node:
    used = (child for child in node.children if len(child.numbers))
    return node._replace(children=tuple(map(_without_unused, used)))


def _tree(axes: Axes, code: Code, root: Node) -> None:
    leaves: list[Node] = []
    is_roomy = _leaf_count(root) <= _FEW_LEAVES

    def place(node: Node) -> float:
        """Draw what lies under the node, and return its height."""
        depth = len(node.prefix)
        if not node.children:
            leaves.append(node)
            return len(leaves)
        heights = [place(child) for child in node.children]
        middle = (heights[0] + heights[-1]) / 2
        for child, height in zip(node.children, heights, strict=True):
            digit, is_used = child.prefix[depth:], len(child.numbers) > 0
            width = 0.6 + 4 * child.probability if code.source else 0.8 + 0.6 * is_used
            path = [depth, depth, len(child.prefix)], [middle, height, height]
            style = ("-", BLUE) if is_used else (":", GREY)
            axes.plot(*path, style[0], color=style[1], linewidth=width, solid_capstyle="round")
            if is_roomy:
                _note(axes, digit, (depth + 0.5, height), (-3, 8), GREY, 9)
        return middle

    place(root)
    inner = {leaf.prefix[:end] for leaf in leaves for end in range(len(leaf.prefix))}
    for height, leaf in enumerate(leaves, 1):
        spot, is_one = (len(leaf.prefix), height), len(leaf.numbers) == 1
        label = drawable(leaf_label(code, leaf))
        if len(leaf.numbers):
            colour = RED if leaf.prefix in inner else BLUE  # it starts another codeword
            axes.plot(*spot, "o", color=colour, mfc=colour if is_one else "white", markersize=4.5)
            label += f"  {leaf.probability:.1%}" * bool(code.source)
            label += f"  {drawable(leaf_codeword(code, leaf), 16)}" * (is_roomy and is_one)
        _note(axes, label, spot, (6, 0), "black" if is_one else GREY, 10 if is_roomy else 8)
    deepest = max(len(leaf.prefix) for leaf in leaves)
    is_folded = any(len(leaf.numbers) > 1 for leaf in leaves)
    title = _TREE_TITLES.get(code.construction, "The tree")
    axes.set_title(title + ", with its rare branches folded" * is_folded)
    room = 1.5 if is_roomy else 1.25
    axes.set(xlim=(-0.3, room * deepest + 0.5), ylim=(len(leaves) + 0.8, 0.2), yticks=[])
    axes.set_xticks(range(0, deepest + 1, deepest // 16 + 1))
    axes.set_xlabel(f"depth ({digit_word(code.radix)}s); the upper branch is 0")
    axes.spines["left"].set_visible(False)


def _note(
    axes: Axes,
    text: str,
    spot: tuple[float, float],
    offset: tuple[int, int],
    colour: str,
    size: int,
) -> None:
    axes.annotate(text, spot, offset, textcoords="offset points", va="center", c=colour, size=size)
