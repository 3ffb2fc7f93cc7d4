import click

from entcoder.cli import options
from entcoder.cli.counts import Counts
from entcoder.cli.inputs import for_each, name_of, open_input, pieces
from entcoder.cli.usage import check_plot, chosen_kind, piped_input
from entcoder.codes.listing import Listing
from entcoder.display.codes import describe, fields
from entcoder.display.plots.codes import draw
from entcoder.display.text import json_line
from entcoder.symbols.blocks import tally

_SMALL_ALPHABET, _SHOWN_OF_LARGE = 256, 40


@click.command("codes")
@click.argument("file", required=False)
@click.option(
    "--counts",
    metavar="LIST",
    type=Counts,
    help="Code these counts or probabilities instead of a file: 'a=5 b=2 c=1'.",
)
@options.symbols
@options.dtype
@click.option(
    "--max-length", metavar="N", type=click.IntRange(1), help="The most bits a codeword may have."
)
@click.option("--tree", "as_tree", is_flag=True, help="Draw the tree instead of the table.")
@click.option(
    "--top", metavar="N", type=click.IntRange(1), help="Show only so many of the commonest symbols."
)
@click.option("--all", "show_all", is_flag=True, help="Show every symbol of a large alphabet.")
@options.plot
@options.as_json
def command(
    file: str | None,
    counts: Counts | None,
    symbols: str,
    dtype: str | None,
    max_length: int | None,
    as_tree: bool,
    top: int | None,
    show_all: bool,
    plot: str | None,
    as_json: bool,
) -> None:
    """Show the optimal Huffman code of FILE, or of given --counts."""
    kind = chosen_kind(symbols, dtype)
    if counts and (file is not None or kind.name != "byte"):
        raise click.UsageError(
            "--counts takes one quoted list, as in 'a=5 b=2', and no FILE, --symbols or --dtype"
        )
    if file is None:
        file = "(counts)" if counts else piped_input()
    unit = "symbol" if counts else kind.name
    check_plot(plot, [file])
    if top and show_all:
        raise click.UsageError("give --top or --all, not both")
    if as_tree and as_json:
        raise click.UsageError("--tree has no JSON form; the codewords in --json describe the tree")

    def show(path: str) -> None:
        if counts:
            listing = Listing(counts, max_length)
        else:
            with open_input(path) as source:
                listing = Listing(tally(pieces(source), kind)[0], max_length)
        whole = show_all or as_json or len(listing) <= _SMALL_ALPHABET
        shown = min(top or (len(listing) if whole else _SHOWN_OF_LARGE), len(listing))
        if as_json:
            click.echo(json_line({"file": path, **fields(listing, unit, shown)}))
        else:
            click.echo(describe(listing, name_of(path), unit, shown, as_tree=as_tree))
        if plot:
            draw(listing, name_of(path), unit, plot)

    for_each([file], show)
