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
from entcoder.planning.settings import LEVELS, METHODS, Settings, settings_for
from entcoder.results import Report
from entcoder.streams.encoder import EagerEncoder
from entcoder.streams.ledger import Ledger
from entcoder.streams.sink import Sink

_HINTED_FILES = 32  # enough for advice, which would double the time of each small file

_LEVEL_HELP = {
    1: "The same as -m huffman.",
    3: "Fast, and about gzip's size. -2 is faster; -4 to -6 are smaller; -7 and -8 mean -m auto.",
    9: "The same as -m mix: the smallest, and slow.",
}
_LEVEL_NAMES = {1: ["--fast"], 9: ["--best"]}
_EXAMPLES = """\b
Examples:
  entcoder compress -3 -r --rm logs
  entcoder compress -m auto prices.csv
  entcoder compress --dtype float64 prices.bin
  entcoder compress --model base.safetensors tuned.safetensors
"""


class _MethodOrLevel(click.Choice[str]):
    """-m and the levels share one value, so that the last one given wins."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if isinstance(value, int) else super().convert(value, param, ctx)


_methods = options.together(
    click.option(
        "-m",
        "--method",
        type=_MethodOrLevel(list(METHODS)),
        help="How to code. auto chooses what suits the data; huffman is the fastest.",
    ),
    *(
        click.option(
            f"-{level}",
            *_LEVEL_NAMES.get(level, []),
            "method",
            flag_value=level,
            type=click.UNPROCESSED,
            help=_LEVEL_HELP.get(level),
            hidden=level not in _LEVEL_HELP,
        )
        for level in LEVELS
    ),
)


@click.command("compress", epilog=_EXAMPLES)
@_methods
@options.together(options.symbols, options.dtype, options.model)
@options.together(options.writing, options.remove, options.reading, options.threads)
@options.scheduler
def command(
    method: str | int | None, symbols: str, dtype: str | None, scheduler: str | None, **flags: Any
) -> None:
    """Write FILE.entc, and report bits per symbol against the entropy.

    The default is -m huffman. For a smaller file, give a level or -m auto.
    """
    batch = Conversion(reads_entc=False, **flags)
    try:
        name, level = (None, method) if isinstance(method, int) else (method, None)
        settings = settings_for(
            name,
            level=level,
            symbols=symbols,
            dtype=dtype,
            model=batch.loaded_model,
        )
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
    if settings.hinted and done >= _HINTED_FILES and not (batch.as_json or batch.verbose):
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
