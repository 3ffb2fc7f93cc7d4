"""Decides what a column of text holds. Where two readings differ, the user is asked."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from entcoder.tables.dates import FORMATS, ISO, parse_date
from entcoder.tables.numbers import MARKS, parse_number
from entcoder.tables.ranking import Column, ColumnType
from entcoder.tables.rows import Row

_MISSING = re.compile(r"|n/a|nan|null|<na>|\\N|#(n/a|name\?|[a-z/0]+!)", re.IGNORECASE)
# Among words, these may be real: NA is North America, and None is an amount of damage.
_NO_NUMBER = re.compile(r"na|n\.a\.|none|nat|[-+]?inf(inity)?|[-–—.?]+", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?i:\(index\)|unnamed: 0|index|idx|#|no\.?|row.?(id|no|num|number)?|(.*[\W_])?id)"
    r"|.*[a-z]I[dD]"
)
_PROBES = 20  # values tried against every date format
_MISSPELLING_RATIO = 20


@dataclass(frozen=True)
class Spelling:
    """How cells are written. None means that the table must show it."""

    decimal: str | None = None
    date_format: str | None = None
    missing: Collection[str] = ()


def is_value(cell: str) -> bool:
    """Whether a cell holds a bare number or a date, as a column's name seldom does."""
    numbers = (parse_number(cell, mark) for mark in MARKS)
    return any(n and not n.unit for n in numbers) or parse_date(cell, ISO) is not None


def decimal_mark(columns: Iterable[Row]) -> str | None:
    """The table's decimal mark, if some numbers can be read only with it, and none without."""
    proven = set()
    for cells in columns:
        marked = {cell for cell in cells if "." in cell or "," in cell}
        fitting = [mark for mark in MARKS if all(parse_number(cell, mark) for cell in marked)]
        if len(fitting) == 1:
            proven.add(fitting[0])
    return proven.pop() if len(proven) == 1 else None


def read_column(
    name: str, cells: Row, spelling: Spelling, mark: str | None, as_text: bool, notes: list[str]
) -> Column:
    """`mark` is what the other columns use. What the user should know is added to `notes`."""

    def column(type: ColumnType, value_of: Mapping[str, float]) -> Column:
        values = np.array([value_of.get(cell, math.nan) for cell in cells], float)
        return Column(name, type, np.where(np.isfinite(values), values, math.nan))

    counts = Counter(c for c in cells if c not in spelling.missing and not _MISSING.fullmatch(c))
    if not counts:
        return column("empty", {})
    all_differ = len(counts) == counts.total() > 2
    filled = Counter({cell: n for cell, n in counts.items() if not _NO_NUMBER.fullmatch(cell)})
    if not as_text:
        if spelling.date_format and (dates := _dates(name, filled, [spelling.date_format])):
            return column("date", dates)
        if numbers := _numbers(name, filled, spelling.decimal, mark):
            is_whole = all(number % 1 == 0 for number in numbers.values())
            is_identifier = all_differ and is_whole and _IDENTIFIER.fullmatch(name)
            # No measure sees a shift, and it lets floats tell huge integers apart.
            if is_whole and abs(origin := min(numbers.values(), key=abs)) > 2**53:
                numbers = {cell: number - origin for cell, number in numbers.items()}
            return column("identifier" if is_identifier else "number", numbers)
        if dates := _dates(name, filled, FORMATS):
            return column("date", dates)
    return column("identifier" if all_differ else "text", _categories(name, counts, notes))


def _numbers(
    name: str, counts: Counter[str], decimal: str | None, likely: str | None
) -> dict[str, float] | None:
    readings = {}
    for mark in MARKS:
        parsed = {cell: number for cell in counts if (number := parse_number(cell, mark))}
        for unit, _ in Counter(number.unit for number in parsed.values()).most_common(1):
            readings[mark] = {cell: n.value for cell, n in parsed.items() if n.unit == unit}
    if not _is_most({cell for reading in readings.values() for cell in reading}, counts):
        return None
    if decimal:
        readings = {decimal: readings.get(decimal, {})}
    complete = _complete(name, "numbers", readings, counts)
    if likely in complete:
        return complete[likely]
    first, *others = complete.values()
    # If every number has the mark, the readings differ by a factor of 1,000: no measure sees that.
    marked = [cell for other in others for cell in counts if first[cell] != other[cell]]
    if marked and any(first[cell] for cell in counts.keys() - marked):
        raise ValueError(
            f"column {name!r} has {marked[0]!r}, which is {first[marked[0]]:g} or "
            f"{others[0][marked[0]]:g}; give the decimal mark with --decimal . or --decimal ,"
        )
    return first


def _dates(name: str, counts: Counter[str], formats: Iterable[str]) -> dict[str, float] | None:
    probes = list(islice(counts, 0, None, len(counts) // _PROBES + 1))
    readings = {
        format: {cell: date for cell in counts if (date := parse_date(cell, format)) is not None}
        for format in formats
        if any(parse_date(cell, format) is not None for cell in probes)
    }
    if not _is_most({cell for reading in readings.values() for cell in reading}, counts):
        return None
    (format, first), *others = _complete(name, "dates", readings, counts).items()
    for other_format, other in others:
        if cell := next((cell for cell in counts if first[cell] != other[cell]), None):
            raise ValueError(
                f"column {name!r} has {cell!r}, where day and month could be either way round; "
                f"give --date-format '{format}' or --date-format '{other_format}'"
            )
    return first


def _is_most(cells: Collection[str], counts: Counter[str]) -> bool:
    """Whether these are most of a column's distinct values, or fill most of its rows."""
    return 2 * len(cells) > len(counts) or 2 * sum(counts[c] for c in cells) > counts.total()


def _complete(
    name: str, kind: str, readings: dict[str, dict[str, float]], counts: Counter[str]
) -> dict[str, dict[str, float]]:
    """The readings that explain every cell. There must be one."""
    if complete := {key: read for key, read in readings.items() if len(read) == len(counts)}:
        return complete
    best = max(readings.values(), key=len)
    stray = next(cell for cell in counts if cell not in best)
    raise ValueError(
        f"column {name!r} is mostly {kind}, but has {stray[:60]!r}; drop such cells with "
        f"--missing {stray[:60]!r}, or read the column as categories with --text {name!r}"
    )


def _categories(name: str, counts: Counter[str], notes: list[str]) -> dict[str, float]:
    """Number the labels. A rare variant of a common one is a slip; Aa beside aa is not."""
    usual: dict[str, str] = {}
    ids: dict[str, int] = {}
    id_of, slips = {}, []
    for cell, count in counts.most_common():
        common = usual.setdefault(unicodedata.normalize("NFKC", cell).casefold().rstrip("."), cell)
        is_slip = count * _MISSPELLING_RATIO <= counts[common]
        label = unicodedata.normalize("NFC", common if is_slip else cell)
        id_of[cell] = float(ids.setdefault(label, len(ids)))
        if label != unicodedata.normalize("NFC", cell):
            slips.append(f"{cell!r} as {common!r}")
    if slips:
        notes.append(f"in {name!r}, read {', '.join(slips[:5])}{', ...' * (len(slips) > 5)}")
    return id_of
