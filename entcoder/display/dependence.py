"""Ranked pairs of columns as text and JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from entcoder.display.text import columns, counted, indented, json_line, printable
from entcoder.tables.columns import Dataset
from entcoder.tables.ranking import Dependence


def rows_used(table: Dataset) -> str:
    if table.seed is None:
        return f"all {counted(table.rows, 'row')}"
    return f"a random sample of {table.rows:,} of {table.total_rows:,} rows (seed {table.seed})"


def describe(
    table: Dataset, pairs: Sequence[Dependence], name: str, shown: int, *, raw: bool
) -> str:
    types = [(printable(c.name), c.type, f"{c.missing:,}") for c in table.columns]
    ranking = [
        (
            printable(pair.x),
            printable(pair.y),
            *map(_figure, (pair.mutual_information, pair.nmi, pair.mic, pair.correlation)),
            f"{pair.rows:,}",
            f"{pair.dropped_rows:,} dropped" if pair.dropped_rows else "",
        )
        for pair in pairs[:shown]
    ]
    heading = ("x", "y", "MI bits", "NMI", "MIC", "correlation", "rows", "")
    legend = [
        "MI is the information shared, and NMI is that on a scale of 0 to 1.",
        "These are in-sample figures: unrelated columns score above 0."
        if raw
        else "Both are net of chance: a 0 means no more than unrelated columns would score.",
    ]
    if hidden := pairs[shown:]:
        legend.append(f"Not shown: {counted(len(hidden), 'weaker pair')}. Use --top N to see more.")
    return indented(
        [f"{name}: {rows_used(table)}", *map(printable, table.notes)],
        columns([("column", "type", "missing"), *types], "<<>"),
        columns([heading, *ranking], "<<>>>>>>"),
        legend,
    )


def json_lines(table: Dataset, pairs: Sequence[Dependence]) -> str:
    sampling = {"total_rows": table.total_rows, "seed": table.seed}
    return "\n".join(json_line(asdict(pair) | sampling) for pair in pairs)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:z.3f}" if value else "0"
