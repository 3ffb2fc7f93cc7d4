"""Arithmetic coding of a short message, as a book does it: in exact fractions."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from entcoder.codes.arguments import checked_digits, checked_radix, look_up
from entcoder.codes.codebook import spell
from entcoder.codes.ensemble import Weights, as_ensemble
from entcoder.forks import imports_late
from entcoder.results import Destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from entcoder.display.page import Page

LONGEST_MESSAGE = 1000
_MOST_BITS = 1 << 16  # limits an interval's denominator, and the number of digits to decode


class Interval(NamedTuple):
    """From `low` up to, but not including, `low + width`, both over `scale`."""

    low: int
    width: int
    scale: int

    def ends(self) -> tuple[Fraction, Fraction]:
        return Fraction(self.low, self.scale), Fraction(self.low + self.width, self.scale)

    def codeword(self, radix: int) -> str:
        """The fewest digits that put a number in the interval, whatever digits follow them."""
        bits = self.scale.bit_length() - self.width.bit_length() - 1
        length = max(int(bits / math.log2(radix)), 0)  # a lower bound, to count up from
        while True:
            cells = radix**length
            first = -(-self.low * cells // self.scale)
            if (first + 1) * self.scale <= (self.low + self.width) * cells:
                return spell(first, length, radix)
            length += 1


class ArithmeticCode:
    """Each symbol narrows an interval to its own share of it. Shares lie in the given order.

    This shows the method. `entcoder.ans` and `compress` are what code real data.
    """

    def __init__(self, source: Weights, *, radix: int = 2, block: int = 1) -> None:
        self.source, self.radix = as_ensemble(source).possible().blocks(block), checked_radix(radix)
        if not self.source:
            raise ValueError("there are no symbols to code with")
        #: Where each symbol's share starts, over `source.total`, and where the last ends.
        self.starts: list[int] = list(accumulate(self.source.weights.tolist(), initial=0))
        self._longest = min(LONGEST_MESSAGE, _MOST_BITS // self.source.total.bit_length())

    def interval(self, message: Iterable[Any]) -> tuple[Fraction, Fraction]:
        """The message's interval, whose width is its probability."""
        return self.narrowing(self.numbers_of(message))[-1].ends()

    def encode(self, message: Iterable[Any]) -> str:
        """The fewest digits after the point that lie in its interval, whatever follows them."""
        return self.narrowing(self.numbers_of(message))[-1].codeword(self.radix)

    def decode(self, digits: str, length: int | None = None) -> Any:
        """The message of `length` symbols whose interval holds the number with these digits.

        Digits do not say where a message ends. With no length, this is every symbol that they
        settle, which may go on past the message that was encoded.
        """
        symbols = self.source.symbols
        return self.source.notation.message([symbols[n] for n in self.reading(digits, length)])

    @imports_late
    def steps(self, message: Iterable[Any]) -> "Page":
        """The interval after each symbol, to print or to show in a notebook."""
        from entcoder.display.intervals import working

        return working(self, self.numbers_of(message))

    @imports_late
    def plot(self, message: Iterable[Any], path: Destination = None) -> "Figure":
        """Each interval, magnified in turn. It is saved if there is a `path`."""
        from entcoder.display.plots.intervals import draw

        return draw(self, self.numbers_of(message), path)

    def __repr__(self) -> str:
        return f"<ArithmeticCode of {len(self.source):,} symbols, in radix {self.radix}>"

    @imports_late
    def _repr_html_(self) -> str:
        from entcoder.display.intervals import page

        return page(self)._repr_html_()

    # What follows is for the displays. It refers to a symbol by its number in the source.

    def numbers_of(self, message: Iterable[Any]) -> list[int]:
        numbers = look_up(self.source.notation, self.source.numbers, message)
        self._check_length(len(numbers))
        return numbers

    def narrowing(self, numbers: Iterable[int]) -> list[Interval]:
        """The unit interval, and then the one after each symbol."""
        return list(accumulate(numbers, self._narrowed, initial=Interval(0, 1, 1)))

    def reading(self, digits: str, length: int | None = None) -> list[int]:
        digits = checked_digits(fraction_digits(digits), self.radix)
        if len(digits) > _MOST_BITS:
            raise ValueError(f"the limit is {_MOST_BITS:,} digits")
        if length is None and len(self.source) == 1:
            raise ValueError("a lone symbol needs no digits, so give the message's length")
        count, spare = divmod(length or 0, self.source.notation.block)
        if count < 0 or spare:
            raise ValueError(f"a message cannot have {length} symbols: it must fill whole blocks")
        self._check_length(count)
        numbers: list[int] = []
        for number, is_settled in self._symbols_at(digits):
            if len(numbers) == count if length is not None else not is_settled:
                break
            numbers.append(number)
            self._check_length(len(numbers))
        return numbers

    def _symbols_at(self, digits: str) -> Iterator[tuple[int, bool]]:
        """Each symbol, without end, and whether it is the same whatever digits follow."""
        # The numbers that start with these digits, on a scale where the message so far is 0 to 1.
        low, width, scale = 0, 1, self.radix ** len(digits)
        for digit in digits:  # `int` refuses long strings
            low = low * self.radix + int(digit)
        total = self.source.total
        while True:
            number = bisect(self.starts, low * total // scale) - 1
            start, stop = self.starts[number : number + 2]
            low, width, scale = low * total - start * scale, width * total, scale * (stop - start)
            yield number, low + width <= scale

    def _narrowed(self, interval: Interval, number: int) -> Interval:
        (low, width, scale), (start, stop) = interval, self.starts[number : number + 2]
        total = self.source.total
        return Interval(low * total + width * start, width * (stop - start), scale * total)

    def _check_length(self, count: int) -> None:
        if count > self._longest:
            limit = self._longest * self.source.notation.block
            raise ValueError(f"the message is too long for exact fractions: the limit is {limit:,}")


def fraction_digits(text: str) -> str:
    """The digits after the point, if they were typed with one, as in 0.1011."""
    whole, point, digits = text.strip().partition(".") if isinstance(text, str) else ("", "", "")
    return digits if point and whole in ("", "0") else text
