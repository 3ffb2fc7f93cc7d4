"""The rows of a delimited text file, and a sample of any rows in one pass."""

import csv
import heapq
import io
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import itemgetter
from typing import BinaryIO, TypeAlias, TypeVar

from entcoder.measures.maximal import MOST_POINTS

Row: TypeAlias = list[str]
Item = TypeVar("Item")

_MOST_COLUMNS = 10_000
_LONGEST_CELL = 1 << 21
_DELIMITERS = "\t;|,"  # the comma loses a tie, since it may be a decimal mark
_SAMPLE_LINES = 500


@dataclass(frozen=True)
class Layout:
    """How a text file holds a table. None means that the file must show it."""

    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    skip: int = 0
    header: bool | None = None


def text_rows(source: BinaryIO, layout: Layout) -> Iterator[Row]:
    """The rows that are not blank, all of one width."""
    try:
        with io.TextIOWrapper(source, layout.encoding) as text:
            yield from _split(islice(text, layout.skip, None), layout)
    except LookupError:
        raise ValueError(f"{layout.encoding!r} is not a text encoding") from None
    except UnicodeError:
        raise ValueError(
            f"this is neither Parquet nor {layout.encoding.removesuffix('-sig')} text; save a "
            "workbook as CSV, unpack an archive, or give an --encoding, such as cp1252 or utf-16"
        ) from None


def _split(lines: Iterator[str], layout: Layout) -> Iterator[Row]:
    head = list(islice(lines, _SAMPLE_LINES))
    delimiter, width = _shape("".join(head), layout.delimiter)
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in reader:
            if len(row) != width:
                if any(map(str.strip, row[width:])):
                    raise ValueError(f"line {layout.skip + done + 1} has more than {width} cells")
                row = (row + [""] * width)[:width]
            if any(map(str.strip, row)):
                yield row
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"line {layout.skip + done + 1} has a quote that does not close at the end of a cell, "
            f"or a cell that is too long ({error}); mend that, or try --delimiter or --skip"
        ) from None


def _shape(head: str, delimiter: str | None) -> tuple[str, int]:
    """The delimiter, and the most cells in a row. A title line misleads csv.Sniffer."""
    lines = re.sub('"[^"]*"', "", head).split("\n")

    def lines_alike(candidate: str) -> int:
        counts = Counter(line.count(candidate) for line in lines if candidate in line)
        return max(counts.values(), default=0)

    delimiter = delimiter.replace("\\t", "\t") if delimiter else max(_DELIMITERS, key=lines_alike)
    if len(delimiter) > 1:
        raise ValueError(f"the --delimiter must be one character, not {delimiter!r}")
    width = 1 + max(line.count(delimiter) for line in lines)
    check_width(width)
    return delimiter, width


def check_width(width: int) -> None:
    if width > _MOST_COLUMNS:
        raise ValueError(f"the table has {width:,} columns; the limit is {_MOST_COLUMNS:,}")


def sampled(rows: Iterable[Item], size: int, seed: int) -> tuple[list[Item], int]:
    """Up to `size` of the rows, in order, and how many there are in all. A size of 0 means all."""
    if not size:
        every = list(islice(rows, MOST_POINTS + 1))
        if len(every) > MOST_POINTS:
            raise ValueError(f"the table has over {MOST_POINTS:,} rows, the limit; use a --sample")
        return every, len(every)
    # Each row draws a lot, and the lowest lots win.
    lots, places = iter(random.Random(seed).random, None), count()
    drawn = zip(rows, lots, places, strict=False)
    winners = heapq.nsmallest(size, drawn, key=itemgetter(1))
    return [row for row, _, _ in sorted(winners, key=itemgetter(2))], next(places)


def stripped(rows: Iterable[Iterable[str | None]]) -> list[Row]:
    return [[(cell or "").strip() for cell in row] for row in rows]
