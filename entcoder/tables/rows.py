"""The rows of a delimited text file, and a sample of any rows in one pass."""

import csv
import heapq
import io
import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, tee
from statistics import mode
from typing import Any, NamedTuple, TypeAlias, TypeVar

from entcoder.extras import import_extra
from entcoder.measures.maximal import MOST_POINTS

Row: TypeAlias = list[str]
Item = TypeVar("Item")

_MOST_COLUMNS, _LONGEST_CELL, _SAMPLE_LINES = 10_000, 1 << 21, 100
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{"]|\[[^\]\n]*,[^\]\n]*\]\s*\n)')
_WINDOWS = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"]


class ReadOptions(NamedTuple):
    """What the user says of a table. None means that the file must show it."""

    sample: int  # the most rows to use; 0 means all
    seed: int
    encoding: str | None
    delimiter: str | None
    skip: int
    header: bool | None
    decimal: str | None
    date_format: str | None
    missing: tuple[str, ...]
    text: tuple[str, ...]
    exclude: tuple[str, ...]


def text_rows(source: Any, options: ReadOptions, notes: list[str]) -> Iterator[tuple[int, Row]]:
    """The number of each row's first line, and the row."""
    lines = islice(_lines(source, options.encoding, notes), options.skip, None)
    head = list(islice(lines, _SAMPLE_LINES))
    delimiter = (options.delimiter or _delimiter("".join(head))).replace("\\t", "\t")
    if len(delimiter) != 1:
        raise ValueError("what separates the cells is unclear; give a --delimiter of one character")
    width = 1 + mode([line.count(delimiter) for line in head if delimiter in line] or [0])
    csv.field_size_limit(_LONGEST_CELL)
    originals, copies = tee(chain(head, lines))
    reader = csv.reader(originals, delimiter=delimiter, skipinitialspace=True, strict=True)
    for first in copies:
        done = reader.line_num
        try:
            row = next(reader)
        except csv.Error:
            row = None
        line, more = options.skip + done + 1, reader.line_num - done - 1
        if row and len(row) >= width and not more:
            yield line, row
            continue
        # A quote may have swallowed cells or rows. In a TSV, or alone in a cell as a ditto mark, it
        # is plain text if the lines have the usual width when they are read that way.
        plain = [each.rstrip("\n").split(delimiter) for each in (first, *islice(copies, more))]
        if [*map(len, plain)].count(width) > bool(more) and (delimiter == "\t" or '"' in plain[0]):
            yield from enumerate(plain, line)
        elif row is None:
            raise ValueError(f"line {line} has a quote unclosed or backslashed, or too long a cell")
        else:
            yield line, row


def _lines(source: Any, encoding: str | None, notes: list[str]) -> Iterator[str]:
    """Lines of UTF-8, of UTF-16 after a byte order mark, or else of a Windows code page."""
    start, page = source.peek(), ""
    encoding = encoding or ("utf-16" if re.match(rb"\xff\xfe(?!\0\0)|\xfe\xff", start) else None)
    errors = "strict" if encoding else "surrogateescape"
    try:
        if not encoding and 20 * len(re.findall(rb"[\0-\x08\x0e-\x1a]", start)) > len(start):
            raise UnicodeError  # it is binary, where about one byte in ten is such a control
        for line in io.TextIOWrapper(source, encoding or "utf-8", errors):
            if not line.isascii() and re.search("[\udc80-\udcff]", line):
                raw = line.encode(errors=errors)
                if not page:
                    page = _WINDOWS[0]  # without a whole word, chardet takes an é for Chinese
                    if re.search(rb"[\x80-\xff]{3}", raw):
                        detect = import_extra("chardet", "tables").detect
                        page = detect(raw, include_encodings=_WINDOWS)["encoding"] or page
                    notes.append(f"read the text as {page}; if that is wrong, give the --encoding")
                line = raw.decode(page)
            yield line.removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"{encoding!r} is not a text encoding") from None
    except UnicodeError:
        raise ValueError(
            f"this is neither Parquet nor {encoding or page or 'UTF-8'} text; save a workbook as "
            "CSV, unpack an archive, or give an --encoding, such as cp1250 or utf-16-le"
        ) from None


def _delimiter(head: str) -> str:
    """What separates the cells. The `tables` extra is needed only if several marks might."""
    if _JSON.match(head):
        raise ValueError("this is JSON or JSON Lines; save the table as CSV, TSV or Parquet")
    lines = list(filter(str.strip, re.sub('"[^"]*("|$)', "x", head).split("\n")))
    found = [mark for mark in ",;\t|" if any(mark in line for line in lines)] or [","]
    likely = [mark for mark in found if len({line.count(mark) for line in lines}) == 1] or found
    if len(likely) == 1:
        return likely[0]
    dialect = import_extra("clevercsv", "tables").Detector().detect(head, delimiters=likely)
    return str(dialect.delimiter) if dialect else ""


def check_width(width: int) -> None:
    if width > _MOST_COLUMNS:
        raise ValueError(f"the table has {width:,} columns; the limit is {_MOST_COLUMNS:,}")


def sampled(rows: Iterable[Item], options: ReadOptions) -> tuple[list[Item], int]:
    """A sample of the rows, in order, and their count. Those with the lowest random keys stay."""
    keys, places = iter(random.Random(options.seed).random, None), count()
    wanted = rows if options.sample else islice(rows, MOST_POINTS + 1)
    drawn = zip(wanted, keys, places, strict=False)
    kept = heapq.nsmallest(options.sample or MOST_POINTS + 1, drawn, key=lambda each: each[1])
    if len(kept) > MOST_POINTS:
        raise ValueError(f"the table has over {MOST_POINTS:,} rows, the limit; use a --sample")
    return [row for row, _, _ in sorted(kept, key=lambda each: each[2])], next(places)
