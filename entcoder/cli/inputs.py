"""Opens inputs, and turns whatever goes wrong with one into a line and an exit status."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import click

from entcoder.display.text import printable
from entcoder.errors import EntcoderError, KernelError


def name_of(path: str) -> str:
    return "(stdin)" if path == "-" else printable(path)


@contextmanager
def open_input(path: str) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdin.buffer
    else:
        with open(path, "rb") as file:
            yield file


def pieces(file: BinaryIO, size: int = 1 << 20) -> Iterator[memoryview]:
    while piece := file.read(size):
        yield memoryview(piece)


def for_each(paths: Iterable[str], work: Callable[[str], object]) -> None:
    """Carry on past a failure, and exit with 1 at the end if there was any."""
    failed = False
    for path in paths:
        try:
            work(path)
        except (EntcoderError, KernelError, ModuleNotFoundError, OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            subject = name_of(getattr(error, "filename", None) or path)
            click.echo(f"entcoder: {subject}: {printable(cause)}", err=True)
            failed = True
    if failed:
        raise SystemExit(1)
