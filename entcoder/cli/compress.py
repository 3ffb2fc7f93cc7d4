from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import click

from entcoder.cli import options
from entcoder.cli.batch import regular_size
from entcoder.cli.conversion import Conversion
from entcoder.cli.inputs import name_of
from entcoder.display.report import Totals, in_full, one_line
from entcoder.display.text import printable
from entcoder.planning.settings import METHODS, Settings, settings_for
from entcoder.results import Report
from entcoder.streams.encoder import EagerEncoder
from entcoder.streams.ledger import Ledger
from entcoder.streams.sink import Sink

_HINTED_FILES = 32  # enough for advice, which would double the time of each small file

# They share one value, so the last one given wins.
_methods = options.together(
    click.option(
        "-m",
        "--method",
        type=click.Choice(list(METHODS)),
        help="How to code; huffman unless given. -2 to -8 mean auto.",
    ),
    click.option("-1", "--fast", "method", flag_value="huffman", help="The same as -m huffman."),
    click.option(*(f"-{level}" for level in range(2, 9)), "method", flag_value="auto", hidden=True),
    click.option("-9", "--best", "method", flag_value="mix", help="The same as -m mix."),
)


@click.command("compress")
@_methods
@options.together(options.symbols, options.dtype, options.model)
@options.together(options.writing, options.remove, options.reading, options.threads)
@options.scheduler
def command(
    method: str | None, symbols: str, dtype: str | None, scheduler: str | None, **flags: Any
) -> None:
    """Write FILE.entc, and report bits per symbol against the entropy."""
    batch = Conversion(reads_entc=False, **flags)
    try:
        settings = settings_for(method, symbols=symbols, dtype=dtype, model=batch.loaded_model)
    except (TypeError, ValueError) as error:
        raise click.UsageError(printable(str(error))) from None
    totals = Totals()
    report = partial(_report, batch, settings, totals)
    if scheduler is None:
        batch.run(lambda path: report(path, *_compress(path, batch, settings, totals.files)))
    else:
        from entcoder.cli import scheduled

        scheduled.compress(scheduler, batch, settings, report)
    if totals.files > 1 and not batch.as_json:
        batch.report(dict, totals.text)


def _compress(
    path: str, batch: Conversion, settings: Settings, done: int
) -> tuple[str, Report | None]:
    """The output's name, and the report if one is wanted."""
    if done >= _HINTED_FILES and not (batch.as_json or batch.verbose):
        settings = settings._replace(hinted=False)
    ledger = Ledger(settings) if batch.reports else None
    with batch.convert(path) as (source, sink, target):
        output = Sink.to_descriptor(sink.fileno(), target)
        encoder = EagerEncoder(output.write, settings, batch.threads, ledger)
        try:
            with batch.progress(
                path, source, lambda: regular_size(source), lambda: encoder.input_bytes
            ):
                encoder.finish_with(source)
        except BaseException:
            with suppress(OSError):  # the first error is the one to report
                encoder.abort(output.size)
            raise
    return target, ledger.report(encoder.output_bytes) if ledger else None


def _report(
    batch: Conversion,
    settings: Settings,
    totals: Totals,
    path: str,
    target: str,
    report: Report | None,
) -> None:
    if report is None:
        return

    def fields() -> dict[str, Any]:
        fields = {"file": path, "output": target, **asdict(report)}
        if not settings.fixed_code:
            del fields["cross_entropy"], fields["kl_divergence"]
        if report.base_saved_bytes is None:
            del fields["base_saved_bytes"]
        return fields

    totals.add(report)
    layout = in_full if batch.verbose or len(batch.paths) == 1 else one_line
    batch.report(fields, lambda: layout(report, name_of(path), printable(target)))
