from typing import Any

import click

from entcoder.cli import options
from entcoder.cli.inputs import for_each, name_of, open_input
from entcoder.cli.progress import progress
from entcoder.cli.usage import check_plot
from entcoder.display.dependence import describe, json_lines
from entcoder.display.text import printable
from entcoder.measures.maximal import MOST_POINTS
from entcoder.streams.pool import in_order
from entcoder.tables import read_table
from entcoder.tables.ranking import MEASURES, Dependence, dependence, pairs_of, ranked
from entcoder.tables.rows import ReadOptions

_SHOWN = 30


@click.command("dependence")
@click.argument("path", metavar="TABLE", type=click.Path(allow_dash=True, readable=False))
@click.option("--target", metavar="COLUMN", help="Rank the other columns against this one.")
@click.option(
    "--by",
    type=click.Choice(list(MEASURES)),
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
@click.option("--encoding", help="The text's encoding, such as cp1250.")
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

    def rank(path: str) -> None:
        with open_input(path) as file:
            table = read_table(file, ReadOptions(**reading))
        pairs = pairs_of(table, target)
        found: list[Dependence] = []
        with progress(name_of(path), len(pairs), lambda: len(found), quiet=quiet):
            for each in in_order(
                lambda pair: dependence(*pair, bins=bins, raw=raw), pairs, threads
            ):
                found.append(each)
        found = ranked(found, by)
        if as_json:
            click.echo(json_lines(table, found[:top]))
            for note in table.notes:
                click.echo(f"entcoder: {name_of(path)}: {printable(note)}", err=True)
        else:
            click.echo(describe(table, found, name_of(path), top or _SHOWN, raw=raw))
        if plot:
            from entcoder.display.plots.dependence import draw

            draw(table, found, name_of(path), plot, raw=raw)

    for_each([path], rank)
