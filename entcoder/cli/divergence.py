import click

from entcoder.analysis.divergence import divergence
from entcoder.cli import options
from entcoder.cli.inputs import for_each, name_of, open_input, pieces
from entcoder.cli.usage import chosen_kind
from entcoder.display.divergence import describe, fields
from entcoder.display.text import json_line
from entcoder.symbols import Tally
from entcoder.symbols.blocks import tally

_MOST_SMOOTHING = 1e12


@click.command("divergence")
@click.argument("p")
@click.argument("q")
@options.symbols
@options.dtype
@click.option(
    "--smoothing",
    type=float,
    default=0,
    help="Add this to Q's count of every symbol in either file, so that none is missing.",
)
@options.as_json
def command(
    p: str, q: str, symbols: str, dtype: str | None, smoothing: float, as_json: bool
) -> None:
    """Give the cost of coding file P with the symbol frequencies of file Q."""
    kind = chosen_kind(symbols, dtype)
    if p == q == "-":
        raise click.UsageError("only one of P and Q can be standard input")
    if not 0 <= smoothing <= _MOST_SMOOTHING:
        raise click.UsageError(f"--smoothing must be from 0 to {_MOST_SMOOTHING:g}")
    tallies: dict[str, Tally] = {}

    def count(path: str) -> None:
        with open_input(path) as source:
            tallies[path], _ = tally(pieces(source), kind)

    for_each(dict.fromkeys([p, q]), count)
    found = divergence(tallies[p], tallies[q], smoothing)
    if as_json:
        click.echo(json_line({"p": p, "q": q, "symbol_kind": kind.name, **fields(found)}))
    else:
        click.echo(describe(found, kind.name, name_of(p), name_of(q)))
