"""The command line. Each command is a module here, imported only when it is run."""

import importlib
import io
import os
import re
import sys
from itertools import takewhile
from typing import Any

import click

from entcoder import __version__
from entcoder.cli.signals import broken_pipe_as_signal, clean_exit_on_signals

#: Each has its summary here, so that listing the commands loads none of them.
COMMANDS = {
    "compress": "Write FILE.entc, and report its size against the entropy.",
    "decompress": "Restore FILE from FILE.entc.",
    "test": "Decode and check FILE.entc, and write nothing.",
    "info": "Describe FILE.entc without decoding it.",
    "recover": "Save what is intact in a damaged FILE.entc.",
    "analyze": "Measure a file's entropy and structure.",
    "codes": "Build, show or judge a code, for a file or given counts.",
    "compare": "Set methods and other compressors side by side.",
    "train": "Fit a model to samples, for use on many small files.",
    "divergence": "Measure how far one distribution is from another.",
    "dependence": "Rank a table's columns by what they tell about one another.",
}
_OWN_OPTIONS = ("-h", "--help", "-V", "--version")
_NO_COMMAND = "bare"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    @broken_pipe_as_signal()
    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        for word in takewhile("--".__ne__, args):
            if re.fullmatch(r"-[1-9]\d", word) and (_lacks_command(args) or args[0] == "compress"):
                # Click would read zstd's -19 as -1 and then -9.
                raise click.UsageError(f"there is no level {word[1:]}; they run from -1 to -9")
        if not extra.get("resilient_parsing") and _lacks_command(args):
            return load(_NO_COMMAND).make_context(info_name, args, parent, **extra)
        return super().make_context(info_name, args, parent, **extra)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Click suggests only among the commands that are loaded already."""
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            advice = "".join(f"; try {name}" for name in get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f"there is no command or file {args[0]!r}{advice}")
        return super().resolve_command(ctx, args)

    @broken_pipe_as_signal()
    def invoke(self, ctx: click.Context) -> Any:
        return super().invoke(ctx) if ctx.command is self else ctx.command.invoke(ctx)


def load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{__name__}.{name}").command
    return command


def _lacks_command(args: list[str]) -> bool:
    """A word that is neither a command nor a file is left to be reported as a wrong command."""
    if not args:
        return not os.isatty(0)
    if args[0] in COMMANDS or args[0] in _OWN_OPTIONS:
        return False
    return args[0].startswith("-") or os.path.exists(args[0])


_EXAMPLES = """\b
Examples:
  entcoder compress -m auto -r logs        Shrink each file in a folder.
  entcoder decompress -r logs              Restore them.
  entcoder analyze program.bin             See why a file compresses.
  entcoder codes --counts 'a=5 b=2 c=1'    Check a Huffman exercise.
  tar -I entcoder -cf logs.tar.entc logs   Make one archive.

entcoder COMMAND --help lists a command's options.
"""


@click.group(
    cls=_Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, "-V", "--version")
def entcoder() -> None:
    """Compress files, and account for every bit.

    With no command it stands in for gzip: it compresses each FILE or piped input at level 3, and
    -d decompresses. Sources are kept unless --rm is given.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    _reserve_standard_descriptors()
    with clean_exit_on_signals():
        try:
            entcoder(prog_name="entcoder")
        except (OSError, ValueError) as error:  # from outside the work on any one input
            sys.exit(f"entcoder: {error}")
        finally:
            _flush_or_forget()


def _reserve_standard_descriptors() -> None:
    """One that is closed would be given to the next file opened, with whatever is meant for it."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(descriptor)


def _flush_or_forget() -> None:
    """A write that failed has been reported, and Python must not try it again as it exits."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
