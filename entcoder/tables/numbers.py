"""Numbers as people write them: grouped, in brackets, with a currency or a unit."""

import re
from statistics import mode
from unicodedata import normalize

from entcoder.tables.columns import Readings

_GRAMMAR = r"""
    (?P<bracket>\()? (?P<sign>[-+]?) (?P<currency>[$€£¥₩₹]\ ?)? (?P<late_sign>-?)
    (?={mark}?[0-9])
    (?P<whole>[1-9][0-9]{{0,2}}(?:[{group}\ '][0-9]{{2,3}})*[{group}\ '][0-9]{{3}}|[0-9]*)
    (?:{mark}(?P<fraction>[0-9]*))? (?P<exponent>[eE][-+]?[0-9]+)?
    (?(bracket)\)|(?P<trailing_sign>-?))
    \ ?(?P<unit>(?:[^\W\d_]|[%°$€£¥₩₹])[^\s\d]{{0,7}})?
"""
MARKS = {a: re.compile(_GRAMMAR.format(mark=f"[{a}]", group=b), re.X) for a, b in (".,", ",.")}


def read_numbers(cells: list[str], decimal: str | None) -> tuple[set[str], Readings]:
    """The cells that are numbers in the column's usual unit, and their values."""
    readings: Readings = {}
    for mark in MARKS:
        parsed = {cell: number for cell in cells if (number := parse_number(cell, mark))}
        usual = mode([unit for _, unit in parsed.values()] or [""])
        readings[f"--decimal {mark}"] = {c: n for c, (n, unit) in parsed.items() if unit == usual}
    alike = set[str]().union(*readings.values())
    if len(alike) < len(cells) <= 12 and all(re.fullmatch(r"\d+[A-Za-z]+", c) for c in alike):
        return set(), {}  # 3G, 4G and 5G are a few labels, when they stand beside wifi
    return alike, {key: each for key, each in readings.items() if key.endswith(decimal or "")}


def parse_number(cell: str, mark: str) -> tuple[float, str] | None:
    """The value and its unit. No float needs 400 characters."""
    plain = normalize("NFKC", cell).replace("−", "-").replace("\u2019", "'")
    if len(plain) > 400 or not (found := MARKS[mark].fullmatch(plain)):
        return None
    parts = found.groupdict("")
    whole = "".join(filter(str.isdigit, parts["whole"]))
    size = float(f"0{whole}.{parts['fraction']}{parts['exponent']}")
    if size < 2**65 and not (parts["fraction"] or parts["exponent"]):
        size = int(whole)  # a float would round the largest 64-bit integers
    minus = parts["bracket"] or "-" in parts["sign"] + parts["late_sign"] + parts["trailing_sign"]
    return -size if minus else size, parts["currency"].strip() + parts["unit"]
