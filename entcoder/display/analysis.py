"""An analysis as text and as JSON fields."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from entcoder.display.symbols import symbol_label
from entcoder.display.text import WIDTH, columns, counted, indented
from entcoder.results import Analysis

_BARS = "▁▂▃▄▅▆▇█"
_CHART_CELLS, _LAGS_SHOWN, _SYMBOLS_SHOWN = 32, 32, 5


def fields(analysis: Analysis) -> dict[str, Any]:
    commonest = [{"symbol": symbol, "count": count} for symbol, count in analysis.commonest]
    return asdict(analysis) | {"commonest": commonest}


def held_out_orders(analysis: Analysis) -> list[tuple[str, float]]:
    """A name and the bits for each order above 0 that the input has."""
    orders = [
        ("given 1 previous", analysis.held_out_conditional_entropy),
        ("given 2 previous", analysis.held_out_conditional_entropy_2),
    ]
    return [(name, bits) for name, bits in orders if bits is not None]


def headline(analysis: Analysis) -> str:
    return f"{counted(analysis.symbols, analysis.symbol_kind)}, {analysis.distinct:,} distinct"


def describe(analysis: Analysis, name: str) -> str:
    """`name` must already be printable."""
    head = f"{name}: {headline(analysis)}"
    if not analysis.symbols:
        return head
    return indented(
        [head, *columns(rates(analysis), "<><")],
        columns(structure(analysis), "<<"),
        textwrap.wrap(analysis.verdict, WIDTH, break_on_hyphens=False),
    )


def rates(analysis: Analysis) -> list[tuple[str, str, str]]:
    entropy, held_out = analysis.entropy or 0.0, analysis.held_out_entropy or 0.0
    rows = [
        ("entropy", f"{entropy:.4f}", f"bits per {analysis.symbol_kind}"),
        ("Huffman code", f"{analysis.huffman_bits_per_symbol:.4f}", "without its table"),
    ]
    if held_out - entropy > 0.05:  # or the orders below would seem to lose to order 0
        rows.append(("given nothing", f"{held_out:.2f}  ", "held out, so rare symbols cost more"))
    sampled = _sampled(analysis, "held_out_conditional_entropy_2")
    notes = "held-out estimate", f"held-out estimate{sampled}"
    for (name, bits), note in zip(held_out_orders(analysis), notes, strict=False):
        rows.append((name, f"{bits:.2f}  ", note))
    return rows


def structure(analysis: Analysis) -> list[tuple[str, str]]:
    shares = [
        f"{symbol_label(symbol, analysis.symbol_kind)} {count / analysis.symbols:.1%}"
        for symbol, count in analysis.commonest[:_SYMBOLS_SHOWN]
    ]
    rows = [("commonest", "  ".join(shares))]
    if len(profile := analysis.entropy_profile) > 1:
        parts = np.array_split(profile, min(len(profile), _CHART_CELLS))
        chart = _chart([float(part.mean()) for part in parts], 8)
        span = f"{min(profile):.1f} to {max(profile):.1f} bits"
        rows.append(("along the file", f"{chart}  {span}{_sampled(analysis, 'entropy_profile')}"))
    if lags := analysis.lag_information[:_LAGS_SHOWN]:
        chart = _chart(lags, max(*lags, 0.5))  # the floor keeps noise from filling the chart
        peak = f"up to {max(lags):.2f} bits{_sampled(analysis, 'lag_information')}"
        rows.append((f"lags 1 to {len(lags)}", f"{chart}  {peak}"))
        rows.append(("", "(what a byte tells of the one so many places on)"))
    if analysis.width:
        rows.append(("width", counted(analysis.width, "byte")))
    return rows


def _chart(values: Sequence[float], top: float) -> str:
    return "".join(_BARS[round(min(value / top, 1) * (len(_BARS) - 1))] for value in values)


def _sampled(analysis: Analysis, field: str) -> str:
    if field not in analysis.estimated:
        return ""
    return ", from a sample" if field.startswith("held_out") else " (estimate)"
