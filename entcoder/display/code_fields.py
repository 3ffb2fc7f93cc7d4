"""A code as JSON fields."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from entcoder.aliases import Integers
from entcoder.codes.code import Code
from entcoder.codes.ensemble import Ensemble, ideal_length
from entcoder.display import exact
from entcoder.display.text import json_line

_ROWS_A_PIECE = 4096
#: Every `codes --json` has these keys, with null for those that do not apply.
KEYS = (
    "entropy",
    "huffman_bits_per_symbol",
    "mean_length",
    "exact_mean_length",
    "efficiency",
    "length_parts",
    "kraft_sum",
    "exact_kraft_sum",
    "prefix_free",
    "uniquely_decodable",
    "ambiguity",
    "encoded",
    "decoded",
    "readings",
    "starts",
    "interval",
    "steps",
)


def source_fields(source: Ensemble | None) -> dict[str, Any]:
    if source is None:
        return {"symbol_kind": "symbol", "symbols": None, "distinct": None, "block": 1}
    return {
        "symbol_kind": source.notation.unit,
        "symbols": int(source.total * source.span) if _has_counts(source) else None,
        "distinct": len(source),
        "block": source.notation.block,
    }


def fields(code: Code, shown: Sequence[int]) -> dict[str, Any]:
    mean, kraft, parts = code.mean_length, Fraction(code.kraft_sum), code.length_parts
    is_binary_huffman = code.construction == "huffman" and code.radix == 2
    mean_length = None if mean is None else float(mean)
    return {
        **source_fields(code.source),
        "distinct": len(code),
        "construction": code.construction,
        "radix": code.radix,
        **dict.fromkeys(KEYS),
        "entropy": code.entropy,
        "huffman_bits_per_symbol": mean_length if is_binary_huffman else None,
        "mean_length": mean_length,
        "exact_mean_length": None if mean is None else exact.ratio(*mean.as_integer_ratio()),
        "efficiency": code.efficiency,
        "length_parts": parts and parts._asdict(),
        "kraft_sum": float(kraft),
        "exact_kraft_sum": exact.ratio(*kraft.as_integer_ratio()),
        "prefix_free": code.prefix_free,
        "uniquely_decodable": code.uniquely_decodable,
        "ambiguity": code.ambiguity
        and {"digits": code.ambiguity.digits, "readings": written(code, code.clash or ())},
        "not_shown": len(code) - len(shown),
    }


def with_rows(line: str, code: Code, shown: Sequence[int]) -> Iterator[str]:
    """A line of JSON, in pieces, with the list `codes` added to its object.

    A million blocks have far fewer distinct symbols and weights, so each of those is encoded once.
    """
    source, exists, encode = code.source, code.exists, cache(json_line)

    @cache
    def figures(weight: int | None) -> str:
        if not source or weight is None:
            return '"count": null, "probability": null, "ideal_length": null'
        count = weight if _has_counts(source) else "null"
        ideal = ideal_length(weight, source.total, code.radix) if weight else "null"
        return f'"count": {count}, "probability": {weight / source.total}, "ideal_length": {ideal}'

    def rows(numbers: Integers) -> list[str]:
        names = [
            f"[{', '.join(map(encode, symbol))}]" if type(symbol) is tuple else encode(symbol)
            for symbol in map(code.symbols.__getitem__, numbers.tolist())
        ]
        weights = source.weights[numbers].tolist() if source else repeat(None)
        lengths = code.book.lengths[numbers].tolist()
        words = [f'"{word}"' for word in code.book.codewords(numbers)] if exists else repeat("null")
        return [
            f'{{"symbol": {name}, {figures(weight)}, "length": {length}, "codeword": {word}}}'
            for name, weight, length, word in zip(names, weights, lengths, words, strict=False)
        ]

    yield f'{line[:-1]}, "codes": ['
    for start in range(0, len(shown), _ROWS_A_PIECE):
        yield ", " * (start > 0) + ", ".join(rows(np.array(shown[start : start + _ROWS_A_PIECE])))
    yield "]}\n"


def _has_counts(source: Ensemble) -> bool:
    """Probabilities count as the whole numbers that they scale to, but their blocks do not."""
    return source.stated_sum is None or source.notation.block == 1


def written(code: Code, readings: Sequence[Sequence[int]]) -> list[str]:
    """Each reading as a message that `--encode` would take."""
    return [code.notation.write([code.symbols[n] for n in numbers]) for numbers in readings]
