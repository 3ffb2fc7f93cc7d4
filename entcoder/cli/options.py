"""Options that several commands share."""

import click

from entcoder.symbols import KINDS

files = click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per input.")
threads = click.option(
    "-T", "--threads", type=click.IntRange(0), default=0, help="Threads to use; 0 means all cores."
)
symbols = click.option(
    "--symbols", type=click.Choice(list(KINDS)), default="byte", help="What counts as a symbol."
)
dtype = click.option("--dtype", help="Read the input as numbers: a NumPy type name, or bfloat16.")
plot = click.option("--plot", type=click.Path(dir_okay=False), help="Draw to a .png, .svg or .pdf.")
