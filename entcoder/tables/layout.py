"""Finds the table among the rows of a text: its header, and what is not data."""

import re
from collections import Counter
from itertools import chain, islice, zip_longest
from typing import Any

from entcoder.tables.cells import is_blank
from entcoder.tables.dates import DATE_SHAPE
from entcoder.tables.numbers import MARKS, parse_number
from entcoder.tables.rows import ReadOptions, Row, check_width, sampled, text_rows

_MOST_TITLE_ROWS = 50
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def read_text(source: Any, options: ReadOptions, notes: list[str]) -> tuple[dict[str, Row], int]:
    """Each column's cells in a sample of the rows, and how many rows there are."""
    every = text_rows(source, options, notes)
    filled = ((line, row) for line, row in every if "".join(row).strip() not in ("", "```"))
    if not (head := list(islice(filled, _MOST_TITLE_ROWS))):
        raise ValueError("the table is empty")
    stripped = [list(map(str.strip, row)) for _, row in head]
    names, start = _header(stripped, options.header)
    if start > 1:
        notes.append(f"skipped {start - 1} row{'s' * (start > 2)} above the header")
    if start and _is_units(stripped[start:], options):
        notes.append("skipped the row of units under the header")
        start += 1
    rows, total = sampled((_fitted(*row, names) for row in chain(head[start:], filled)), options)
    rows = [list(map(str.strip, row)) for row in rows]
    last = next((cell for row in rows[-1:] for cell in row if cell), "")
    if _TOTAL.fullmatch(last) and sum(last in row for row in rows) == 1:
        notes.append("skipped the row of totals")
        rows, total = rows[:-1], total - 1
    cells, uses = {}, Counter(names)
    for place, (name, *column) in enumerate(zip(names, *rows, strict=True), 1):
        if name:
            cells[name if uses[name] == 1 else f"{name} (column {place})"] = column
        elif any(column):  # the first column, where pandas and R write their row labels
            cells["(index)"] = column
    return cells, total


def _header(head: list[Row], header: bool | None) -> tuple[Row, int]:
    """The columns' names, and how many rows come before the data."""
    check_width(width := max(map(len, head)))
    if header is False:
        return [f"column {place + 1}" for place in range(width)], 0
    filled = [sum(map(bool, row)) for row in head]
    # A title fills far fewer cells than the table does.
    place = next(place for place, cells in enumerate(filled) if 2 * cells > max(filled))
    valued = {at for row in head[place + 1 :] for at, cell in enumerate(row) if _is_value(cell)}
    over_values = [name for at, name in enumerate(head[place]) if name and at in valued]
    if header is None and over_values and all(map(_is_value, over_values)):
        cause = f"the first row looks like data ({over_values[0]!r}), not names"
        if place and filled[place - 1] > 1:
            cause = "rows are wider than the line above; quote decimal commas, or --skip a title"
        raise ValueError(f"{cause}; say what comes first with --no-header or --header")
    return head[place], place + 1


def _is_units(rows: list[Row], options: ReadOptions) -> bool:
    """Whether the first row has nothing but words, each above a column of numbers or dates."""
    columns = zip_longest(*rows, fillvalue="")
    words = [(top, rest) for top, *rest in columns if not (is_blank(top) or top in options.missing)]
    return bool(words) and all(
        not (_is_value(top) or top in rest) and 2 * sum(map(_is_value, rest)) > len(rest)
        for top, rest in words
    )


def _is_value(cell: str) -> bool:
    """Whether a cell holds a bare number or a date, as a column's name seldom does."""
    numbers = filter(None, (parse_number(cell, mark) for mark in MARKS))
    return any(not unit for _, unit in numbers) or bool(DATE_SHAPE.fullmatch(cell))


def _fitted(line: int, row: Row, names: Row) -> Row:
    """The row, padded or cut to a cell for each name. A value that has no name is an error."""
    if len(row) > len(names) and any(cell.endswith("\\") for cell in row[:-1]):
        raise ValueError(f"line {line} escapes a delimiter with a backslash; quote such cells")
    if len(row) > len(names) or not all(names):
        for place, (name, cell) in enumerate(zip_longest(names, row, fillvalue=""), 1):
            if place > 1 and not name and cell.strip():
                raise ValueError(
                    f"line {line} has {cell[:60]!r} in column {place}, which has no name; quote "
                    "cells that hold the delimiter, or give --skip, --delimiter or --no-header"
                )
    return row if len(row) == len(names) else (row + [""] * len(names))[: len(names)]
