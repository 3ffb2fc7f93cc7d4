"""Checks the radixes, codewords, lengths and messages that callers give to a code."""

import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any

from entcoder.codes.codebook import DIGITS
from entcoder.codes.notation import Notation

LONGEST_GIVEN = 1000


def look_up(notation: Notation, numbers: Mapping[Any, int], message: Iterable[Any]) -> list[int]:
    """The number of each symbol of the message, or of each of its blocks."""
    blocks = notation.read(message)
    try:
        return [numbers[block] for block in blocks]
    except KeyError as error:
        (block,) = error.args
        if isinstance(block, tuple) and len(block) < notation.block:
            raise ValueError(
                f"the message must fill whole blocks of {notation.block}, "
                f"but ends with {notation.write([block])!r}"
            ) from None
        raise no_codeword(notation.write([block]) if isinstance(message, str) else block) from None


def no_codeword(symbol: Any) -> ValueError:
    return ValueError(f"the code has no codeword for the symbol {symbol!r}")


def checked_radix(radix: int) -> int:
    if not 2 <= (radix := operator.index(radix)) <= len(DIGITS):
        raise ValueError(f"the radix is {radix}; it must be from 2 to {len(DIGITS)}")
    return radix


def checked_digits(digits: str, radix: int) -> str:
    """The digits, without the spaces, commas and bars that books put between codewords."""
    if not isinstance(digits, str):
        raise TypeError(f"expected a str of digits, not {type(digits).__name__}")
    digits = re.sub(r"[\s,|_·]", "", digits)
    if wrong := re.search(f"[^0-{radix - 1}]", digits):
        raise ValueError(f"{wrong[0]!r}, at position {wrong.start()}, is no digit of radix {radix}")
    return digits


def checked_codewords(codewords: Mapping[Any, Any], radix: int) -> list[str]:
    words = [word.to01() if hasattr(word, "to01") else word for word in codewords.values()]
    for symbol, word in zip(codewords, words, strict=True):
        if not isinstance(word, str):
            raise TypeError(f"the codeword of {symbol!r} must be a str or a bitarray")
        if not word or word.strip(DIGITS[:radix]):
            digits = "0s and 1s" if radix == 2 else f"digits from 0 to {radix - 1}"
            wider = " unless the radix is higher" * (bool(word) and not word.strip(DIGITS))
            raise ValueError(f"the codeword of {symbol!r} is {word!r}; it must be {digits}{wider}")
    return words


def check_given_lengths(lengths: Mapping[Any, Any]) -> None:
    if not lengths:
        raise ValueError("a code needs at least one symbol")
    for symbol, length in lengths.items():
        if length not in range(1, LONGEST_GIVEN + 1):
            raise ValueError(
                f"the length of {symbol!r} must be a whole number from 1 to {LONGEST_GIVEN:,}"
            )
