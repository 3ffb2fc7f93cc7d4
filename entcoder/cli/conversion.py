"""Turns each input into an output, and takes every care that neither is lost."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import click
from xxhash import xxh3_128

from entcoder.cli.batch import Batch
from entcoder.cli.inputs import load_model, pieces
from entcoder.cli.signals import holding_only_copy
from entcoder.container.records import SUFFIX
from entcoder.disk.descriptors import STDOUT, descriptor_named
from entcoder.disk.permissions import Original, has_attributes
from entcoder.disk.publishing import publish
from entcoder.disk.sources import (
    CHANGED,
    NOT_VERIFIED,
    Inputs,
    has_writer,
    is_same_file,
    is_untouched,
    status_of,
    version_of,
)
from entcoder.errors import EntcoderError
from entcoder.forks import cached_property

_KEPT = "is kept in spite of --rm, since"
_NO_ATTRIBUTES = "its extended attributes could not be copied"


class Ends(NamedTuple):
    source: BinaryIO
    sink: BinaryIO
    target: str


@dataclass(kw_only=True, eq=False, repr=False)
class Conversion(Batch):
    """A batch that writes an output for each input."""

    output: str | None
    to_stdout: bool
    force: bool
    threads: int
    model: str | None
    remove: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output == "":
            raise click.UsageError("the name after -o is empty")
        if self.output == "-":
            self.output, self.to_stdout = None, True
        if self.output and self.to_stdout:
            raise click.UsageError("-o and -c each name the output; give one of them")
        if self.output and len(self.paths) > 1:
            raise click.UsageError(
                "-o takes one input; use -c to join several, or tar -I entcoder for an archive"
            )
        if self.output:
            self.stdout_has_data = descriptor_named(self.output) == 1 or _is_stdout(self.output)
        else:
            self.stdout_has_data = self.to_stdout or any(map(is_stream, self.paths))
        self.loaded_model = load_model(self.model)

    @contextmanager
    def convert(
        self, path: str, *, temporary: str | None = None, verified: bool = False
    ) -> Iterator[Ends]:
        """The output is published, and the source removed if asked, when the block ends well.

        It may already lie in a `temporary` file. If `verified`, the caller compares it with the
        source.
        """
        with self.open(path) as source:
            target, original = self.target(path), Original.of(source.fileno())
            before = original.status
            replaceable = self._check_target(target)
            removing = self.remove and self._may_remove(path, replaceable)
            if not self.reads_entc:
                self._warn_of_slips(path, source)

            def verify(written: BinaryIO) -> None:
                source.seek(0)
                packed, plain = (source, written) if self.reads_entc else (written, source)
                same = verified or self._agree(packed, plain)
                if not is_untouched(before, source.fileno(), path):
                    raise ValueError(f"{CHANGED}, so it is kept and nothing is written")
                if not same:
                    raise ValueError(NOT_VERIFIED)

            # The mode of a pipe that has no name says nothing about its data.
            like = original if stat.S_ISREG(before.st_mode) or not is_stream(path) else None
            checked = verify if removing else None
            draining = not (self.reads_entc or replaceable or stat.S_ISREG(before.st_mode))
            with (
                publish(
                    target, force=self.force, like=like, verify=checked, temporary=temporary
                ) as sink,
                _draining(source) if draining else nullcontext(source) as reader,
            ):
                if not self.reads_entc and not replaceable and sink.isatty():
                    raise ValueError("compressed data is not written to a terminal")
                yield Ends(reader, sink, target)
            if removing:
                self._remove(path, source, original, target)
            elif stat.S_ISREG(before.st_mode):
                if version_of(before) != version_of(os.fstat(source.fileno())):
                    self._warn(path, CHANGED)
                if replaceable and not has_attributes(original, target):
                    self._warn(path, _NO_ATTRIBUTES)

    def target(self, path: str) -> str:
        if self.output:
            return self.output
        if self.to_stdout or is_stream(path):
            return STDOUT
        if not self.reads_entc:
            return path + SUFFIX
        if not path.endswith(SUFFIX) or os.path.basename(path) == SUFFIX:
            raise ValueError(
                f"the name is not of the form NAME{SUFFIX}; name the output with -o or -c"
            )
        return path.removesuffix(SUFFIX)

    def _check_target(self, target: str) -> bool:
        """Refuse a target that is an input by any name. True if it will be a file of its own."""
        descriptor = descriptor_named(target)
        status = status_of(target if descriptor is None else descriptor)
        if status is None:
            return descriptor is None
        if status in self._inputs:
            raise OSError(0, "is also an input, so it is not written to", target)
        return descriptor is None and stat.S_ISREG(status.st_mode)

    @cached_property
    def _inputs(self) -> Inputs:
        paths = [*self.paths, self.model] if self.model else self.paths
        return Inputs(0 if path == "-" else path for path in paths)

    def _warn_of_slips(self, path: str, source: BinaryIO) -> None:
        """A pattern such as logs/* takes in more than was meant, and -d is easily forgotten."""
        if path.endswith(SUFFIX):
            self._warn(path, "is compressed already; to restore it, use decompress or -d")
        if self.model and is_same_file(source.fileno(), self.model):
            self._warn(path, "is the model, so keep it: its own output cannot restore it")

    def _may_remove(self, path: str, replaceable: bool) -> bool:
        if path == "-":
            return False
        if not replaceable:
            reason = "the output is not a file"
        elif not stat.S_ISREG(os.lstat(path).st_mode):
            reason = "it is a link or special file"
        elif self.model and is_same_file(path, self.model):
            reason = "it is the model"
        else:
            return True
        self._warn(path, f"{_KEPT} {reason}")
        return False

    def _remove(self, path: str, source: BinaryIO, original: Original, target: str) -> None:
        # Writers come first, since one could write and close between the two checks.
        if has_writer(source.fileno()):
            self._warn(path, f"{_KEPT} it is open for writing")
        elif not has_attributes(original, target):
            self._warn(path, f"{_KEPT} {_NO_ATTRIBUTES}")
        elif not is_untouched(original.status, source.fileno(), path):
            raise ValueError(f"{CHANGED}, so it is kept")
        else:
            source.close()  # Windows removes no open file
            os.unlink(path)

    def _agree(self, packed: BinaryIO, plain: BinaryIO) -> bool:
        from entcoder.streams.decoder import contents  # which compressing needs only for --rm
        from entcoder.streams.source import Source

        try:
            content = contents(Source(packed).records(), self.threads, self.loaded_model)
            return _digest(content) == _digest(pieces(plain))
        except EntcoderError:
            return False


@contextmanager
def _draining(pipe: BinaryIO) -> Iterator[BinaryIO]:
    """What is taken from a pipe is gone from it, so no buffer may keep it from the encoder."""
    with holding_only_copy():
        yield io.BufferedReader(io.FileIO(pipe.fileno(), closefd=False), buffer_size=1)


def is_stream(path: str) -> bool:
    return path == "-" or descriptor_named(path) is not None


def _is_stdout(path: str) -> bool:
    return is_same_file(path, 1) and stat.S_ISFIFO(os.fstat(1).st_mode)


def _digest(parts: Iterable[memoryview]) -> int:
    digest = xxh3_128()
    for part in parts:
        digest.update(part)
    return digest.intdigest()
