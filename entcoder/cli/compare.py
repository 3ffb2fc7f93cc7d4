import click

from entcoder.analysis import analyze_stream
from entcoder.cli import counts, options
from entcoder.cli.inputs import for_each, name_of, open_input
from entcoder.cli.progress import progress
from entcoder.cli.usage import check_plot, chosen_kind, piped_input
from entcoder.codes.ensemble import Ensemble
from entcoder.codes.theorem import compare_codes
from entcoder.comparison import LEVEL_NAMES, NAMES, PEERS, Trial, codec_for, trial
from entcoder.display import theorem
from entcoder.display.comparison import describe, fields
from entcoder.display.text import json_line
from entcoder.planning.settings import METHODS


@click.command("compare")
@click.argument("file", required=False)
@click.option(
    "-m",
    "--method",
    "chosen",
    type=click.Choice([*METHODS, *PEERS]),
    multiple=True,
    help="Run only this method; repeat it for more.",
)
@click.option(
    "--level",
    "levels",
    metavar="N",
    type=click.IntRange(min(LEVEL_NAMES), max(LEVEL_NAMES)),
    multiple=True,
    help="Run only this level; repeat it for more.",
)
@options.symbols
@options.dtype
@click.option(
    "-T",
    "--threads",
    metavar="N",
    type=click.IntRange(0),
    default=1,
    help="Threads for entcoder's methods; 0 means all cores. The default is 1, like the others.",
)
@click.option(
    "--counts",
    "typed",
    metavar="LIST",
    help="Instead of a file, compare the textbook codes for these counts or probabilities.",
)
@counts.normalize
@counts.radix
@click.option(
    "--block", metavar="N", type=counts.BLOCK, help="With --counts, try blocks of 1 to N symbols."
)
@options.plot
@options.as_json
def command(
    file: str | None,
    chosen: tuple[str, ...],
    levels: tuple[int, ...],
    symbols: str,
    dtype: str | None,
    threads: int,
    typed: str | None,
    normalize: bool,
    radix: int,
    block: int | None,
    plot: str | None,
    as_json: bool,
) -> None:
    """Set each method and level beside gzip, bzip2, xz and FILE's entropy, or compare codes."""
    chosen += tuple(LEVEL_NAMES[level] for level in levels)
    methods, kind = dict.fromkeys(chosen or NAMES), chosen_kind(symbols, dtype)
    if typed is not None:
        counts.refuse_file_options(file, kind)
        if chosen:
            raise click.UsageError(
                "-m and --level are for a FILE; --counts compares every construction"
            )
        check_plot(plot, [counts.NAME])
        _compare_codes(counts.typed_source(typed, normalize), radix, block, plot, as_json)
        return
    if block or radix != 2:
        raise click.UsageError(
            "--block and --radix are for --counts; `codes` takes them with a FILE"
        )
    file = piped_input() if file is None else file
    check_plot(plot, [file])

    def compare(path: str) -> None:
        with open_input(path) as source:
            data = source.read()
        trials: list[Trial] = []
        with progress(name_of(path), len(methods), trials.__len__):
            analysis = analyze_stream([memoryview(data)], kind)
            for method in methods:
                codec = codec_for(method, threads, symbols=symbols, dtype=dtype)
                trials.append(trial(method, codec, data))
        if as_json:
            click.echo(json_line({"file": path, **fields(trials, analysis)}))
        else:
            click.echo(describe(trials, analysis, name_of(path)))
        if plot:
            from entcoder.display.plots.comparison import draw

            draw(trials, analysis, name_of(path), plot)

    for_each([file], compare)


def _compare_codes(
    source: Ensemble, radix: int, block: int | None, plot: str | None, as_json: bool
) -> None:
    with counts.blaming("--block"):
        found = compare_codes(source, radix=radix, block=block)
    if as_json:
        click.echo(json_line({"file": counts.NAME, **theorem.fields(found)}))
    else:
        click.echo(theorem.page(found, counts.NAME))
    if plot:
        for_each([plot], found.plot)
