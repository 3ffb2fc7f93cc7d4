"""A heat map of the dependence between columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from entcoder.display.dependence import rows_used
from entcoder.display.plots import GREY, figure
from entcoder.display.text import printable
from entcoder.measures.ranking import Dependence, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

_MOST_COLUMNS = 25
_LONGEST_LABEL = 28
_CELL_INCHES = 0.46
_LETTER_INCHES = 0.07


def draw_dependence(
    path: str, table: Table, ranked: Sequence[Dependence], name: str, *, raw: bool
) -> None:
    """NMI for the columns of the best pairs, in the order that they enter the ranking."""
    names = list(dict.fromkeys(column for pair in ranked for column in (pair.x, pair.y)))
    subtitle = rows_used(table)
    if len(names) > _MOST_COLUMNS:
        subtitle += f"\nthe top {_MOST_COLUMNS} of {len(names):,} columns"
    if len(targets := {pair.y for pair in ranked}) == 1:
        across, down = list(targets), [pair.x for pair in ranked[:_MOST_COLUMNS]]
    else:  # the triangle below the diagonal
        across, down = names[:_MOST_COLUMNS][:-1], names[1:_MOST_COLUMNS]
    nmi = {frozenset((pair.x, pair.y)): pair.nmi for pair in ranked}
    grid = np.full((len(down), len(across)), np.nan)
    for row, column in zip(*np.tril_indices(len(down), m=len(across)), strict=True):
        grid[row, column] = nmi[frozenset((down[row], across[column]))]

    margin = _LETTER_INCHES * max(len(_label(column)) for column in (*across, *down))
    width = max(len(across), 6) * _CELL_INCHES + margin + 1.3
    height = max(len(down), 4) * _CELL_INCHES + 0.7 * margin + 1.0
    with figure(path, width, height) as drawing:
        axes = drawing.add_subplot()
        image = _heat_map(axes, grid, across, down)
        drawing.suptitle(f"Dependence in {_label(name, 44)}", x=0.02, ha="left", weight="bold")
        axes.set_title(subtitle, color=GREY, fontsize=8)
        scale = drawing.colorbar(image, shrink=0.8, aspect=25)
        scale.set_label(f"NMI, {'in sample' if raw else 'net of chance'}")
        scale.ax.spines[:].set_visible(False)


def _heat_map(axes: "Axes", grid: np.ndarray, across: list[str], down: list[str]) -> "AxesImage":
    image = axes.imshow(grid, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(grid):
        if not np.isnan(value):
            ink = "white" if value > 0.55 else "black" if value else GREY
            text = f"{value:.2f}" if value else "0"
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=8)
    slant, side = (40, "right") if len(across) > 1 else (0, "center")
    axes.set_xticks(
        range(len(across)), map(_label, across), rotation=slant, ha=side, rotation_mode="anchor"
    )
    axes.set_yticks(range(len(down)), map(_label, down))
    axes.set_xticks(np.arange(len(across) + 1) - 0.5, minor=True)
    axes.set_yticks(np.arange(len(down) + 1) - 0.5, minor=True)
    axes.grid(which="minor", color="white", linewidth=2)
    axes.tick_params(which="both", length=0)
    axes.spines[:].set_visible(False)
    return image


def _label(name: str, longest: int = _LONGEST_LABEL) -> str:
    """Names that are alike tend to differ at one end, so the middle is what is cut."""
    text = printable(name)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
