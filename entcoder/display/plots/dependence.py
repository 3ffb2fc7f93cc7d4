"""The dependence between columns: a heat map, or bars where all are set against one."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from pathlib import PurePath

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from entcoder.display.dependence import rows_used
from entcoder.display.plots.canvas import BLUE, GREY, drawable, figure
from entcoder.tables.columns import Dataset
from entcoder.tables.ranking import Dependence

_MOST_COLUMNS = 25
_CELL_INCHES = 0.46
_LETTER_INCHES = 0.07


def draw(table: Dataset, ranked: Sequence[Dependence], name: str, path: str, *, raw: bool) -> None:
    """NMI for the columns of the best pairs, in the order that they enter the ranking."""
    names = list(dict.fromkeys(column for pair in ranked for column in (pair.x, pair.y)))
    subtitle = f"{drawable(PurePath(name).name)}: {rows_used(table)}"
    if len(names) > _MOST_COLUMNS:
        subtitle += f"\nthe top {_MOST_COLUMNS} of {len(names):,} columns"
    names = names[:_MOST_COLUMNS]
    scale = f"normalised mutual information, {'in sample' if raw else 'net of chance'}"
    margin = _LETTER_INCHES * max(len(drawable(column)) for column in names)

    if len({pair.y for pair in ranked}) == 1:
        with figure(path, margin + 5.2, 0.28 * len(names) + 1.1) as drawing:
            axes = _titled(drawing, f"Dependence with {drawable(ranked[0].y)}", subtitle)
            _bars(axes, ranked[: len(names) - 1], scale)
    else:
        side = max(len(names) - 1, 8) * _CELL_INCHES
        with figure(path, side + margin + 1.5, side + 0.7 * margin + 1.0) as drawing:
            axes = _titled(drawing, "Dependence between columns", subtitle)
            _heat_map(axes, ranked, names, scale)


def _titled(drawing: Figure, title: str, subtitle: str) -> Axes:
    axes = drawing.add_subplot()
    heading = axes.set_title(subtitle, color=GREY, fontsize=8)
    axes.annotate(
        title, (0, 1), (0, 4), xycoords=heading, textcoords="offset points", weight="bold"
    )
    return axes


def _bars(axes: Axes, pairs: Sequence[Dependence], scale: str) -> None:
    bars = axes.barh(range(len(pairs)), [pair.nmi for pair in pairs], 0.7, color=BLUE)
    axes.bar_label(bars, [_figure(pair.nmi) for pair in pairs], padding=3, fontsize=8)
    axes.set_yticks(range(len(pairs)), [drawable(pair.x) for pair in pairs])
    axes.set(xlim=(0, 1), ylim=(len(pairs) - 0.4, -0.6), xlabel=scale)
    axes.tick_params(axis="y", length=0)


def _heat_map(axes: Axes, pairs: Sequence[Dependence], names: list[str], scale: str) -> None:
    """The matrix is symmetric, so only the triangle below its diagonal is drawn."""
    nmi = {frozenset((pair.x, pair.y)): pair.nmi for pair in pairs}
    across, down, size = names[:-1], names[1:], len(names) - 1
    grid = np.full((size, size), np.nan)
    for column, row in combinations_with_replacement(range(size), 2):
        grid[row, column] = value = nmi[frozenset((down[row], across[column]))]
        ink = "white" if value > 0.55 else "black" if value else GREY
        axes.text(column, row, _figure(value), ha="center", va="center", color=ink, fontsize=8)
    edges = np.arange(size + 1) - 0.5
    cells = axes.pcolormesh(edges, edges, grid, cmap="Blues", vmin=0, vmax=1, edgecolor="white")
    axes.invert_yaxis()
    axes.set_xticks(
        range(size), map(drawable, across), rotation=40, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(size), map(drawable, down))
    axes.tick_params(length=0)
    legend = axes.figure.colorbar(cells, label=scale, shrink=0.8, aspect=25)
    for frame in axes, legend.ax:
        frame.spines[:].set_visible(False)


def _figure(value: float) -> str:
    return f"{value:.2f}" if value else "0"
