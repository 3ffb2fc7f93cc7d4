import itertools
import math
from collections.abc import Callable
from typing import Any

import click

from entcoder.cli import options
from entcoder.cli.inputs import for_each, name_of, open_input
from entcoder.cli.progress import progress
from entcoder.cli.usage import check_plot
from entcoder.display.dependence import describe, json_lines
from entcoder.display.plots.dependence import draw
from entcoder.display.text import printable
from entcoder.measures.maximal import MOST_POINTS
from entcoder.streams.pool import in_order
from entcoder.tables import find, read_table
from entcoder.tables.cells import Spelling
from entcoder.tables.ranking import Column, Dependence, Table, dependence
from entcoder.tables.rows import Layout

_MOST_PAIRS, _SHOWN = 200_000, 30
_RANKINGS = {"nmi": "nmi", "mi": "mutual_information", "mic": "mic", "correlation": "correlation"}


@click.command("dependence")
@click.argument("path", metavar="TABLE", type=click.Path(allow_dash=True, readable=False))
@click.option("--target", metavar="COLUMN", help="Rank the other columns against this one.")
@click.option(
    "--by",
    type=click.Choice(list(_RANKINGS)),
    default="nmi",
    help="What to rank by; nmi unless given.",
)
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1),
    help=f"Print this many pairs; {_SHOWN} unless given, or all with --json.",
)
@click.option("--raw", is_flag=True, help="Leave in what chance alone would score.")
@click.option(
    "--bins",
    metavar="N",
    type=click.IntRange(2),
    help="Bins for a number; by default, set by rows.",
)
@click.option(
    "--sample",
    metavar="N",
    type=click.IntRange(0, MOST_POINTS),
    default=5000,
    show_default=True,
    help="Use at most this many rows, chosen at random; 0 means all.",
)
@click.option(
    "--seed", metavar="N", type=click.IntRange(0), default=0, help="Choose another sample."
)
@click.option("--exclude", metavar="COLUMN", multiple=True, help="Leave a column out.")
@click.option("--text", metavar="COLUMN", multiple=True, help="Read a column as categories.")
@click.option("--missing", metavar="CELL", multiple=True, help="Read such cells as missing.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--date-format", help="How dates are written, such as %d/%m/%Y.")
@click.option("--delimiter", help="What separates cells; \\t is a tab.")
@click.option(
    "--skip", metavar="N", type=click.IntRange(0), default=0, help="Lines to skip at the top."
)
@click.option("--header/--no-header", default=None, help="Whether the first row holds names.")
@click.option("--encoding", default=Layout.encoding, help="The text's encoding, if not UTF-8.")
@options.plot
@options.threads
@click.option("-q", "--quiet", is_flag=True, help="Show no progress bar.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per pair.")
def command(
    path: str,
    target: str | None,
    by: str,
    top: int | None,
    raw: bool,
    bins: int | None,
    plot: str | None,
    threads: int,
    quiet: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Rank the pairs of columns in a CSV, TSV or Parquet TABLE by how much they share."""
    check_plot(plot, [path])
    layout = Layout(*map(reading.pop, ("encoding", "delimiter", "skip", "header")))
    spelling = Spelling(*map(reading.pop, ("decimal", "date_format", "missing")))

    def rank(path: str) -> None:
        table = read_table(open_input(path), layout, spelling, **reading)
        pairs = _pairs(table, target)
        found: list[Dependence] = []
        with progress(name_of(path), len(pairs), lambda: len(found), quiet=quiet):
            for each in in_order(
                lambda pair: dependence(*pair, bins=bins, raw=raw), pairs, threads
            ):
                found.append(each)
        found.sort(key=_strength(_RANKINGS[by]), reverse=True)
        if as_json:
            click.echo(json_lines(table, found[:top]))
            for note in table.notes:
                click.echo(f"entcoder: {name_of(path)}: {printable(note)}", err=True)
        else:
            click.echo(describe(table, found, name_of(path), top or _SHOWN, raw=raw))
        if plot:
            draw(table, found, name_of(path), plot, raw=raw)

    for_each([path], rank)


def _pairs(table: Table, target: str | None) -> list[tuple[Column, Column]]:
    if target is not None:
        columns = {column.name: column for column in table.columns}
        chosen = columns.pop(find(target, columns))
        return [(column, chosen) for column in columns.values()]
    if (count := math.comb(len(table.columns), 2)) > _MOST_PAIRS:
        raise ValueError(f"{count:,} pairs are over the limit of {_MOST_PAIRS:,}; give a --target")
    return list(itertools.combinations(table.columns, 2))


def _strength(measure: str) -> Callable[[Dependence], list[float]]:
    """Ties go to the other measures, and a pair that a measure does not apply to comes last."""

    def key(pair: Dependence) -> list[float]:
        values = (getattr(pair, name) for name in (measure, "nmi", "mic", "mutual_information"))
        return [-1 if value is None else round(abs(value), 9) for value in values]

    return key
