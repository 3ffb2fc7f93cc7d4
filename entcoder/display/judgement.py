"""Whether a code can be decoded, and how far its mean length is from the entropy."""

from collections.abc import Sequence
from fractions import Fraction

from entcoder.codes.code import Code
from entcoder.codes.decodability import prefix_pair
from entcoder.display import exact
from entcoder.display.page import Grid, Section

_MOST_COMPARED = 1 << 16  # with more symbols, a Huffman code is not built just for comparison


def verdict(code: Code) -> Grid:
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
    """The symbols' names. Those that are mere positions get a word, or they would seem digits."""
    symbols = [code.symbols[number] for number in numbers]
    is_position = code.notation.unit == "symbol" and type(symbols[0]) is int
    return f"symbol{'s' * (len(symbols) > 1)} " * is_position + exact.names(symbols, code.notation)


def account(code: Code) -> Section:
    """The parts of the mean length, rounded so that they add up to it as printed."""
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
        rows += (
            [
                (
                    "Huffman's code",
                    f"{exact.rate(best.mean_length or Fraction()):.4f}",
                    "the least possible",
                )
            ]
            if best
            else []
        )
    return Grid(rows, "<>", headed=False)
