"""Methods beside the entropy bounds, as text and as JSON fields."""

import textwrap
from collections.abc import Sequence
from typing import Any

from entcoder.comparison import Trial, level_of
from entcoder.display.analysis import held_out_orders
from entcoder.display.text import WIDTH, columns, counted
from entcoder.results import Analysis

_LEGEND = (
    "A dash marks a bound, but only on coders with one fixed table that see no earlier symbol "
    "(entropy), or just one or two (the 'given' rows, which are estimates). A method passes a "
    "bound by using more: longer context, repeats, or tables that change along the file."
)
_BOUND_FIELDS = (
    "symbol_kind",
    "input_bytes",
    "symbols",
    "entropy",
    "huffman_bits_per_symbol",
    "conditional_entropy",
    "held_out_conditional_entropy",
    "held_out_conditional_entropy_2",
)


def bounds(analysis: Analysis) -> list[tuple[str, float]]:
    """A name and the bits of each floor for coders that see only so much context."""
    if analysis.entropy is None:
        return []
    return [("entropy", analysis.entropy), *held_out_orders(analysis)]


def measured(trial: Trial, analysis: Analysis) -> dict[str, Any]:
    size, symbols = analysis.input_bytes, analysis.symbols
    return {
        "method": trial.method,
        "level": level_of(trial.method),
        "output_bytes": trial.output_bytes,
        "bits_per_symbol": 8 * trial.output_bytes / symbols if symbols else None,
        "compress_mb_per_second": size / 1e6 / trial.compress_seconds if size else None,
        "decompress_mb_per_second": size / 1e6 / trial.decompress_seconds if size else None,
    }


def fields(trials: Sequence[Trial], analysis: Analysis) -> dict[str, Any]:
    return {name: getattr(analysis, name) for name in _BOUND_FIELDS} | {
        "estimated": [name for name in analysis.estimated if name in _BOUND_FIELDS],
        "methods": [measured(trial, analysis) for trial in trials],
    }


def method_label(method: str) -> str:
    level = level_of(method)
    return method if level is None or method.startswith("level") else f"{method} (level {level})"


def speed_label(mb_per_second: float) -> str:
    return f"{mb_per_second:,.0f}" if mb_per_second >= 10 else f"{mb_per_second:.2g}"


def describe(trials: Sequence[Trial], analysis: Analysis, name: str) -> str:
    """A row for each method and each bound, the largest first. `name` must be printable."""
    kind = analysis.symbol_kind
    head = f"{name}: {counted(analysis.symbols, kind)}; every round trip verified"
    if not analysis.symbols:
        sizes = [(trial.method, counted(trial.output_bytes, "byte")) for trial in trials]
        return "\n  ".join([head, *columns(sizes, "<>")])
    ranked = []
    for bound, bits in bounds(analysis):
        ranked.append((bits, _row(f"- {bound}", bits, analysis, "", "")))
    for trial in trials:
        found = measured(trial, analysis)
        speeds = (speed_label(found[f"{way}_mb_per_second"]) for way in ("compress", "decompress"))
        bits = found["bits_per_symbol"]
        ranked.append((bits, _row(method_label(trial.method), bits, analysis, *speeds)))
    ranked.sort(key=lambda entry: -entry[0])
    titles = [
        ["", "bits per", "", "", "compress", "decompress"],
        ["", kind, "bytes", "of input", "MB/s", "MB/s"],
    ]
    table = columns([*titles, *(row for _, row in ranked)], "<>>>>>")
    return "\n  ".join([head, *table, *textwrap.wrap(_LEGEND, WIDTH)])


def _row(label: str, bits: float, analysis: Analysis, *speeds: str) -> list[str]:
    size = bits * analysis.symbols / 8
    return [label, f"{bits:.3f}", f"{size:,.0f}", f"{size / analysis.input_bytes:.1%}", *speeds]
