"""The working behind a code: merges, splits, sums of probabilities, or dangling suffixes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate

from entcoder.codes.code import Code
from entcoder.codes.codebook import spell
from entcoder.codes.decodability import Dangling
from entcoder.codes.ensemble import Ensemble, ideal_length
from entcoder.codes.trees import Node, merge_steps
from entcoder.display import exact
from entcoder.display.codes import page
from entcoder.display.page import Grid, Page, Section
from entcoder.display.text import columns, counted
from entcoder.display.trees import branches, leaf_codeword, leaf_label, tree_of

MOST_SYMBOLS = 1024
_MOST_WEIGHTS_LISTED = 8
_SPARE_DIGITS = 3  # shown beyond a codeword, so that one can see where it was cut off


def working(code: Code) -> Page:
    return page(code, working=sections(code))


def sections(code: Code) -> list[Section]:
    if len(code) > MOST_SYMBOLS:
        raise ValueError(
            f"the steps are shown for {MOST_SYMBOLS:,} symbols at most, not {len(code):,}"
        )
    if code.construction in ("given", "lengths"):
        return [*_kraft(code), *(_suffixes(code) if code.exists and not code.prefix_free else ())]
    if not code.source or len(code) == 1:
        return ["There is nothing to choose between, so there are no steps."]
    if code.construction == "fano":
        return _splits(code, code.source)
    if code.construction in ("shannon", "elias"):
        return _sums(code, code.source)
    return [*_merges(code, code.source), *_merged_tree(code, code.source)]


def step_fields(shown: Sequence[Section]) -> list[dict[str, str]]:
    """The rows of the tables, each under its headings."""
    grids = (section.rows for section in shown if isinstance(section, Grid))
    return [dict(zip(headings, row, strict=True)) for headings, *rows in grids for row in rows]


def _merges(code: Code, source: Ensemble) -> list[Section]:
    steps = list(merge_steps(source, code.radix))
    members, weights = [[number] for number in range(len(source))], source.weights.tolist()
    left, rows = set(range(len(source))), [["step", "merges", "into", "leaving"]]
    for step, nodes in enumerate(steps, 1):
        terms = [
            f"{exact.group(members[n], source)} ({exact.amount(weights[n], source)})" for n in nodes
        ]
        terms += ["dummy (0)"] * (code.radix - len(nodes))
        left = (left - set(nodes)) | {len(members)}
        members.append([number for node in nodes for number in members[node]])
        weights.append(sum(weights[node] for node in nodes))
        heaviest_first = sorted((weights[node] for node in left), reverse=True)
        leaving = (
            " ".join(exact.amount(weight, source) for weight in heaviest_first)
            if len(source) <= _MOST_WEIGHTS_LISTED
            else counted(len(left), "node")
        )
        rows.append([str(step), " + ".join(terms), exact.amount(weights[-1], source), leaving])
    rule = f"Each step merges the {code.radix} lightest nodes. Of equal ones, symbols go first."
    if dummies := code.radix - len(steps[0]):
        rule += f" It takes {counted(dummies, 'dummy symbol')} of weight 0 to fill every step."
    return [rule, Grid(rows, "><<<")]


def _merged_tree(code: Code, source: Ensemble) -> list[Section]:
    merged = code.as_merged()
    differs = merged != code
    rows = [["", "", "by merging", "canonical"]] if differs else []
    for drawing, leaf in branches(tree_of(merged, range(len(code)))):
        row = [f"{drawing} (dummy)", "0", leaf.prefix, ""]
        for number in leaf.numbers:
            weight = exact.amount(source.weights.item(number), source)
            words = leaf_codeword(merged, leaf), code.book.codeword(number) * differs
            row = [f"{drawing} {leaf_label(merged, leaf)}", weight, *words]
        rows.append(row)
    note = (
        "Any order of branches gives the same lengths, and an equally good code. The one that "
        "is used below is canonical: its codewords count up from the shortest."
    )
    intro = "The merges build this tree, if the heaviest node of each takes the digit 0."
    return [intro, columns(rows, "<><<"), note * differs]


def _splits(code: Code, source: Ensemble) -> list[Section]:
    def part(node: Node) -> str:
        weight = exact.amount(int(source.weights[node.numbers].sum()), source)
        return f"{node.prefix}: {exact.group(node.numbers.tolist(), source)} ({weight})"

    def rows(node: Node) -> Iterator[list[str]]:
        if parts := [child for child in node.children if len(child.numbers)]:
            yield [exact.group(node.numbers.tolist(), source), "  |  ".join(map(part, parts))]
            for child in parts:
                yield from rows(child)

    rule = (
        f"With the likeliest first, each step splits a list into {code.radix} parts of nearly "
        "equal weight, and gives each part the next digit. In a tie, the earlier cut is taken."
    )
    splits = enumerate(rows(tree_of(code, range(len(code)))), 1)
    return [rule, Grid([["step", "splits", "into"], *([str(n), *row] for n, row in splits)], "><<")]


def _sums(code: Code, source: Ensemble) -> list[Section]:
    is_elias, radix, order = code.construction == "elias", code.radix, code.dictionary_order
    weights = source.weights[order].tolist()
    headings = ["symbol", "p", "sum before", *["middle"] * is_elias]
    rows = [[*headings, f"in base {radix}", "-log p", "length", "codeword"]]
    for number, weight, before in zip(order, weights, accumulate([0, *weights]), strict=False):
        point, word = before + Fraction(weight, 2) * is_elias, code.book.codeword(number)
        length = len(word) + _SPARE_DIGITS
        digits, rest = divmod(point * radix**length, source.total)
        expansion, sums = spell(digits, length, radix), [weight, before, *[point] * is_elias]
        rows.append(
            [
                exact.label(code.symbols[number], code.notation),
                *(exact.probability(each, source) for each in sums),
                f"0.{expansion}…" if rest else f"0.{expansion.rstrip('0') or 0}",
                f"{ideal_length(weight, source.total, radix):.2f}",
                str(len(word)),
                word,
            ]
        )
    rule = (
        "In the order given, a codeword is the first digits of the sum of the probabilities "
        "before its symbol, plus half of its own. Its length is -log p, rounded up, plus 1."
        if is_elias
        else "With the likeliest first, a codeword is the first digits of the sum of the "
        "probabilities before its symbol. Its length is -log p, rounded up."
    )
    return [rule, Grid(rows, "<" * (len(headings) + 1) + ">><")]


def _kraft(code: Code) -> list[Section]:
    lengths, total = code.book.lengths.tolist(), Fraction()
    rows = [["length", "codewords", "space", "so far"]]
    for length in sorted(set(lengths)):
        count = lengths.count(length)
        total += Fraction(count, code.radix**length)
        space = f"{count}/{code.radix**length}" if length < 10 else f"{count}/{code.radix}^{length}"
        rows.append([str(length), str(count), space, exact.fraction(total)])
    rule = (
        f"A codeword of length l takes 1/{code.radix}^l of the code space. Kraft's sum adds these."
    )
    return [rule, Grid(rows, ">><<")]


def _suffixes(code: Code) -> list[Section]:
    def cells(dangling: Dangling) -> list[str]:
        readings = ("|".join(code.words[n] for n in numbers) for numbers in dangling[1:])
        return [dangling.suffix or "(none)", *readings]

    rounds = enumerate(code.vocabulary.dangling_suffixes(), 1)
    rows = [[str(number), *cells(each)] for number, found in rounds for each in found]
    rule = (
        "Sardinas and Patterson's test follows pairs of readings that agree as far as the shorter "
        "goes. The rest of the longer is a dangling suffix. Each round adds a codeword to the "
        "shorter, and lists the suffixes that are new."
    )
    verdict = (
        "No further suffix is new, and none is a codeword, so two readings never end together."
        if code.uniquely_decodable
        else "Where no suffix is left, two readings end together."
    )
    return [rule, Grid([["round", "suffix", "shorter", "longer"], *rows], "><<<"), verdict]
