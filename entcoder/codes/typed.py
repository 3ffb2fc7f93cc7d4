"""Lists of weights, codewords and lengths, as people type them or paste them from a book.

What could be read in two ways is refused, with both readings named.
"""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import dropwhile
from typing import Any, TypeVar

Value = TypeVar("Value")
#: A value as it was typed, after its symbol's name if it has one.
Pair = tuple[str | None, str]

_NUMBER = re.compile(
    r"(?P<plain>-?(?:\d{1,100}(?:\.\d{0,100})?|\.\d{1,100})(?:[eE][-+]?\d{1,2})?)"
    r"(?:\^(?P<power>-?\d{1,2}))?(?:/(?P<below>\d{1,100})(?:\^(?P<below_power>\d{1,2}))?)?%?"
)
_LOOKS_NUMERIC = re.compile(r"[-+]?\.?\d")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
#: How print, LaTeX and word processors spell what a keyboard spells plainly.
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"[\ufeff\u200b]|\\(?:left|right|hline)\b", ""),
    (r"\r\n?|\\\\(?=\s|$)", "\n"),
    (r"\\([%{}])", r"\1"),
    (r"\\[, ;](?!\s*[=:])", " "),
    (r"\$([^$\n=][^$\n]*)\$(?!\s*[=:])|\$(\w[^$\s]*)\$", r"\1\2"),
    (r"\\[dt]?frac\s*(?:\{(\d+)\}|(\d))\s*(?:\{(\d+)\}|(\d))", r"\1\2/\3\4"),
    ("[\uff01-\uff5e]", lambda found: unicodedata.normalize("NFKC", found[0])),  # full width
    (r"(?<!\d)[¼-¾⅐-⅞]", lambda found: unicodedata.normalize("NFKC", found[0])),
    (r"(?<=\d)⁻?[⁰¹²³⁴-⁹]+", lambda found: f"^{found[0].translate(_SUPERSCRIPTS)}"),
    (r"[−–](?=\.?\d)", "-"),
    (r"(?<=\d)(?:\^|\*\*)(?:[({](-?\d+)[)}])?", r"^\1"),
    (r"(?<=\d)·(?=\d)", "."),
    (r"(?<=\d) ?[/\u2044] ?(?=\d)", "/"),
    (r"(?<=\d)[^\S\n]%(?!\s*[=:])", "%"),
    (r"(?<=[\d%,'\"])\sand\s(?!\s*[=:])", " "),
    (r"(?m)^(?=.*---)[-|:+ ]++$", ""),  # the rule under a table's headings
]
_BRACKETED = re.compile(r"(?:[^\s=]{1,20}\s*=\s*)?[(\[{](?![=:]\s*\.?\d)(.*)[)\]}]", re.DOTALL)
# The symbols and then their values, as in A = {a, b}, P = {0.6, 0.4}.
_TWO_SETS = re.compile(r"\w+ ?= ?\{([^{}]+)\}[,;\s]+(?:and )?[\w()]+ ?= ?[({]([^{}]+)[)}]")
_QUOTED = (
    r"'(?P<single>[^'\n]+)'|\"(?P<double>[^\"\n]+)\"|[\u2018“](?P<curly>[^\n]{1,99}?)[\u2019”]"
)
_SIGN = r"(?:=>|->|[=:→↦])"
_BETWEEN = r"\s,;|&"
# In P(a) = 0.5, Pr(X = a) = 0.5 and C(a) = 01, the symbol is a.
_NAMED = re.compile(
    rf"(?:{_QUOTED}|(?:Pr?|[pqQcClL])[(\[{{](?:\w\s*=\s*)?(?P<argument>[^\s()]+?)[)\]}}]"
    rf"|(?P<bare>[^{_BETWEEN}]+?|\S))\s*{_SIGN}\s*"
    rf"['\"]?(?P<value>[^{_BETWEEN}'\"=:]+(?:,\d+%?(?=[{_BETWEEN}]|$)(?!\s*{_SIGN}))*)['\"]?"
    rf"(?=[{_BETWEEN}]|$)"
)
_CELL = re.compile(rf"{_QUOTED}|(?P<bare>[^{_BETWEEN}()\[\]]+(?:\([^\s()]+\))?)")
# Two lines such as "symbol: a b" and "probability: 0.6 0.4".
_HEADED_ROWS = re.compile(r"[^\n=:]+: *[^\s=:]+[ \t][^\n=:]+\n[^\n=:]+:[^\n=:]+")
_COMMA_IN_NUMBER = re.compile(r"(?<![\d./])\d+,\d+(?![\d./])")
_HOW = "write it as in 'a=5 b=2 c=1'"


def read_weights(text: str) -> tuple[dict[Any, Fraction], bool]:
    """The weights by name, or else by position from 0, and whether any is a percentage."""
    plain = _respelled(text)
    if found := re.search(r"\b\d++[\u2009\u202f]\d{3}\b", plain):
        raise ValueError(f"{found[0]!r} could be one number or two; type it with no thin space")
    if (found := _COMMA_IN_NUMBER.search(plain)) and _has_other_separators(plain):
        # They are decimal commas if reading them so gives probabilities that sum to 1.
        with suppress(ValueError):
            pairs = _pairs(_COMMA_IN_NUMBER.sub(lambda each: each[0].replace(",", "."), plain))
            if sum((weights := _by_symbol(pairs, read_number)).values()) == 1:
                return weights, "%" in plain
        whole, rest = found[0].split(",")
        thousands = f", {whole}{rest}" * (len(rest) == 3 and whole != "0")
        raise ValueError(
            f"{found[0]!r} is ambiguous: it could be {whole}.{rest}{thousands} or two numbers; "
            "use a decimal point, no comma within a number, and a space after one between numbers"
        )
    pairs = _pairs(plain)
    return _by_symbol(pairs, read_number), any(value.endswith("%") for _, value in pairs)


def read_codewords(text: str) -> dict[Any, str]:
    return _by_symbol(_pairs(_respelled(text)), str)


def read_lengths(text: str) -> dict[Any, Fraction]:
    return _by_symbol(_pairs(_respelled(text)), read_number)


def read_number(text: str) -> Fraction:
    """A number such as 5, 0.25, 1/4, 25%, 2.5e-1 or 2^-2."""
    if not (found := _NUMBER.fullmatch(text)):
        raise ValueError(f"{text[:40]!r} is not a number like 5, 0.25, 1/4 or 25%")
    if re.match(r"0\d", text):
        raise ValueError(f"{text!r} starts with 0: is it part of a number with a comma or a space?")
    try:
        above = Fraction(found["plain"]) ** int(found["power"] or 1)
        below = int(found["below"] or 1) ** int(found["below_power"] or 1)
        return Fraction(above, below * (100 if text.endswith("%") else 1))
    except ZeroDivisionError:
        raise ValueError(f"{text!r} divides by zero") from None


def _respelled(text: str) -> str:
    for pattern, plain in _RESPELLINGS:
        text = re.sub(pattern, plain, text)
    text = text.strip()
    if re.search(r"(?<!\.)\.$", text):  # the end of a sentence
        text = text[:-1]
    if sets := _TWO_SETS.fullmatch(text):
        names, values = (re.split(r"\s*,\s*", each.strip()) for each in sets.groups())
        if len(names) != len(values):
            raise ValueError(f"there are {len(names)} symbols, but {len(values)} values")
        return " ".join(map("{}={}".format, names, values))
    inner = _BRACKETED.fullmatch(text)
    return inner[1].strip() if inner and not _is_pairs(text) else text


def _is_pairs(text: str) -> bool:
    """Whether it is like (a, 1), (b, 2), where the last bracket does not close the first."""
    return bool(re.fullmatch(r"\([^()]*\)[,;\s]*\(.*", text, re.DOTALL))


def _has_other_separators(text: str) -> bool:
    """If nothing but commas separates the numbers, then none of them is a decimal comma."""
    return bool(re.search(rf"[\s;|&]|{_SIGN}\d+,\d+(?:,|$)", text))


def _pairs(text: str) -> list[Pair]:
    is_table = _HEADED_ROWS.fullmatch(text) or not re.search(_SIGN, text)
    return _tabulated(text) if is_table else _named(text)


def _named(text: str) -> list[Pair]:
    pairs: list[Pair] = []
    while text := re.sub(rf"^(?:\s|[{_BETWEEN}](?!{_SIGN}))+", "", text):
        if not (found := _NAMED.match(text)):
            word = text.split()[0]
            if _NUMBER.fullmatch(word.rstrip(",;")):
                raise ValueError(f"{word!r} has no symbol; name every symbol or none")
            raise ValueError(f"cannot read the list from {text[:20]!r} on; {_HOW}")
        name = next(filter(None, found.group("single", "double", "curly", "argument", "bare")))
        pairs.append((name, found["value"]))
        text = text[found.end() :]
    return pairs


def _tabulated(text: str) -> list[Pair]:
    """Values alone, names and values in turn, or a row of names above a row of values."""
    lines = re.sub(r"(?<=\d),\s*\n(?=\s*\.?\d)", ", ", text).splitlines()  # a list that wraps
    rows = [row for line in lines if (row := [_cell(each) for each in _CELL.finditer(line)])]
    if len(rows) == 2 and (across := _across(*rows)):
        return across
    is_headed = len(rows) > 1 and not any(map(_LOOKS_NUMERIC.match, rows[0]))
    cells = [cell for row in rows[is_headed:] for cell in row]
    in_two_columns = len(rows) > 1 + is_headed and {len(row) for row in rows[is_headed:]} == {2}
    if is_headed and not in_two_columns and len(cells) != len(rows) - 1:
        raise ValueError(f"cannot tell which of the table's cells go together; {_HOW}")
    if all(map(_LOOKS_NUMERIC.match, cells)) and not (is_headed and in_two_columns):
        if in_two_columns or (len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1):
            raise ValueError(
                "this table is ambiguous: are half of its numbers the names of symbols? "
                "Write it as in '1=0.6 2=0.4', or put the values alone on one line"
            )
        return [(None, cell) for cell in cells]
    names, values = cells[::2], cells[1::2]
    if in_two_columns and not any(map(_LOOKS_NUMERIC.match, values)):
        names, values = values, names
    if in_two_columns or (len(names) == len(values) and not any(map(_LOOKS_NUMERIC.match, names))):
        if names[-1].lower() in ("total", "sum"):
            raise ValueError(f"is {names[-1]!r} a symbol? Leave it out, or else give it an = sign")
        return list(zip(names, values, strict=True))
    stray = next(cell for cell in cells if not _LOOKS_NUMERIC.match(cell))
    raise ValueError(f"{stray[:40]!r} is not a number, nor do names and numbers alternate; {_HOW}")


def _across(first_row: list[str], second_row: list[str]) -> list[Pair]:
    """A row of names above a row of values, or else []. Only a headed row has numbers as names."""
    values = list(dropwhile(lambda cell: not _LOOKS_NUMERIC.match(cell), second_row))
    if not 1 < len(values) <= len(first_row) or not all(map(_LOOKS_NUMERIC.match, values)):
        return []
    heading, names = first_row[: -len(values)], first_row[-len(values) :]
    if not heading:
        fits = not any(map(_LOOKS_NUMERIC.match, names))
    else:  # a heading that ends in what looks like a name suggests that a value is missing
        is_doubtful = len(heading) > 1 and len(heading[-1]) == len(names[0])
        fits = len(values) < len(second_row) and not is_doubtful
    return list(zip(names, values, strict=True)) if fits else []


def _cell(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))


def _by_symbol(pairs: list[Pair], read: Callable[[str], Value]) -> dict[Any, Value]:
    if not pairs:
        raise ValueError(f"the list is empty; {_HOW}")
    values: dict[Any, Value] = {}
    for place, (name, value) in enumerate(pairs):
        if name in values:
            raise ValueError(f"{name!r} is given twice")
        values[place if name is None else name] = read(value)
    return values
