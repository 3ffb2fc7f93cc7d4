"""Turns each input into an output, and takes every care that neither is lost."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, NamedTuple

import click
from xxhash import xxh3_128

from entcoder.cli.batch import Batch
from entcoder.cli.inputs import load_model, pieces, warn
from entcoder.cli.outputs import STDOUT, descriptor_named, publish, with_suffix, without_suffix
from entcoder.disk.permissions import Original
from entcoder.errors import EntcoderError

_CHANGED = "changed while it was being read"


class Ends(NamedTuple):
    source: BinaryIO
    sink: BinaryIO
    target: str


@dataclass(kw_only=True)
class Conversion(Batch):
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

            def verify(written: BinaryIO) -> None:
                source.seek(0)
                packed, plain = (source, written) if self.reads_entc else (written, source)
                same = verified or self._agree(packed, plain)
                if _differ(before, os.fstat(source.fileno())):
                    raise ValueError(f"{_CHANGED}, so it is kept and nothing is written")
                if not same:
                    raise ValueError("the output does not read back right, so the source is kept")

            # The mode of a pipe that has no name says nothing about its data.
            like = original if stat.S_ISREG(before.st_mode) or not is_stream(path) else None
            checked = verify if removing else None
            with publish(
                target, force=self.force, like=like, verify=checked, temporary=temporary
            ) as sink:
                if not self.reads_entc and not replaceable and sink.isatty():
                    raise ValueError("compressed data is not written to a terminal")
                yield Ends(source, sink, target)
            if removing:
                if _differ(before, os.lstat(path)):
                    raise ValueError(f"{_CHANGED}, so it is kept")
                source.close()  # Windows removes no open file
                os.unlink(path)
            elif stat.S_ISREG(before.st_mode) and not self.quiet:
                after = os.fstat(source.fileno())
                if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
                    warn(path, _CHANGED)

    def target(self, path: str) -> str:
        if self.output:
            return self.output
        if self.to_stdout or is_stream(path):
            return STDOUT
        return without_suffix(path) if self.reads_entc else with_suffix(path)

    def _check_target(self, target: str) -> bool:
        """Refuse a target that is an input by any name. True if it will be a file of its own."""
        descriptor = descriptor_named(target)
        status = _status(target if descriptor is None else descriptor)
        if status is None:
            return descriptor is None
        # Terminals, /dev/null and sockets can be read and written at once.
        two_way = stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode)
        if not two_way and (status.st_dev, status.st_ino) in self._inputs:
            raise OSError(0, "is also an input, so it is not written to", target)
        return descriptor is None and stat.S_ISREG(status.st_mode)

    @cached_property
    def _inputs(self) -> set[tuple[int, int]]:
        paths = [*self.paths, self.model] if self.model else self.paths
        statuses = (_status(0 if path == "-" else path) for path in paths)
        return {(status.st_dev, status.st_ino) for status in statuses if status}

    def _may_remove(self, path: str, replaceable: bool) -> bool:
        if path == "-":
            return False
        status = os.lstat(path)
        if not replaceable:
            reason = "the output is not a file"
        elif not stat.S_ISREG(status.st_mode):
            reason = "it is a link or special file"
        elif self.model and os.path.samestat(status, os.stat(self.model)):
            reason = "it is the model"
        else:
            return True
        if not self.quiet:
            warn(path, f"is kept in spite of --rm, since {reason}")
        return False

    def _agree(self, packed: BinaryIO, plain: BinaryIO) -> bool:
        from entcoder.streams.decoder import contents  # which compressing needs only for --rm
        from entcoder.streams.source import Source

        try:
            content = contents(Source(packed).records(), self.threads, self.loaded_model)
            return _digest(content) == _digest(pieces(plain))
        except EntcoderError:
            return False


def is_stream(path: str) -> bool:
    return path == "-" or descriptor_named(path) is not None


def _is_stdout(path: str) -> bool:
    ours, named = _status(1), _status(path)
    return bool(ours and named and stat.S_ISFIFO(ours.st_mode) and os.path.samestat(ours, named))


def _status(file: str | int) -> os.stat_result | None:
    with suppress(OSError):
        return os.stat(file)
    return None


def _differ(before: os.stat_result, after: os.stat_result) -> bool:
    fields = "st_dev", "st_ino", "st_size", "st_mtime_ns", "st_ctime_ns"
    return any(getattr(before, field) != getattr(after, field) for field in fields)


def _digest(parts: Iterable[memoryview]) -> int:
    digest = xxh3_128()
    for part in parts:
        digest.update(part)
    return digest.intdigest()
