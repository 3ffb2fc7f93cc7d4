"""A code as a table or a tree, with the verdict on it, and as JSON fields."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from entcoder.codes.code import Code
from entcoder.codes.constructions import CONSTRUCTIONS
from entcoder.codes.decodability import prefix_pair
from entcoder.codes.ensemble import Ensemble, ideal_length
from entcoder.display import exact
from entcoder.display.page import Grid, Page, Section
from entcoder.display.text import columns, counted
from entcoder.display.trees import branches, leaf_codeword, leaf_label, tree_of

_SMALL_ALPHABET, _SHOWN_OF_LARGE, _SHOWN_IN_REPR = 256, 40, 8
_MOST_COMPARED = 1 << 16  # symbols, for which a Huffman code is built just to set beside another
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


def listed(code: Code, most: int | None = None) -> list[int]:
    """The symbols to show: the likeliest, in the order that suits the code."""
    if most is None:
        most = len(code) if len(code) <= _SMALL_ALPHABET else _SHOWN_OF_LARGE
    if code.source is None:
        return list(range(min(most, len(code))))
    likeliest = code.source.order[:most].tolist()
    return sorted(likeliest) if code.construction in ("elias", "given", "lengths") else likeliest


def source_fields(source: Ensemble | None) -> dict[str, Any]:
    """Probabilities count as the whole numbers that they scale to. Their blocks have no count."""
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
        "codes": _row_fields(code, shown),
    }


def written(code: Code, readings: Sequence[Sequence[int]]) -> list[str]:
    return [code.notation.write([code.symbols[n] for n in numbers]) for numbers in readings]


def _row_fields(code: Code, shown: Sequence[int]) -> list[dict[str, Any]]:
    source, exists, rows = code.source, code.exists, []
    for number in shown:
        weight = source.weights.item(number) if source else None
        rows.append(
            {
                "symbol": exact.field(code.symbols[number]),
                "count": weight if source and _has_counts(source) else None,
                "probability": source.shares.item(number) if source else None,
                "ideal_length": ideal_length(weight, source.total, code.radix)
                if source and weight
                else None,
                "length": code.book.lengths.item(number),
                "codeword": code.book.codeword(number) if exists else None,
            }
        )
    return rows


def _has_counts(source: Ensemble) -> bool:
    return source.stated_sum is None or source.notation.block == 1


def page(
    code: Code,
    name: str = "",
    most: int | None = None,
    *,
    as_tree: bool = False,
    working: Sequence[Section] = (),
) -> Page:
    """`name` must already be printable."""
    title = [f"{name}: " * bool(name) + headline(code)]
    if not len(code):
        return Page(title)
    title += [summary(code)] if code.source else []
    shown = listed(code, most)
    if as_tree and code.exists:
        body, shown = _tree(code, shown, "--steps" if name else ".steps()")
    else:
        body = [_table(code, shown)]
    is_plain = not working and _is_plain(code)
    hint = "For its mean length, add --counts, a FILE, or - for piped input."
    return Page(
        title,
        *working,
        *body,
        _not_shown(code, shown, has_options=bool(name)),
        exact.left_out(code.source) if code.source else "",
        "" if code.construction not in ("given", "lengths") else _verdict(code),
        "" if is_plain or not code.exists else _account(code),
        hint if name and code.exists and not code.source else "",
    )


def brief(code: Code) -> str:
    """The symbol comes last, so that wide characters cannot push a column out of line."""
    caption = f"{type(code).__name__} of {counted(len(code), 'symbol')}"
    shown, source, exists = listed(code, _SHOWN_IN_REPR), code.source, code.exists
    table = {
        "codeword": [exact.clipped(code.book.codeword(n)) if exists else "(none)" for n in shown],
        "length": [str(code.book.lengths[number]) for number in shown],
    }
    if source:
        caption += f": {_mean(code):.4f} {exact.digit_word(code.radix)}s a symbol"
        caption += f", entropy {source.entropy / math.log2(code.radix):.4f}"
        table["probability"] = [f"{share:.6f}" for share in source.shares[shown]]
    table["symbol"] = [exact.label(code.symbols[number], code.notation) for number in shown]
    rows = [list(table), *zip(*table.values(), strict=True)]
    hidden = len(code) - len(shown)
    more = [f"and {hidden:,} more: see .codewords"] if hidden else []
    return "\n".join([caption, *columns(rows, "<" + ">" * (len(table) - 2) + "<"), *more])


def title_of(code: Code) -> str:
    construction = "huffman" if code.construction == "merged" else code.construction
    if construction in CONSTRUCTIONS:
        return exact.code_title(f"{CONSTRUCTIONS[construction].title} code", code.radix)
    return exact.code_title(
        "given code" if construction == "given" else "given lengths", code.radix
    )


def headline(code: Code) -> str:
    source = code.source
    if source is None:
        what = "length" if code.construction == "lengths" else "codeword"
        return exact.code_title(counted(len(code), what), code.radix)
    line = exact.described(source)
    if source and source.stated_sum is None and code.exists:
        digits = source.digits(code.book.lengths)
        line += f", coded in {counted(digits, exact.digit_word(code.radix))}"
    return line if _is_plain(code) else f"{line}; {title_of(code)}"


def summary(code: Code) -> str:
    word, entropy = exact.digit_word(code.radix), code.entropy or 0.0
    line = f"mean length {_mean(code):.4f} {word}s per {code.notation.unit}"
    in_bits = f" ({entropy:.4f} bits)" * (code.radix != 2)
    return f"{line}, entropy {entropy / math.log2(code.radix):.4f}{in_bits}"


def _mean(code: Code) -> float:
    return exact.rate(code.mean_length or Fraction())


def _is_plain(code: Code) -> bool:
    """The binary Huffman code of counts, of which the table says all."""
    is_counted = code.source is not None and code.source.stated_sum is None
    return is_counted and (code.construction, code.radix, code.notation.block) == ("huffman", 2, 1)


def _table(code: Code, shown: Sequence[int]) -> Grid:
    table = {"symbol": [exact.label(code.symbols[number], code.notation) for number in shown]}
    if source := code.source:
        weights = source.weights[shown].tolist()
        amounts = [exact.amount(weight, source) for weight in weights]
        if source.stated_sum is None or any("/" in amount for amount in amounts):
            table["count" if source.stated_sum is None else "fraction"] = amounts
        table["probability"] = [
            f"{share:.2e}" if 0 < share < 1e-5 else f"{share:.6f}" for share in source.shares[shown]
        ]
        table["ideal length"] = [
            f"{ideal_length(w, source.total, code.radix):.2f}" if w else "infinite" for w in weights
        ]
    table["length"] = [str(code.book.lengths[number]) for number in shown]
    alignments = "<" + ">" * (len(table) - 1)
    if code.exists:
        table["codeword"] = [code.book.codeword(number) or "(none)" for number in shown]
        alignments += "<"
    return Grid([list(table), *zip(*table.values(), strict=True)], alignments)


def _tree(code: Code, shown: Sequence[int], steps: str) -> tuple[list[Section], list[int]]:
    """Also the symbols that it names, since a branch with only one is not folded."""
    lines = list(branches(tree_of(code, shown)))
    rows = [
        (
            f"{drawing} {leaf_label(code, leaf)}",
            f"{leaf.probability:.2%}" if code.source and len(leaf.numbers) else "",
            leaf_codeword(code, leaf),
        )
        for drawing, leaf in lines
    ]
    note = (
        "This is the canonical tree: Huffman's lengths, with codewords that count up from the "
        f"shortest. Huffman's merges may build another that is just as good; {steps} shows it."
    )
    named = [int(leaf.numbers[0]) for _, leaf in lines if len(leaf.numbers) == 1]
    return [columns(rows, "<><"), note * (code.construction == "huffman" and len(code) > 1)], named


def _not_shown(code: Code, shown: Sequence[int], *, has_options: bool) -> list[str]:
    if not (hidden := len(code) - len(shown)):
        return []
    noun = "symbol" if code.notation.block == 1 else "block"
    what = counted(hidden, f"more {noun}")
    if source := code.source:
        whole = "input" if source.stated_sum is None else "probability"
        share = np.delete(source.shares, shown).sum()
        what = f"{counted(hidden, f'rarer {noun}')}, {share:.1%} of the {whole}"
    return [f"Not shown: {what}. {'Use --top N or --all' if has_options else 'See .codewords'}."]


def _verdict(code: Code) -> Grid:
    kraft = Fraction(code.kraft_sum)
    if kraft > 1:
        why = "above 1: no uniquely decodable code has these lengths"
    elif kraft < 1:
        why = "below 1: these lengths leave code space to spare"
    else:
        why = "these lengths fill the code space"
    rows = [("Kraft sum", exact.fraction(kraft), why)]
    if code.construction == "lengths":
        answer = (
            ("yes", "such as the one above") if code.exists else ("no", "there is no such code")
        )
        rows.append(("prefix code", *answer))
    elif pair := prefix_pair(code.words):
        one, other = (f"{code.words[n]} ({_spoken(code, [n])})" for n in pair)
        relation = "is the same as" if code.words[pair[0]] == code.words[pair[1]] else "starts"
        rows.append(("prefix-free", "no", f"{one} {relation} {other}"))
        rows.append(("uniquely decodable", *_decodability(code)))
    else:
        rows.append(("prefix-free", "yes", "no codeword starts another"))
        rows.append(("uniquely decodable", "yes", "as every prefix code is"))
    return Grid(rows, "<<", headed=False)


def _decodability(code: Code) -> tuple[str, str]:
    if code.ambiguity is None or code.clash is None:
        return "yes", "but a decoder must look ahead"
    one, other = (
        f"{'|'.join(code.words[number] for number in numbers)} ({_spoken(code, numbers)})"
        for numbers in code.clash
    )
    return "no", f"{code.ambiguity.digits} has two readings: {one} and {other}"


def _spoken(code: Code, numbers: Sequence[int]) -> str:
    """Symbols that have only positions could be mistaken for digits."""
    symbols = [code.symbols[number] for number in numbers]
    is_position = code.notation.unit == "symbol" and type(symbols[0]) is int
    return f"symbol{'s' * (len(symbols) > 1)} " * is_position + exact.names(symbols, code.notation)


def _account(code: Code) -> Section:
    """The first row and the signed rows add up to the last, to the digit."""
    parts, mean, kraft = code.length_parts, code.mean_length, Fraction(code.kraft_sum)
    if parts is None or mean is None or not (source := code.source):
        return ""
    entropy, length = round(parts.entropy, 4), exact.rate(mean)
    unused = round(parts.unused_code_space, 4) + 0.0
    if round(parts.kl_divergence, 4) == 0 or length - entropy < unused:
        unused = round(length - entropy, 4) + 0.0
    divergence = abs(length - entropy - unused)
    unit = f"{exact.digit_word(code.radix)}s per {code.notation.unit}"
    fit = "do not match" if parts.kl_divergence > 1e-12 else "match"
    result = [f"exactly {mean}"] if mean.denominator < 10**9 else []
    if code.notation.block > 1:
        result.append(f"{exact.rate(mean * source.span):.4f} per block")
    rows = [
        ("entropy", f"{entropy:.4f}", unit),
        ("KL divergence", f"{divergence:+.4f}", f"the lengths {fit} the probabilities"),
        ("unused code space", f"{unused:+.4f}", f"the Kraft sum is {exact.fraction(kraft)}"),
        ("mean length", f"{length:.4f}", ", or ".join(result) or unit),
    ]
    if code.uniquely_decodable:
        rows.append(("efficiency", f"{code.efficiency:.2%}", "the entropy over the mean length"))
    if code.construction not in ("huffman", "merged"):
        best = Code.build(source, radix=code.radix) if len(source) <= _MOST_COMPARED else None
        rows += [("Huffman's code", f"{_mean(best):.4f}", "the least possible")] if best else []
    return Grid(rows, "<>", headed=False)
