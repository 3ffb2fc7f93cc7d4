"""A source's symbols and exact numbers, as a book would print them."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from entcoder.codes.ensemble import Ensemble
from entcoder.codes.notation import Notation
from entcoder.display.symbols import symbol_label
from entcoder.display.text import counted, printable

_SHORT = 10**9  # a fraction with a larger denominator is harder to read than its decimals
_LONGEST_LABEL = 40


def label(symbol: Any, notation: Notation) -> str:
    if notation.block > 1:
        return f"'{clipped(printable(notation.write([symbol])))}'"
    if isinstance(symbol, str) or notation.unit != "symbol":
        return symbol_label(symbol, notation.unit)
    return clipped(printable(repr(symbol)))


def name(symbol: Any, notation: Notation) -> str:
    """The label, without quotes where it needs none."""
    text = label(symbol, notation)
    return text[1:-1] if text[0] == "'" and text[1:-1].isalnum() else text


def names(symbols: Iterable[Any], notation: Notation) -> str:
    return " ".join(name(symbol, notation) for symbol in symbols)


def group(numbers: Sequence[int], source: Ensemble) -> str:
    """Several symbols in braces: all of them, or else the first and the last."""
    if len(numbers) > 5:
        first, last = (name(source.symbols[numbers[end]], source.notation) for end in (0, -1))
        return f"{{{first} … {last}}}"
    listed = names((source.symbols[number] for number in numbers), source.notation)
    return listed if len(numbers) == 1 else f"{{{listed}}}"


def digit_word(radix: int) -> str:
    return "bit" if radix == 2 else "digit"


def code_title(kind: str, radix: int) -> str:
    return kind if radix == 2 else f"{kind} of radix {radix}"


def ratio(numerator: int, denominator: int) -> str:
    """A fraction, not reduced. Unlike `str`, a Decimal prints an integer of any size."""
    return f"{Decimal(numerator)}" + f"/{Decimal(denominator)}" * (denominator > 1)


def fraction(value: Fraction | float) -> str:
    """The exact fraction if that is short, and otherwise decimals."""
    exact = Fraction(value)
    if exact.denominator < _SHORT:
        return str(exact)
    if abs(exact - 1) < 1e-4:  # a Kraft sum must not be rounded to 1
        return f"1 {'+' if exact > 1 else '-'} {decimal(abs(exact - 1), 3)}"
    return f"about {decimal(exact, 6)}"


def rate(value: Fraction) -> float:
    """Rounded to four places, with a half going up. As a float, 0.49255 would go down."""
    return math.floor(value * 10_000 + Fraction(1, 2)) / 10_000


def decimal(value: Fraction, digits: int) -> str:
    return f"{Decimal(value.numerator) / value.denominator:.{digits}g}"


def probability(weight: int | Fraction, source: Ensemble) -> str:
    """In decimals where those are exact, or else over the source's one denominator."""
    share = Fraction(weight, source.total)
    if not _SHORT % source.total or share.denominator == 1:
        return decimal(share, 10)
    if source.total < _SHORT:
        return ratio(weight.numerator, source.total * weight.denominator)
    return decimal(share, 6)


def amount(weight: int, source: Ensemble) -> str:
    """A count if the source was given as counts, and otherwise a probability."""
    return f"{weight:,}" if source.stated_sum is None else probability(weight, source)


def described(source: Ensemble) -> str:
    block, unit = source.notation.block, source.notation.unit
    if source.stated_sum is None:
        symbols = counted(int(source.total * source.span), unit)
        return f"{symbols}{f' in blocks of {block}' * (block > 1)}, {len(source):,} distinct"
    what = f"{len(source):,} probabilit{'y' if len(source) == 1 else 'ies'}"
    if block > 1:
        what = f"{counted(len(source), 'block')} of {block} independent symbols"
    if source.stated_sum != 1:
        what += f", rescaled from a sum of {decimal(source.stated_sum, 12)}"
    return what


def left_out(source: Ensemble) -> str:
    listed = names(source.impossible[:20], Notation(())) + " …" * (len(source.impossible) > 20)
    return listed and f"Left out, with probability 0: {listed}"


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"{text[:_LONGEST_LABEL]}…"
