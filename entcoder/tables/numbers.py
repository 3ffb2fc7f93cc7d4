"""Numbers as people write them: grouped, in brackets, with a currency or a unit."""

import re
import unicodedata
from typing import NamedTuple

MARKS = ".,"  # the decimal marks

_GRAMMAR = r"""
    (?P<bracket>\()? (?P<sign>[-+]?) (?P<currency>[$€£¥₩₹]\ ?)? (?P<late_sign>-?)
    (?={mark}?[0-9])
    (?P<whole>[1-9][0-9]{{0,2}}(?:[{group}\ '][0-9]{{2,3}})*[{group}\ '][0-9]{{3}}|[0-9]*)
    (?:{mark}(?P<fraction>[0-9]*))? (?P<exponent>[eE][-+]?[0-9]+)?
    (?(bracket)\)|(?P<trailing_sign>-?))
    \ ?(?P<unit>(?:[^\W\d_]|[%°$€£¥₩₹])[^\s\d]{{0,7}})?
"""
_PATTERNS = {
    mark: re.compile(_GRAMMAR.format(mark=re.escape(mark), group=group), re.VERBOSE)
    for mark, group in zip(MARKS, reversed(MARKS), strict=True)
}
_TYPOGRAPHY = str.maketrans("−\u2019", "-'")
_LONGEST = 400  # the digits of the largest float, and more


class Number(NamedTuple):
    value: float
    unit: str


def parse_number(cell: str, mark: str) -> Number | None:
    plain = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    found = _PATTERNS[mark].fullmatch(plain) if len(plain) < _LONGEST else None
    if not found:
        return None
    parts = found.groupdict("")
    whole = "".join(filter(str.isdigit, parts["whole"]))
    size = float(f"0{whole}.{parts['fraction']}{parts['exponent']}")
    if size < 2**65 and not (parts["fraction"] or parts["exponent"]):
        size = int(whole)  # a float would round the largest 64-bit integers
    signs = parts["sign"] + parts["late_sign"] + parts["trailing_sign"]
    is_negative = parts["bracket"] or "-" in signs
    return Number(-size if is_negative else size, parts["currency"].strip() + parts["unit"])
