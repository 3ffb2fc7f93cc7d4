"""The command line. Each command is a module here, imported only when it is run."""

import importlib
import os

import click

from entcoder import __version__

COMMANDS = (
    "compress",
    "decompress",
    "test",
    "info",
    "recover",
    "analyze",
    "codes",
    "compare",
    "train",
    "divergence",
    "dependence",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version")
def entcoder() -> None:
    """Compress files, and account for every bit."""


def main() -> None:
    # NumPy would start a thread a core for linear algebra, which no command uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    entcoder(prog_name="entcoder")
