"""Counts that are typed on the command line, as an exercise gives them."""

import math
import re
from fractions import Fraction

import click
import numpy as np
import numpy.typing as npt

_ENTRY = re.compile(r"(?:(.+)[=:])?([0-9]{1,18}(?:/[1-9][0-9]{0,17})?|[0-9]{0,18}\.[0-9]{1,18})%?")
_MOST_TOTAL = 10**15


class Counts:
    """From text such as "a=5 b=2", "0.5, 0.3, 0.2" or "x=1/3 y=2/3", scaled to whole numbers."""

    def __init__(self, text: str) -> None:
        entries = re.sub(r"\s*([=:])\s*", r"\1", text).replace(",", " ").split()
        weights: dict[str | int, Fraction] = {}
        for place, entry in enumerate(entries):
            if not (found := _ENTRY.fullmatch(entry)) or (weight := Fraction(found[2])) <= 0:
                raise click.BadParameter(f"{entry!r} is not like a=5, a=0.25 or a=1/4, above 0")
            if (symbol := found[1] or place) in weights:
                raise click.BadParameter(f"{symbol!r} is given twice")
            weights[symbol] = weight / 100 if entry.endswith("%") else weight
        if len(set(map(type, weights))) != 1:  # a decimal comma ends up here too
            raise click.BadParameter("name every symbol or none, as in 'a=0.6 b=0.4' or '6 4'")
        scale = math.lcm(*(weight.denominator for weight in weights.values()))
        self._counts = {symbol: int(weight * scale) for symbol, weight in weights.items()}
        if sum(self._counts.values()) > _MOST_TOTAL:
            raise click.BadParameter("as whole numbers they sum to over 10^15; use fewer digits")

    def symbols(self) -> list[str | int]:
        return list(self._counts)

    def counts(self) -> npt.NDArray[np.int64]:
        return np.array(list(self._counts.values()), np.int64)
