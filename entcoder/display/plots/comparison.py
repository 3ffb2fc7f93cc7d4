"""Each method's size against the entropy bounds, with its speeds alongside."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from entcoder.comparison import PEERS, Trial
from entcoder.display.comparison import bounds, measured, method_label
from entcoder.display.plots.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    add_title,
    figure,
    require_symbols,
)
from entcoder.results import Analysis

_BOUND_STYLES = (RED, "-"), (ORANGE, "--"), (GREEN, ":")
_OUR_BLUE, _PEER_GREY = (BLUE, 0.5), (GREY, 0.3)  # pale, so that the bounds show across them


def draw(trials: Sequence[Trial], analysis: Analysis, name: str, path: str) -> None:
    require_symbols(analysis.symbols)
    rows = [measured(trial, analysis) for trial in trials]
    rows.sort(key=lambda row: row["output_bytes"])
    with figure(path, 9, 2 + 0.32 * len(rows)) as drawing:
        add_title(drawing, name)
        sizes, speeds = drawing.subplots(1, 2, sharey=True, width_ratios=[2, 1])
        _sizes(sizes, rows, analysis)
        _speeds(speeds, rows)
        drawing.legend(loc="outside lower center", ncols=5)


def _sizes(axes: Axes, rows: list[dict[str, Any]], analysis: Analysis) -> None:
    names = [method_label(row["method"]) for row in rows]
    colours = [_PEER_GREY if name in PEERS else _OUR_BLUE for name in names]
    bars = axes.barh(names, [row["bits_per_symbol"] for row in rows], 0.62, color=colours)
    axes.bar_label(bars, fmt="%.3f", padding=4, bbox={"color": "white", "pad": 1})
    for (bound, bits), (colour, dashes) in zip(bounds(analysis), _BOUND_STYLES, strict=False):
        label = f"{bound}: {bits:.3f}" if bound == "entropy" else f"{bound}: about {bits:.2f}"
        axes.axvline(bits, color=colour, linestyle=dashes, linewidth=1.4, label=label)
    axes.margins(x=0.12)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=f"bits per {analysis.symbol_kind}", title="Size against the entropy bounds")


def _speeds(axes: Axes, rows: list[dict[str, Any]]) -> None:
    names = [method_label(row["method"]) for row in rows]
    for way, fill in ("compress", GREY), ("decompress", "white"):
        speeds = [row[f"{way}_mb_per_second"] for row in rows]
        axes.plot(speeds, names, "o", color=GREY, markerfacecolor=fill, label=way)
    axes.set(xscale="log", xlabel="MB/s", title="Speed")
    # The default labels are written as mathematics, which the house style turns off.
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")
    axes.locator_params(axis="x", numticks=5)
    slowest, fastest = axes.get_xlim()
    axes.set_xlim(slowest / 3, fastest * 3)
    axes.grid(axis="y", color="#e5e5e5")
    axes.tick_params(axis="y", length=0)
