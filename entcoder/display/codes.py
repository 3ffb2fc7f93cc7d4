"""A code as a page: its table or its tree, under a line or two about it."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from entcoder.codes.code import Code
from entcoder.codes.constructions import CONSTRUCTIONS
from entcoder.codes.ensemble import ideal_length
from entcoder.display import exact
from entcoder.display.judgement import account, verdict
from entcoder.display.page import Grid, Page, Section
from entcoder.display.text import columns, counted
from entcoder.display.trees import branches, leaf_codeword, leaf_label, tree_of

_SMALL_ALPHABET, _SHOWN_OF_LARGE, _SHOWN_IN_REPR = 256, 40, 8


def listed(code: Code, most: int | None = None) -> list[int]:
    """The symbols to show: the likeliest, in the order that suits the code."""
    if most is None:
        most = len(code) if len(code) <= _SMALL_ALPHABET else _SHOWN_OF_LARGE
    if code.source is None:
        return list(range(min(most, len(code))))
    likeliest = code.source.order[:most].tolist()
    return sorted(likeliest) if code.construction in ("elias", "given", "lengths") else likeliest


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
        verdict(code) if code.construction in ("given", "lengths") else "",
        "" if is_plain or not code.exists else account(code),
        hint if name and code.exists and not code.source else "",
    )


def brief(code: Code) -> str:
    """The code's `repr`. Symbols come last, so that wide ones cannot push a column out of line."""
    caption = f"{type(code).__name__} of {counted(len(code), 'symbol')}"
    if code.source:
        caption += f": {_mean(code):.4f} {exact.digit_word(code.radix)}s a symbol"
        caption += f", entropy {code.source.entropy / math.log2(code.radix):.4f}"
    table = _columns(code, shown := listed(code, _SHOWN_IN_REPR))
    table["codeword"] = [*map(exact.clipped, table.get("codeword", ["(none)"] * len(shown)))]
    names = [name for name in ("codeword", "length", "probability", "symbol") if name in table]
    rows = [names, *zip(*map(table.__getitem__, names), strict=True)]
    hidden = len(code) - len(shown)
    more = [f"and {hidden:,} more: see .codewords"] if hidden else []
    return "\n".join([caption, *columns(rows, "<" + ">" * (len(names) - 2) + "<"), *more])


def title_of(code: Code) -> str:
    titles = {name: f"{each.title} code" for name, each in CONSTRUCTIONS.items()}
    titles |= {"merged": "Huffman code", "given": "given code", "lengths": "given lengths"}
    return exact.code_title(titles[code.construction], code.radix)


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
    """Whether it is a binary Huffman code of counts, which needs neither a title nor an account."""
    is_counted = code.source is not None and code.source.stated_sum is None
    return is_counted and (code.construction, code.radix, code.notation.block) == ("huffman", 2, 1)


def _table(code: Code, shown: Sequence[int]) -> Grid:
    table = _columns(code, shown)
    alignments = "".join("<" if name in ("symbol", "codeword") else ">" for name in table)
    return Grid([list(table), *zip(*table.values(), strict=True)], alignments)


def _columns(code: Code, shown: Sequence[int]) -> dict[str, list[str]]:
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
    if code.exists:
        table["codeword"] = [code.book.codeword(number) or "(none)" for number in shown]
    return table


def _tree(code: Code, shown: Sequence[int], steps: str) -> tuple[list[Section], list[int]]:
    """The tree, and the symbols that it names: those `shown`, and any alone in a branch."""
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
