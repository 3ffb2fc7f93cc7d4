"""Dates and times as seconds. One without a zone is taken as UTC, wherever this runs."""

import re
from datetime import UTC, datetime

ISO = "ISO 8601"
_DAYS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%d.%m.%Y", "%Y.%m.%d"),
    *("%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%b %d %Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
FORMATS = (
    *(ISO, "%Y-%m", "%b %Y", "%B %Y", *_DAYS, *_TIMES),
    *(f"{day} {time}" for day in _DAYS[:7] for time in _TIMES),
)


def parse_date(cell: str, format: str) -> float | None:
    try:
        moment = datetime.fromisoformat(cell) if format == ISO else datetime.strptime(cell, format)
    except (ValueError, re.error):  # the latter is for a format that repeats a field
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
