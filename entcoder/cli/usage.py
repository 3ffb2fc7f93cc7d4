"""Refuses wrong options before any input is read."""

import os
from collections.abc import Sequence

import click

from entcoder.disk.sources import is_same_file
from entcoder.display.text import printable
from entcoder.symbols import Kind, kind_of


def chosen_kind(symbols: str, dtype: str | None) -> Kind:
    try:
        return kind_of(symbols, dtype)
    except ValueError as error:
        raise click.UsageError(printable(str(error))) from None


def piped_input() -> str:
    """The input when none is named. A terminal is refused, where the command would seem to hang."""
    if os.isatty(0):
        raise click.UsageError("name a FILE, or pipe data in")
    return "-"


def check_plot(plot: str | None, paths: Sequence[str]) -> None:
    if plot is None:
        return
    if len(paths) > 1:
        raise click.UsageError("--plot draws one input at a time")
    if is_same_file(plot, 0 if paths[0] == "-" else paths[0]):
        raise click.UsageError("--plot names the input, which it would overwrite")
    try:
        from entcoder.display.plots import format_of

        format_of(plot)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    except ModuleNotFoundError as error:
        raise SystemExit(f"entcoder: --plot: {error}") from None
