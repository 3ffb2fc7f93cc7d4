"""Decides what each column holds. Where two readings differ, the user is asked."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from unicodedata import normalize

import numpy as np

from entcoder.tables.columns import Column, ColumnType, Guess, Readings, find
from entcoder.tables.dates import DATE_SHAPE, read_dates
from entcoder.tables.numbers import read_numbers
from entcoder.tables.rows import ReadOptions, Row

_MISSING = re.compile(r"|n/a|[-+]?nan|null|<na>|\\N|#(n/a|name\?|[a-z/0]+!)", re.IGNORECASE)
# Among words, these may be real: NA is North America, and None is an amount of damage.
_NO_NUMBER = re.compile(r"na|n\.a\.|none|nat|[-+]?inf(inity)?|[-–—.?]+", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?i:\(index\)|unnamed: 0|__index.*|index|idx|#|no\.?|row.?(id|no|num|number)?|(.*[\W_])?id)"
    r"|.*[a-z]I[dD]"
)
_MISSPELLING_RATIO = 20  # a variant that is this much rarer than the usual spelling is a slip


def is_blank(cell: str) -> bool:
    """Whether it stands for no value, in a column of numbers."""
    return bool(_MISSING.fullmatch(cell) or _NO_NUMBER.fullmatch(cell))


def read_columns(
    cells: dict[str, Row], stored: dict[str, Guess], options: ReadOptions, notes: list[str]
) -> Iterator[Column]:
    """`stored` has the types that the file gives. What the user should know is added to `notes`."""
    if options.decimal or options.date_format:  # the user wants the file's strings to be parsed
        stored = {name: guess for name, guess in stored.items() if guess[0] != "text"}
    as_text: dict[str, Guess] = {find(name, cells): ("text", {}) for name in options.text}
    missing = {"", *options.missing, *(f"{cell}.0" for cell in options.missing)}
    counts, guesses = {}, {}
    for name, column in cells.items():
        present = (cell for cell in column if cell not in missing)
        counts[name] = Counter(c for c in present if name in stored or not _MISSING.fullmatch(c))
        guesses[name] = as_text.get(name) or stored.get(name) or _guess(name, counts[name], options)
    # The options, such as "--decimal ,", that some column can be read under and no other.
    proven = {key for _, readings in guesses.values() if len(readings) == 1 for key in readings}
    na_is_missing = any("NA" in counts[name] for name in cells if guesses[name][0] != "text")
    for name, (type, readings) in guesses.items():
        tally = counts[name]
        if type == "text" and na_is_missing and name not in as_text and tally.pop("NA", 0):
            notes.append(f"in {name!r}, read NA as missing, as in other columns; --text keeps it")
        values = _labels(name, tally, notes) if type == "text" else _choose(name, readings, proven)
        values = {c: value for c, value in values.items() if c in tally and math.isfinite(value)}
        if type != "date" and values and all(value == int(value) for value in values.values()):
            all_differ = len(values) > 2 and all(tally[cell] == 1 for cell in values)
            if all_differ and (type == "text" or _IDENTIFIER.fullmatch(name)):
                type = "identifier"
            # No measure sees a shift, and it lets floats tell huge integers apart.
            if abs(origin := min(values.values(), key=abs)) > 2**53:
                values = {cell: value - origin for cell, value in values.items()}
        numbers = np.array([values.get(cell, math.nan) for cell in cells[name]], float)
        yield Column(name, type if values else "empty", numbers)


def _guess(name: str, counts: Counter[str], options: ReadOptions) -> Guess:
    """The column's type, and the readings that explain its every cell."""
    counts = Counter({cell: n for cell, n in counts.items() if not _NO_NUMBER.fullmatch(cell)})
    # A date may look like a number, so the user's format comes first.
    tries = [(read_dates, options.date_format), (read_numbers, options.decimal), (read_dates, None)]
    for read, option in tries[not options.date_format :]:
        alike, readings = read(list(counts), option)
        if _is_most(alike, counts):
            type: ColumnType = "date" if read is read_dates else "number"
            if whole := {key: each for key, each in readings.items() if len(each) == len(counts)}:
                return type, whole
            best = max(readings.values(), key=len)
            stray = next(cell for cell in counts if cell not in best)[:60]
            raise ValueError(
                f"column {name!r} is mostly {type}s, but {stray!r} is not understood"
                f"{_likely_cause(stray, type, is_first=stray == next(iter(counts)))}; give "
                f"{'the --date-format, or ' * (type == 'date')}--missing {stray!r} to drop such "
                f"cells, or --text {name!r} to read the column as categories"
            )
    return "text", {}


def _likely_cause(stray: str, type: ColumnType, *, is_first: bool) -> str:
    if type == "date" and re.fullmatch(r"\d{5}([.,]\d+)?", stray):
        return " (is it a spreadsheet's serial number? Format the whole column as dates there)"
    if DATE_SHAPE.fullmatch(stray) and re.search(r"[^\W\d_]{3}", stray):
        return " (any name of a month or day must be English)"
    is_heading = is_first and not re.search(r"\d", stray)
    return " (is it in a row of units, or a second header?)" if is_heading else ""


def _choose(name: str, readings: Readings, proven: set[str]) -> dict[str, float]:
    """The reading that other columns prove, or else any, if the choice changes no figure."""
    first, *others = [readings[key] for key in readings if key in proven] or readings.values()
    for other in others:
        # If every number has the mark, the readings differ by a factor, which no measure sees.
        ours, theirs = (np.array(list(each.values()), float) for each in (first, other))
        if not any(np.allclose(ours * factor, theirs, 1e-12, 0) for factor in (1, 1e3, 1e-3)):
            cell = next(cell for cell in first if first[cell] != other[cell])
            ways = f"{first[cell]:g} or {other[cell]:g}" if "--decimal ." in readings else "unclear"
            options = " or ".join(readings)
            raise ValueError(f"column {name!r} has {cell!r}, which is {ways}; give {options}")
    return first


def _is_most(cells: Collection[str], counts: Counter[str]) -> bool:
    """Whether these are most of a column's distinct values, or fill most of its rows."""
    return 2 * len(cells) > len(counts) or 2 * sum(counts[c] for c in cells) > counts.total()


def _labels(name: str, counts: Counter[str], notes: list[str]) -> dict[str, float]:
    """Number the labels. A rare variant of a common one gets the common one's number."""
    usual, ids, id_of, slips = dict[str, str](), dict[str, float](), {}, []
    for cell, count in counts.most_common():
        plain = normalize("NFKC", cell).replace("\u2019", "'").replace("–", "-")
        common = usual.setdefault(plain.casefold().rstrip("."), cell)
        label = normalize("NFC", common if count * _MISSPELLING_RATIO <= counts[common] else cell)
        id_of[cell] = ids.setdefault(label, len(ids))
        if normalize("NFC", cell) != (usual_label := normalize("NFC", common)):
            slips.append(f"{cell!r} {'as' if label == usual_label else 'apart from'} {common!r}")
    if slips:
        notes.append(f"in {name!r}, read {', '.join(slips[:5])}{', ...' * (len(slips) > 5)}")
    # These may be dates or numbers that were not understood.
    lone = [cell for cell, count in counts.items() if count == 1 and re.search(r"\d", cell)]
    if len(lone) > 2 and _is_most(lone, counts) and not _IDENTIFIER.fullmatch(name):
        notes.append(f"read {name!r} as rare labels, which score little; dates need --date-format")
    return id_of
