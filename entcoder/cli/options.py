"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from entcoder.symbols import KINDS

files = click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per input.")
threads = click.option(
    "-T",
    "--threads",
    metavar="N",
    type=click.IntRange(0),
    default=0,
    help="Threads to use; 0 means all cores.",
)
symbols = click.option(
    "--symbols", type=click.Choice(list(KINDS)), default="byte", help="What counts as a symbol."
)
dtype = click.option(
    "--dtype", metavar="TYPE", help="Read the input as numbers, such as int16, float32 or bfloat16."
)
plot = click.option("--plot", type=click.Path(dir_okay=False), help="Draw to a .png, .svg or .pdf.")
model = click.option(
    "--model",
    type=click.Path(),
    help="A model from train, or a base .safetensors file. Decoding needs the same one.",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Have the workers of this Dask scheduler do the work."
)

recursive = click.option("-r", "--recursive", is_flag=True, help="Take the files in folders.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only errors.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Report in full, even when piping.")
force = click.option("-f", "--force", is_flag=True, help="Replace an existing output.")
output = click.option(
    "-o", "--output", type=click.Path(allow_dash=True, readable=False), help="Write to this file."
)
to_stdout = click.option("-c", "--stdout", "to_stdout", is_flag=True, help="Write to stdout.")
remove = click.option(
    "--rm/--keep",
    " /-k",
    "remove",
    help="Remove each source once its output is verified and synced, or keep it (the default).",
)

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


#: What every command that goes through files takes, and what those that write files add.
reading = together(files, recursive, quiet, verbose, as_json)
writing = together(output, to_stdout, force)
