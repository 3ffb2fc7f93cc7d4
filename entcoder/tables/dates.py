"""Dates and times as seconds. One without an offset is taken as UTC, wherever this runs."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import product

from dateutil.parser import parse

from entcoder.tables.columns import Readings

_YEAR, _WORD = r"(1[5-9]|2[01])\d\d", r"[^\W\d_]{3,}\.?"
_MONTH = "(Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)"
_FIELDS = r"(?<![\d./-])(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d\d|\d{4})(?![\d/-]|\.\d)"
#: A date in any language, perhaps between a weekday and a time, whether or not it can be read.
DATE_SHAPE = re.compile(
    rf"({_WORD},? )?({_FIELDS}|{_YEAR}(\D ?\d\d?){{2}}|\d\d?\W*(de )?{_WORD}\D{{,4}}{_YEAR}"
    rf"|(\d\d?-{_WORD}|{_MONTH})-\d\d|\d\d?-{_MONTH})(\D?|\D+\d+:\d\d.*)"
)


def read_dates(cells: list[str], format: str | None) -> tuple[set[str], Readings]:
    """The cells that look like dates, and their values in each order of day, month and year."""
    fields = [found for cell in cells if (found := re.search(_FIELDS, cell))]
    # 24/01/31 might start with the year, but years change less often than days do.
    year_first = len({found[1] for found in fields}) < len({found[3] for found in fields})
    orders = ["%d/%m/%Y", "%m/%d/%Y", "%y/%m/%d"][: 2 + year_first] if fields else ["any"]
    readings: Readings = {f"--date-format {each}": {} for each in ([format] if format else orders)}
    for (key, values), cell in product(readings.items(), cells):
        with suppress(ValueError, ArithmeticError, re.error):  # the last, if a field is repeated
            if moment := _parse(cell, key.partition(" ")[2], exact=bool(format)):
                values[cell] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    shaped = set() if format else set(filter(DATE_SHAPE.fullmatch, cells))
    return shaped.union(*readings.values()), readings


def _parse(cell: str, format: str, *, exact: bool) -> datetime | None:
    """`exact` says that the user gave the format. Otherwise it only gives the fields' order."""
    with suppress(ValueError):
        return datetime.strptime(cell, format) if exact else datetime.fromisoformat(cell)
    # dateutil would make a date of 10-50 too.
    if len(cell) > 80 or not re.search(rf"{_FIELDS}|\b{_YEAR}|\d\W?{_WORD}|\d:\d\d", cell):
        return None
    read = partial(parse, cell, tzinfos=lambda name, offset: offset)
    if found := re.search(_FIELDS, cell):
        # It takes the order as a hint, and swaps fields that do not fit it.
        order = re.findall("%([dmy])", format.replace("%Y", "%y"))
        field = dict(zip(order, map(int, found.groups()), strict=True))
        moment = read(dayfirst=order[0] == "d", yearfirst=order[0] == "y")
        return moment if (moment.month, moment.day) == (field.get("m"), field.get("d")) else None
    # It also fills gaps by guessing, so the result must not depend on how it is told to guess.
    moment = read(default=datetime(4, 1, 1))
    other = read(default=datetime(8, 3, 1), dayfirst=not re.match(rf"\D*{_YEAR}", cell))
    is_time = ":" in cell and (moment.month, other.month, other.year) == (1, 3, 8)
    return moment if (moment == other or is_time) and not exact else None
