import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, BinaryIO

import click

from entcoder.cli import options
from entcoder.cli.conversion import Conversion
from entcoder.cli.inputs import name_of
from entcoder.disk.descriptors import STDOUT
from entcoder.display.files import describe_recovery
from entcoder.display.text import printable
from entcoder.errors import DamagedError
from entcoder.streams.recovery import Recovery
from entcoder.streams.source import Source


@click.command("recover")
@options.together(options.writing, options.reading, options.threads, options.model)
def command(**flags: Any) -> None:
    """Write every intact block of a damaged FILE.entc to FILE, and list what is lost."""
    batch = Conversion(reads_entc=True, **flags)
    batch.run(lambda path: _recover(path, batch))


def _recover(path: str, batch: Conversion) -> None:
    with batch.convert(path) as (file, sink, target), _seekable(file) as source:
        recovery = Recovery(Source(source), batch.threads, batch.loaded_model)
        with batch.progress(path, source, lambda: None, lambda: recovery.offset):
            recovery.write(sink.write)
        if recovery.losses and not batch.output and target != STDOUT and os.path.isfile(target):
            message = "may be whole, and what was recovered is not; name the output with -o"
            raise FileExistsError(errno.EEXIST, message, target)

    def fields() -> dict[str, Any]:
        return {
            "file": path,
            "output": target,
            "output_bytes": recovery.output_bytes,
            "recovered_bytes": recovery.recovered_bytes,
            "lost": [asdict(loss) for loss in recovery.losses],
        }

    text = describe_recovery(recovery, name_of(path), printable(target))
    batch.report(fields, lambda: text)
    if recovery.losses:
        if not batch.reports:  # a loss is an error, so it is never left unsaid
            click.echo(text, err=True)
        raise DamagedError("not all of the content could be recovered")


@contextmanager
def _seekable(file: BinaryIO) -> Iterator[BinaryIO]:
    """The index comes last, so a pipe has to be kept somewhere."""
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy
