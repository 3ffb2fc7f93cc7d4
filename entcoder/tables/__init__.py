"""Reads a CSV, TSV or Parquet file as typed columns, or says why it would be misread."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import BinaryIO

from entcoder.tables.cells import Spelling, decimal_mark, is_value, read_column
from entcoder.tables.parquet import MAGIC, read_parquet
from entcoder.tables.ranking import Table
from entcoder.tables.rows import Layout, Row, sampled, stripped, text_rows

_MOST_TITLE_ROWS = 50
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def read_table(
    opened: AbstractContextManager[BinaryIO],
    layout: Layout,
    spelling: Spelling,
    *,
    sample: int,
    seed: int,
    text: Iterable[str] = (),
    exclude: Iterable[str] = (),
) -> Table:
    """At most `sample` rows, chosen by `seed`; 0 means all."""
    notes = []
    with opened as stream:
        source = io.BufferedReader(stream)  # type: ignore[type-var]
        if source.peek().startswith(MAGIC):
            names, rows, total = read_parquet(source, sample, seed)
        else:
            remaining = text_rows(source, layout)
            head = stripped(islice(remaining, _MOST_TITLE_ROWS))
            names, start = _header(head, layout.header)
            if start > 1:
                notes.append(f"skipped {start - 1} row{'s' * (start > 2)} above the header")
            rows, total = sampled(chain(head[start:], remaining), sample, seed)
            rows = stripped(rows)
    if not rows:
        raise ValueError("the table has no rows of data")
    last = list(filter(None, rows[-1]))
    if last and _TOTAL.fullmatch(last[0]) and sum(last[0] in row for row in rows) == 1:
        notes.append("skipped the row of totals")
        rows, total = rows[:-1], total - 1

    cells = _named(names, rows)
    for name in {find(name, cells) for name in exclude}:
        del cells[name]
    if len(cells) < 2:
        raise ValueError("found fewer than two columns; if there are more, give the --delimiter")
    as_text = {find(name, cells) for name in text}
    mark = decimal_mark(cells[name] for name in cells if name not in as_text)
    columns = [
        read_column(name, cells[name], spelling, mark, name in as_text, notes) for name in cells
    ]
    return Table(columns, len(rows), total, seed if len(rows) < total else None, notes)


def find(name: str, names: Iterable[str]) -> str:
    """The column that a user means: of this exact name, or else the only one that is alike."""
    known = list(names)
    alike = [each for each in known if _folded(each) == _folded(name)]
    if name not in known and len(alike) != 1:
        listed = ", ".join(map(repr, known[:30])) + ", ..." * (len(known) > 30)
        raise ValueError(f"there is no column {name!r}; there are {listed}")
    return name if name in known else alike[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _header(head: list[Row], header: bool | None) -> tuple[Row, int]:
    """The columns' names, and how many rows come before the data."""
    if not head:
        raise ValueError("the table is empty")
    if header is False:
        return [f"column {place + 1}" for place in range(len(head[0]))], 0
    filled = [sum(map(bool, row)) for row in head]
    # A title fills far fewer cells than the table does.
    place = next(place for place, cells in enumerate(filled) if 2 * cells > max(filled))
    names, below = head[place], head[place + 1 :]
    over_values = [
        name for at, name in enumerate(names) if name and any(is_value(row[at]) for row in below)
    ]
    if header is None and over_values and all(map(is_value, over_values)):
        if place and filled[place - 1] > 1:
            raise ValueError(
                "the rows have more cells than the line above them; if decimal commas split "
                "the numbers, save the table with semicolons; if that line is a title, "
                "--skip the lines down to it, and say what follows with --no-header or --header"
            )
        raise ValueError(
            f"the first row looks like data ({over_values[0]!r}), not names; "
            "say which with --no-header or --header"
        )
    return names, place + 1


def _named(names: Row, rows: Sequence[Row]) -> dict[str, Row]:
    cells, uses = {}, Counter(names)
    for place, name in enumerate(names, 1):
        column = [row[place - 1] for row in rows]
        if name:
            cells[name if uses[name] == 1 else f"{name} (column {place})"] = column
        elif place == 1 and any(column):  # as pandas and R write their row labels
            cells["(index)"] = column
        elif any(column):
            raise ValueError(
                f"column {place} has values, such as {next(filter(None, column))!r}, but no name; "
                "name it, or find the header with --skip, --delimiter or --no-header"
            )
    return cells
