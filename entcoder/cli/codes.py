import os
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import click

from entcoder.cli import counts, options
from entcoder.cli.inputs import for_each, name_of
from entcoder.cli.usage import check_plot, chosen_kind, piped_input
from entcoder.codes.code import Code
from entcoder.codes.constructions import CONSTRUCTIONS
from entcoder.codes.ensemble import Ensemble, is_positions
from entcoder.codes.intervals import ArithmeticCode
from entcoder.display import code_fields, codes, intervals, messages, steps
from entcoder.display.messages import Outcome
from entcoder.display.page import Page, Section
from entcoder.display.text import json_line

_MOST_BLOCKS_IN_JSON = 1 << 16  # a million rows would take longer than building the code
_EXAMPLES = """\b
Examples:
  entcoder codes --counts 'a=.5 b=.25 c=.25' --steps
  entcoder codes --counts '15 7 6 6 5' --construction fano
  entcoder codes --counts 'a=.9 b=.1' --block 3 --encode aaaaba
  entcoder codes --codewords 'a=0 b=01 c=011' --counts '1/2 1/4 1/4'
"""


@dataclass(frozen=True)
class Request:
    """The options, under their own names."""

    construction: str | None
    radix: int
    block: int
    max_length: int | None
    codewords: str | None
    lengths: str | None
    encode: str | None
    decode: str | None
    message_length: int | None
    steps: bool
    tree: bool
    top: int | None
    all: bool
    plot: str | None
    as_json: bool

    @property
    def judges(self) -> bool:
        return self.codewords is not None or self.lengths is not None


@click.command("codes", epilog=_EXAMPLES)
@click.argument("file", required=False)
@click.option(
    "--counts",
    "typed",
    metavar="LIST",
    help="Code these counts or probabilities instead of a file: 'a=5 b=2 c=1'.",
)
@counts.normalize
@options.symbols
@options.dtype
@click.option(
    "--construction",
    type=click.Choice([*CONSTRUCTIONS, "arithmetic"], case_sensitive=False),
    help="How to build the code. The default is huffman; elias is Shannon-Fano-Elias.",
)
@counts.radix
@click.option(
    "--block", metavar="N", type=counts.BLOCK, default=1, help="Code N symbols at a time."
)
@click.option(
    "--max-length", metavar="N", type=click.IntRange(1), help="The most bits a codeword may have."
)
@click.option("--codewords", metavar="LIST", help="Judge this code: 'a=0 b=01'.")
@click.option("--lengths", metavar="LIST", help="Judge these codeword lengths: 'a=1 b=2'.")
@click.option("--encode", metavar="TEXT", help="Encode this message.")
@click.option("--decode", metavar="DIGITS", help="Decode these digits.")
@click.option(
    "--message-length",
    metavar="N",
    type=click.IntRange(0),
    help="How many symbols to decode from an arithmetic code.",
)
@click.option("--steps", is_flag=True, help="Show the working.")
@click.option("--tree", is_flag=True, help="Draw the codewords' tree instead of the table.")
@click.option(
    "--top", metavar="N", type=click.IntRange(1), help="Show only so many of the commonest symbols."
)
@click.option("--all", is_flag=True, help="Show every symbol of a large alphabet.")
@options.plot
@options.as_json
def command(
    file: str | None,
    typed: str | None,
    normalize: bool,
    symbols: str,
    dtype: str | None,
    **others: Any,
) -> None:
    """Build a code for FILE or given --counts, or judge a given one, against the entropy."""
    request, kind = Request(**others), chosen_kind(symbols, dtype)
    _check(request)
    source = None
    if typed is not None:
        counts.refuse_file_options(file, kind)
        source = counts.typed_source(typed, normalize)
        if letters := _letters(source.symbols, request.encode):
            source = source.renamed(letters)
        with counts.blaming("--block"):
            source = source.blocks(request.block)
    elif file is None and not request.judges:
        file = piped_input()
    elif file is None and request.block > 1:
        raise click.UsageError("--block needs --counts or a FILE")
    name = file or (counts.NAME if typed else "(lengths)" if request.lengths else "(codewords)")
    check_plot(request.plot, [name])

    def show(path: str) -> None:
        if file not in (None, "-") and not os.path.exists(path):
            raise ValueError("No such file; give a distribution with --counts, or pipe a text in")
        found = source if file is None else counts.counted_source(path, kind, request.block)
        if found is not None and request.construction == "arithmetic":
            _show_intervals(ArithmeticCode(found, radix=request.radix), path, request)
        else:
            code = _code(found, request)
            if found is None and (letters := _letters(code.symbols, request.encode)):
                code = Code(letters, code.book, construction=code.construction)
            _show_code(code, path, request)

    for_each([name if file is None else file], show)


def _check(request: Request) -> None:
    is_arithmetic = request.construction == "arithmetic"
    conflicts = {
        "give --top or --all, not both": request.top and request.all,
        "give --codewords or --lengths, not both": None not in (request.codewords, request.lengths),
        "an arithmetic code takes --encode or --decode, not both": (
            is_arithmetic and None not in (request.encode, request.decode)
        ),
        "--tree has no JSON form; the codewords in --json describe the tree": (
            request.tree and request.as_json
        ),
        "a code that is given is not built, so it takes no --construction or --max-length": (
            request.judges and (request.construction or request.max_length)
        ),
        "--max-length is for binary Huffman codes": (
            request.max_length
            and (request.radix > 2 or request.construction not in (None, "huffman"))
        ),
        "an arithmetic code has no table of codewords; give --encode or --decode": (
            is_arithmetic and request.encode is None and request.decode is None
        ),
        "an arithmetic code has no tree; --steps shows its intervals": is_arithmetic
        and request.tree,
        "--message-length is for --construction arithmetic with --decode": (
            request.message_length is not None
            and not (is_arithmetic and request.decode is not None)
        ),
    }
    for message, applies in conflicts.items():
        if applies:
            raise click.UsageError(message)


def _letters(symbols: Sequence[Any], message: str | None) -> list[str]:
    """Bare values are for the symbols 0, 1, 2..., unless the message calls them a, b, c..."""
    letters, used = list(ascii_lowercase[: len(symbols)]), set(message or "") - {" ", ","}
    fits = is_positions(symbols) and len(symbols) == len(letters)
    return letters if fits and used and used <= set(letters) else []


def _code(source: Ensemble | None, request: Request) -> Code:
    if request.codewords is not None:
        with counts.blaming("--codewords"):
            return Code.from_codewords(request.codewords, source, radix=request.radix)
    if source is None or request.lengths is not None:
        with counts.blaming("--lengths"):
            return Code.from_lengths(request.lengths, source, radix=request.radix)
    construction = request.construction or "huffman"
    return Code.build(source, construction, radix=request.radix, max_length=request.max_length)


def _show_code(code: Code, path: str, request: Request) -> None:
    working, outcome = steps.sections(code) if request.steps else [], Outcome([], {})
    if request.encode is not None:
        outcome = messages.encoding(code, request.encode)
    if request.decode is not None:
        sections, fields = messages.decoding(code, request.decode)
        outcome = Outcome(outcome.sections + sections, outcome.fields | fields)
    most = len(code) if request.all else request.top
    if request.as_json:
        most = most or (len(code) if request.block == 1 else _MOST_BLOCKS_IN_JSON)
        shown = codes.listed(code, most)
        line = _json(path, code_fields.fields(code, shown), working, outcome)
        for piece in code_fields.with_rows(line, code, shown):
            click.echo(piece, nl=False)
    else:
        page = codes.page(code, name_of(path), most, as_tree=request.tree, working=working)
        click.echo(Page(page.title, *page.sections, *outcome.sections))
    if request.plot:
        from entcoder.display.plots.codes import draw

        is_merged = request.steps and code.construction == "huffman" and code.source
        name = name_of(path) if code.notation.unit != "symbol" else ""
        draw(code.as_merged() if is_merged else code, name, request.plot)


def _show_intervals(code: ArithmeticCode, path: str, request: Request) -> None:
    if request.decode is None:
        numbers = code.numbers_of(request.encode or "")
        outcome = intervals.encoding(code, numbers)
    else:
        numbers = code.reading(request.decode, request.message_length)
        outcome = intervals.decoding(code, numbers, has_length=request.message_length is not None)
    working = intervals.steps(code, numbers) if request.steps else []
    if request.as_json:
        click.echo(_json(path, intervals.fields(code), working, outcome))
    else:
        page = intervals.page(code, name_of(path), len(code.source) if request.all else request.top)
        click.echo(Page(page.title, *page.sections, *working, *outcome.sections))
    if request.plot:
        from entcoder.display.plots.intervals import draw

        draw(code, numbers, request.plot)


def _json(path: str, fields: dict[str, Any], working: list[Section], outcome: Outcome) -> str:
    shown = {"steps": steps.step_fields(working)} if working else {}
    return json_line({"file": path, **fields, **shown, **outcome.fields})
