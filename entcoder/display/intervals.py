"""Arithmetic coding of a message, as text and as JSON fields."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from entcoder.codes.ensemble import ideal_length
from entcoder.codes.intervals import ArithmeticCode, Interval
from entcoder.display import exact
from entcoder.display.code_fields import KEYS, source_fields
from entcoder.display.messages import Outcome
from entcoder.display.page import Grid, Page, Section
from entcoder.display.text import counted, printable

_MOST_SHOWN = 256
_SHORT = 10**6  # a fraction with a larger denominator is shown in decimals
_EXACT_PLACES = 12


def page(code: ArithmeticCode, name: str = "", most: int | None = None) -> Page:
    """`name` must already be printable."""
    source, word = code.source, exact.digit_word(code.radix)
    title = [
        f"{name}: " * bool(name)
        + f"{exact.described(source)}; {exact.code_title('arithmetic code', code.radix)}",
        f"entropy {source.entropy / math.log2(code.radix):.4f} {word}s per {source.notation.unit}",
    ]
    rows = [
        (
            exact.label(source.symbols[number], source.notation),
            exact.probability(source.weights.item(number), source),
            *(exact.probability(end, source) for end in code.starts[number : number + 2]),
        )
        for number in range(min(most or _MOST_SHOWN, len(source)))
    ]
    hidden = len(source) - len(rows)
    return Page(
        title,
        Grid([("symbol", "probability", "from", "to"), *rows], "<<<<"),
        f"Not shown: {counted(hidden, 'more symbol')}." * bool(hidden),
        exact.left_out(source),
    )


def fields(code: ArithmeticCode) -> dict[str, Any]:
    return {
        **source_fields(code.source),
        "construction": "arithmetic",
        "radix": code.radix,
        **dict.fromkeys([*KEYS, "not_shown", "codes"]),
        "entropy": code.source.entropy,
    }


def working(code: ArithmeticCode, numbers: Sequence[int]) -> Page:
    shown = page(code)
    shown.sections += [*steps(code, numbers), *encoding(code, numbers).sections]
    return shown


def steps(code: ArithmeticCode, numbers: Sequence[int]) -> list[Section]:
    names = [exact.name(code.source.symbols[n], code.source.notation) for n in numbers]
    intervals = code.narrowing(numbers)
    rows = [
        (str(step), name, *ends(interval, code), _width(interval, code))
        for step, (name, interval) in enumerate(zip(["", *names], intervals, strict=True))
    ]
    rule = "Each step divides the interval in those shares, and keeps its symbol's."
    return [rule, Grid([("step", "symbol", "from", "to", "width"), *rows], "><<<<")]


def encoding(code: ArithmeticCode, numbers: Sequence[int]) -> Outcome:
    interval, word = code.narrowing(numbers)[-1], exact.digit_word(code.radix)
    digits, length = interval.codeword(code.radix), len(numbers) * code.source.notation.block
    lines = [
        *_described(interval, code),
        f"Every number that starts 0.{digits} in base {code.radix} lies in the interval.",
        f"Decoding also needs the message's length, {length}.",
    ]
    return Outcome(
        [lines, [f"encoded in {counted(len(digits), word)}: {digits}"]],
        {
            "encoded": digits,
            "interval": _interval_field(interval),
            "mean_length": len(digits) / length if length else None,
        },
    )


def decoding(code: ArithmeticCode, numbers: Sequence[int], *, has_length: bool) -> Outcome:
    interval, source = code.narrowing(numbers)[-1], code.source
    text = source.notation.write([source.symbols[number] for number in numbers])
    note = (
        "Digits do not say where a message ends. This is every symbol that they settle; "
        "--message-length N gives exactly N."
    )
    return Outcome(
        [_described(interval, code), note * (not has_length), [f"decoded: {printable(text)}"]],
        {"decoded": text, "interval": _interval_field(interval)},
    )


def ends(interval: Interval, code: ArithmeticCode) -> list[str]:
    """Its two ends, as fractions or else with enough decimals to tell them apart."""
    low, width, scale = _reduced(interval)
    if _suits_fractions(code, scale):
        return [_ratio(end, scale) for end in (low, low + width)]
    places = max(_EXACT_PLACES, int(ideal_length(width, scale, 10)) + 4)
    return [_decimals(end, scale, places) for end in (low, low + width)]


def _width(interval: Interval, code: ArithmeticCode) -> str:
    _, width, scale = _reduced(interval)
    if _suits_fractions(code, scale):
        return _ratio(width, scale)
    return exact.decimal(Fraction(width, scale), 6)


def _suits_fractions(code: ArithmeticCode, denominator: int) -> bool:
    """Books work tenths and hundredths in decimals, but halves and thirds in fractions."""
    is_decimal = code.source.total % 5 == 0 and 10**_EXACT_PLACES % code.source.total == 0
    return not is_decimal and denominator < _SHORT


def _described(interval: Interval, code: ArithmeticCode) -> list[str]:
    ideal = ideal_length(interval.width, interval.scale, code.radix)
    return [
        "The interval is from {} to {}".format(*ends(interval, code)),
        f"Its width, the message's probability, is {_width(interval, code)}: "
        f"ideally {ideal:.2f} {exact.digit_word(code.radix)}s.",
    ]


def _interval_field(interval: Interval) -> list[str]:
    low, width, scale = _reduced(interval)
    return [exact.ratio(end, scale) for end in (low, low + width)]


def _reduced(interval: Interval) -> Interval:
    common = math.gcd(*interval)
    return Interval(*(number // common for number in interval))


def _ratio(numerator: int, denominator: int) -> str:
    whole, rest = divmod(numerator, denominator)
    return f"{numerator}/{denominator}" if rest else str(whole)


def _decimals(numerator: int, denominator: int, places: int) -> str:
    if numerator % denominator == 0:
        return str(numerator // denominator)
    digits, rest = divmod(numerator * 10**places, denominator)
    text = exact.ratio(digits, 1).zfill(places)
    return f"0.{text}…" if rest else f"0.{text.rstrip('0')}"
