"""An analysis as four panels: along the file, by context, by lag, and by symbol."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from entcoder.display.analysis import held_out_orders
from entcoder.display.plots.canvas import (
    BLUE,
    GREY,
    ORANGE,
    add_title,
    drawable,
    figure,
    require_symbols,
)
from entcoder.display.symbols import symbol_label
from entcoder.results import Analysis, Destination

_UNITS = ("bytes", "kB", "MB", "GB", "TB")


def draw(analysis: Analysis, name: str, path: Destination) -> Figure:
    require_symbols(analysis.symbols)
    with figure(path, 9, 6.2) as drawing:
        add_title(drawing, name)
        drawing.supxlabel(textwrap.fill(analysis.verdict, 120), x=0.012, ha="left", fontsize=9.5)
        (along, context), (lags, symbols) = drawing.subplots(2, 2, width_ratios=[2, 1])
        _along_the_file(along, analysis)
        _by_context(context, analysis)
        _by_lag(lags, analysis)
        _by_symbol(symbols, analysis)
    return drawing


def _along_the_file(axes: Axes, analysis: Analysis) -> None:
    power = min((len(str(analysis.input_bytes)) - 1) // 3, len(_UNITS) - 1)
    size, profile = analysis.input_bytes / 1000**power, analysis.entropy_profile
    edges = np.linspace(0, size, len(profile) + 1)
    axes.stairs(profile, edges, fill=True, color=BLUE, alpha=0.15)
    axes.stairs(profile, edges, baseline=None, color=BLUE, linewidth=1.3)
    axes.set(xlim=(0, size), ylim=(0, 8.2), ylabel="bits per byte")
    axes.set_xlabel(f"position, in {_UNITS[power]}")
    axes.set_title(f"Entropy along the file{_note(analysis, 'entropy_profile')}")


def _by_context(axes: Axes, analysis: Analysis) -> None:
    bits = [analysis.held_out_entropy or 0.0, *(bits for _, bits in held_out_orders(analysis))]
    bars = axes.bar([str(order) for order in range(len(bits))], bits, 0.6, color=BLUE)
    axes.bar_label(bars, fmt="%.2f", padding=2)
    axes.set(xlabel="previous symbols given", ylabel=f"bits per {analysis.symbol_kind}, estimated")
    axes.set_ylim(0, max(1.12 * bits[0], 1))
    axes.set_title("Entropy by context")


def _by_lag(axes: Axes, analysis: Analysis) -> None:
    bits, width = analysis.lag_information, analysis.width
    lags = range(1, len(bits) + 1)
    bars = axes.bar(lags, bits, color=BLUE)
    if width:
        for bar in bars[width - 1 :: width]:
            bar.set_facecolor(ORANGE)
        axes.legend([bars[width - 1]], [f"multiples of {width} bytes"], loc="upper right")
    axes.set(xlabel="distance between two bytes", ylabel="bits", xlim=(0, len(bits) + 1))
    axes.set_ylim(0, max(1.2 * max(bits, default=0), 0.5))
    axes.set_title(f"Mutual information by lag{_note(analysis, 'lag_information')}")


def _by_symbol(axes: Axes, analysis: Analysis) -> None:
    kind = analysis.symbol_kind
    labels = [drawable(symbol_label(symbol, kind), 20) for symbol, _ in analysis.commonest]
    shares = [100 * count / analysis.symbols for _, count in analysis.commonest]
    places = range(len(shares))
    axes.barh(places, shares, color=GREY)
    axes.set_yticks(places, labels)
    axes.tick_params(axis="y", length=0)
    axes.invert_yaxis()
    axes.set(xlabel="% of all symbols", title="Commonest symbols")


def _note(analysis: Analysis, field: str) -> str:
    return " (estimated from a sample)" if field in analysis.estimated else ""
