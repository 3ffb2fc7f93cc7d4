from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from entcoder.cli import options
from entcoder.cli.batch import Batch
from entcoder.cli.conversion import Conversion
from entcoder.cli.inputs import name_of
from entcoder.display.text import counted, printable
from entcoder.streams.decoder import contents
from entcoder.streams.source import Source

if TYPE_CHECKING:
    from entcoder.models import Model


@click.command("decompress")
@options.together(options.writing, options.remove, options.reading, options.threads, options.model)
@options.scheduler
def command(scheduler: str | None, **flags: Any) -> None:
    """Restore FILE from FILE.entc."""
    batch = Conversion(reads_entc=True, **flags)

    def restore(path: str) -> None:
        with batch.convert(path) as (file, sink, target):
            sizes = decode(path, file, sink.write, batch, batch.threads, batch.loaded_model)
        report(path, target, sizes)

    def report(path: str, target: str, sizes: tuple[int, int]) -> None:
        read, written = sizes
        batch.report(
            lambda: {"file": path, "output": target, "input_bytes": read, "output_bytes": written},
            lambda: f"{name_of(path)} -> {printable(target)}: {counted(written, 'byte')}",
        )

    if scheduler is None:
        batch.run(restore)
    else:
        from entcoder.cli import scheduled

        scheduled.decompress(scheduler, batch, report)


def decode(
    path: str,
    file: BinaryIO,
    sink: Callable[[memoryview], object],
    batch: Batch,
    threads: int,
    model: "Model | None",
) -> tuple[int, int]:
    """Hand each checked block to `sink`. Returns the sizes of the file and of its content."""
    source, size = Source(file), 0
    records = source.records()
    with batch.progress(
        path, file, lambda: source.seek_table.size if source.seekable else None, lambda: size
    ):
        for content in contents(records, threads, model):
            sink(content)
            size += len(content)
    return records.size, size
