import os
import stat
from contextlib import suppress
from typing import Any

import click

from entcoder.cli import options
from entcoder.cli.batch import Batch
from entcoder.cli.inputs import for_each, name_of, pieces
from entcoder.cli.outputs import STDOUT, descriptor_named, publish
from entcoder.cli.usage import chosen_kind
from entcoder.display.text import counted
from entcoder.models.huffman import HuffmanModel
from entcoder.symbols.blocks import tally


@click.command("train")
@options.reading
@click.option("-o", "--output", required=True, metavar="MODEL", help="Save the model to this file.")
@options.force
@options.symbols
@options.dtype
def command(output: str, force: bool, symbols: str, dtype: str | None, **shared: Any) -> None:
    """Fit a code to sample FILEs, for --model to use on many small files."""
    kind, batch = chosen_kind(symbols, dtype), Batch(reads_entc=False, **shared)
    target = STDOUT if output == "-" else output
    batch.stdout_has_data = descriptor_named(target) == 1
    seen, samples = kind.count(memoryview(b"")), list[os.stat_result]()

    def read(path: str) -> None:
        with batch.open(path) as source:
            samples.append(os.fstat(source.fileno()))
            with suppress(OSError):  # if there is no output yet, it is no input
                if os.path.samestat(samples[-1], os.stat(target)):
                    raise ValueError("is also the output, so nothing is written")
            seen.add(tally(pieces(source), kind)[0])

    def save(path: str) -> None:
        model, total = HuffmanModel.fit(seen, kind), int(seen.counts().sum())
        # A model lists the words of its samples, so it is as secret as they are.
        secret = any(stat.S_ISREG(s.st_mode) and not s.st_mode & stat.S_IROTH for s in samples)
        with publish(path, force=force, private=secret) as sink:
            sink.write(f"{model.to_json()}\n".encode())
        batch.report(
            lambda: {
                "output": output,
                "id": model.id,
                "files": len(samples),
                "symbol_kind": kind.name,
                "symbols": total,
                "distinct": len(model),
            },
            lambda: (
                f"{name_of(path)}: model {model.id}, from {counted(total, kind.name)} "
                f"({len(model):,} distinct) in {counted(len(samples), 'file')}"
            ),
        )

    batch.run(read)  # exits if any sample fails, rather than save a model of the rest
    for_each([target], save)
