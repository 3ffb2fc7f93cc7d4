"""A message beside its digits, as text and as JSON fields."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from entcoder.codes.code import Code
from entcoder.display import exact
from entcoder.display.code_fields import written
from entcoder.display.page import Section
from entcoder.display.text import WIDTH, columns, counted, printable


class Outcome(NamedTuple):
    sections: list[Section]
    fields: dict[str, Any]


def encoding(code: Code, message: str) -> Outcome:
    numbers = code.numbers_of(message)
    digits = "".join(map(code.book.codeword, numbers))
    size = counted(len(digits), exact.digit_word(code.radix))
    sections = [_aligned(code, numbers), [f"encoded in {size}: {digits}"]]
    return Outcome(sections, {"encoded": digits, "starts": _starts(code, numbers)})


def decoding(code: Code, digits: str) -> Outcome:
    readings = code.readings(digits)
    texts, sections = written(code, readings), [_aligned(code, each) for each in readings]
    if len(readings) > 1:
        warning = "These digits cannot be decoded: they have more than one reading, such as these."
        return Outcome([[warning], *sections], {"readings": texts})
    fields = {"decoded": texts[0], "readings": texts, "starts": _starts(code, readings[0])}
    return Outcome([*sections, [f"decoded: {printable(texts[0])}"]], fields)


def _starts(code: Code, numbers: Sequence[int]) -> list[int]:
    return list(accumulate(map(code.book.lengths.item, numbers), initial=0))[:-1]


def _aligned(code: Code, numbers: Sequence[int]) -> Section:
    """The message above its codewords and where each starts, in as many bands as it takes."""
    headings = ["message", "codeword", "starts at"]
    bands, used = [[headings]], len(headings[-1])
    for number, start in zip(numbers, _starts(code, numbers), strict=True):
        name = exact.name(code.symbols[number], code.notation)
        cells = [name, code.book.codeword(number), str(start)]
        width = 2 + max(map(len, cells))
        if used + width > WIDTH and len(bands[-1]) > 1:
            bands.append([headings])
            used = len(headings[-1])
        bands[-1].append(cells)
        used += width
    tables = (columns(list(zip(*band, strict=True)), "<" * len(band)) for band in bands)
    return [line for table in tables for line in ("", *table)][1:] if numbers else []
