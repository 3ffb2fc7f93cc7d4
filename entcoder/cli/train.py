import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from entcoder.cli import options
from entcoder.cli.batch import Batch
from entcoder.cli.inputs import for_each, name_of, pieces
from entcoder.cli.usage import chosen_kind
from entcoder.disk.descriptors import STDOUT, descriptor_named
from entcoder.disk.publishing import publish
from entcoder.disk.sources import is_same_file
from entcoder.display.training import Training, describe, fields
from entcoder.models.dictionary import Dictionary
from entcoder.models.excerpt import Excerpt
from entcoder.models.huffman import HuffmanModel
from entcoder.symbols import BYTES
from entcoder.symbols.blocks import tally
from entcoder.trials import try_models

_EXAMPLES = """\b
Examples:
  entcoder train -m lz --lines events.jsonl -o events.model
  entcoder compress --model events.model -r events
"""


@click.command("train", epilog=_EXAMPLES)
@options.reading
@click.option("-o", "--output", required=True, metavar="MODEL", help="Save the model to this file.")
@click.option(
    "-m",
    "--method",
    type=click.Choice(["huffman", "lz"]),
    default="huffman",
    help="huffman, the default, fits a code. lz fits a dictionary, which suits JSON and logs.",
)
@click.option(
    "--lines", is_flag=True, help="Take each line as a sample, as in a log or JSON Lines."
)
@options.force
@options.symbols
@options.dtype
def command(
    output: str,
    method: str,
    lines: bool,
    force: bool,
    symbols: str,
    dtype: str | None,
    **shared: Any,
) -> None:
    """Fit a code or a dictionary to sample FILEs, for --model to use on many small files."""
    kind, batch = chosen_kind(symbols, dtype), Batch(reads_entc=False, **shared)
    if method == "lz" and kind is not BYTES:
        raise click.UsageError("a dictionary is made of bytes, so it takes no --symbols or --dtype")
    target = STDOUT if output == "-" else output
    batch.stdout_has_data = descriptor_named(target) == 1
    seen, excerpt, samples = kind.count(memoryview(b"")), Excerpt(), list[os.stat_result]()

    def excerpted(source: BinaryIO) -> Iterator[memoryview]:
        for piece in (memoryview(line) for line in source) if lines else pieces(source):
            excerpt.add(piece)
            yield piece

    def read(path: str) -> None:
        with batch.open(path) as source:
            samples.append(os.fstat(source.fileno()))
            if is_same_file(source.fileno(), target):
                raise ValueError("is also the output, so nothing is written")
            seen.add(tally(excerpted(source), kind)[0])

    def save(path: str) -> None:
        model = Dictionary.fit(excerpt.records) if method == "lz" else HuffmanModel.fit(seen, kind)
        # A model holds the words of its samples, so it is as secret as they are. Nothing tells
        # how secret a pipe's data is, and a dictionary holds whole stretches of it.
        secret = any(
            _is_private(name, status, path) if stat.S_ISREG(status.st_mode) else method == "lz"
            for name, status in zip(batch.paths, samples, strict=True)
        )
        with publish(path, force=force, private=secret) as sink:
            sink.write(f"{model.to_json()}\n".encode())
        if batch.reports:
            trials = try_models(excerpt.records, method, symbols, dtype)
            training = Training(model, len(samples), seen, trials, excerpt.was_cut, lines)
            batch.report(
                lambda: {"output": output, **fields(training)},
                lambda: describe(training, name_of(path)),
            )

    batch.run(read)  # exits if any sample fails, rather than save a model of the rest
    for_each([target], save)


def _is_private(sample: str, status: os.stat_result, model: str) -> bool:
    """Whether its mode keeps others out, or that of a folder which the model will not be in."""
    folders = {*Path(sample).resolve().parents} - {*Path(model).resolve().parents}
    is_open = all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)
    return not (status.st_mode & stat.S_IROTH and is_open)
