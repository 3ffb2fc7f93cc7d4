import os
from collections.abc import Iterator

import click

from entcoder.analysis import analyze_stream
from entcoder.cli import options
from entcoder.cli.inputs import for_each, name_of, open_input, pieces
from entcoder.cli.progress import progress
from entcoder.cli.usage import check_plot, chosen_kind, piped_input
from entcoder.display.analysis import describe, fields
from entcoder.display.text import json_line
from entcoder.results import Analysis
from entcoder.symbols import Kind


@click.command("analyze")
@options.files
@options.symbols
@options.dtype
@options.plot
@options.as_json
@options.scheduler
def command(
    files: tuple[str, ...],
    symbols: str,
    dtype: str | None,
    plot: str | None,
    as_json: bool,
    scheduler: str | None,
) -> None:
    """Measure each FILE's entropy and structure, and say what would compress it."""
    paths, kind = files or (piped_input(),), chosen_kind(symbols, dtype)
    check_plot(plot, paths)

    def report(path: str, analysis: Analysis) -> None:
        if as_json:
            click.echo(json_line({"file": path, **fields(analysis)}))
        else:
            click.echo(describe(analysis, name_of(path)) + "\n" * (len(paths) > 1))
        if plot:
            from entcoder.display.plots.analysis import draw

            draw(analysis, name_of(path), plot)

    if scheduler is None:
        for_each(paths, lambda path: report(path, _read(path, kind)))
    else:
        from entcoder.cli import scheduled

        scheduled.analyze(scheduler, paths, kind, report)


def _read(path: str, kind: Kind) -> Analysis:
    done = 0

    def counted_pieces() -> Iterator[memoryview]:
        nonlocal done
        for piece in pieces(source):
            done += len(piece)
            yield piece

    with open_input(path) as source:
        size = os.fstat(source.fileno()).st_size or None  # a pipe has none
        with progress(name_of(path), size, lambda: done):
            return analyze_stream(counted_pieces(), kind)
