from typing import Any

import click

from entcoder.analysis.divergence import divergence
from entcoder.cli import counts, options
from entcoder.cli.inputs import for_each, name_of
from entcoder.cli.usage import chosen_kind
from entcoder.codes.ensemble import Ensemble
from entcoder.display.divergence import describe, fields
from entcoder.display.text import json_line
from entcoder.symbols import Kind

_MOST_SMOOTHING = 1e12


@click.command("divergence")
@click.argument("files", metavar="P Q", nargs=-1)
@click.option(
    "--counts",
    "typed",
    metavar="LIST",
    multiple=True,
    help="Give it twice, for P and Q as counts or probabilities instead of files.",
)
@counts.normalize
@options.symbols
@options.dtype
@click.option(
    "--smoothing",
    type=float,
    default=0,
    help="Add this to Q's count of every symbol in either input, so that none is missing.",
)
@options.as_json
def command(
    files: tuple[str, ...],
    typed: tuple[str, ...],
    normalize: bool,
    symbols: str,
    dtype: str | None,
    smoothing: float,
    as_json: bool,
) -> None:
    """Give the cost of coding P with the symbol frequencies of Q: two files, or two --counts."""
    kind = chosen_kind(symbols, dtype)
    if sorted(map(len, (files, typed))) != [0, 2]:
        raise click.UsageError("give two files, or two quoted lists as --counts P --counts Q")
    if files == ("-", "-"):
        raise click.UsageError("only one of P and Q can be standard input")
    if not 0 <= smoothing <= _MOST_SMOOTHING:
        raise click.UsageError(f"--smoothing must be from 0 to {_MOST_SMOOTHING:g}")
    if typed:
        counts.refuse_file_options(None, kind)
    sources = _typed(typed, normalize) if typed else _counted(files, kind)
    found = divergence(_weights(sources[0]), _weights(sources[1]), smoothing)
    (p, q), unit = files or typed, sources[0].notation.unit
    if as_json:
        click.echo(json_line({"p": p, "q": q, "symbol_kind": unit, **fields(found)}))
    elif typed:
        head = "The first distribution (P), coded with the frequencies of the second (Q)"
        click.echo(describe(found, unit, head, in_full=True))
    else:
        head = f"{name_of(p)} (P), coded with the frequencies of {name_of(q)} (Q)"
        click.echo(describe(found, unit, head))


def _typed(lists: tuple[str, ...], normalize: bool) -> list[Ensemble]:
    """A list of bare numbers is matched with the other by position."""
    p, q = (counts.typed_source(text, normalize) for text in lists)
    if not (p.is_unnamed or q.is_unnamed):
        return [p, q]
    if len(p) != len(q):
        raise click.UsageError(
            f"P has {len(p)} values and Q has {len(q)}; give as many of each, or name the symbols"
        )
    return [p.renamed(q.symbols), q] if p.is_unnamed else [p, q.renamed(p.symbols)]


def _counted(paths: tuple[str, ...], kind: Kind) -> list[Ensemble]:
    sources: dict[str, Ensemble] = {}

    def count(path: str) -> None:
        sources[path] = counts.counted_source(path, kind, 1)

    for_each(dict.fromkeys(paths), count)
    return [sources[path] for path in paths]


def _weights(source: Ensemble) -> dict[Any, Any]:
    """On the scale that they were given in, which is that of --smoothing."""
    is_counted = source.stated_sum is None
    weights = source.weights if is_counted else source.shares * float(source.stated_sum or 1)
    return dict(zip(source.symbols, weights.tolist(), strict=True))
