"""No command at all: the way that tar, and users of gzip, call a compressor."""

from typing import Any

import click

from entcoder.cli import COMMANDS, compress, load


@click.command(
    "entcoder",
    params=list(compress.command.params),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option("-d", "--decompress", "action", flag_value="decompress", help="Decompress instead.")
@click.option("-t", "--test", "action", flag_value="test", help="Verify instead.")
@click.option("-l", "--list", "action", flag_value="info", help="Describe instead.")
@click.option("-n", "--no-name", is_flag=True, hidden=True)  # gzip's; no name is ever stored
@click.pass_context
def command(ctx: click.Context, /, action: str | None, **given: Any) -> None:
    """Compress each FILE, or piped input to standard output, at level 3 by default."""
    for word in given["files"][:1]:
        if word in COMMANDS:
            raise click.UsageError(f"put the command first, as in: entcoder {word} [OPTIONS]")
    # Nobody reads a report here, and what is expected of gzip's stand-in is a small file.
    if given["symbols"] == "byte" and not (given["method"] or given["dtype"] or given["model"]):
        given["method"] = 3
    chosen = load(action or "compress")
    # tar adds -d to the flags that it compresses with, so those that do not apply are dropped.
    ctx.invoke(
        chosen, **{option.name: given[option.name] for option in chosen.params if option.name}
    )
