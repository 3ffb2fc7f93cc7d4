"""One stream that is being written to a file, and the ways in which it can end."""

import io
from contextlib import suppress
from typing import IO

from entcoder.planning.settings import Settings
from entcoder.streams.appending import Append, is_appendable
from entcoder.streams.encoder import EagerEncoder, StreamEncoder
from entcoder.streams.incremental import Writer
from entcoder.streams.sink import Sink, descriptor_of


class Output:
    def __init__(
        self, file: IO[bytes], settings: Settings, threads: int, *, appends: bool, thread_safe: bool
    ) -> None:
        self._append = Append(file) if appends and is_appendable(file) else None
        self._sink = Sink(self._append.write) if self._append else Sink.to_file(file)
        # An unknown kind of file may be tied to its thread, so there `write` waits for its blocks.
        eager = bool(
            thread_safe
            or self._append
            or isinstance(file, io.BufferedWriter | io.BytesIO)
            or descriptor_of(file) is not None
        )
        encoder = (EagerEncoder if eager else StreamEncoder)(self._sink.write, settings, threads)
        self.writer = Writer(encoder, settings.block_size, waits=not eager)
        #: The size of the file before this stream, if it is appended.
        self.earlier_size = self._append.earlier_size if self._append else 0

    def finish(self) -> None:
        """End the stream, unless a write to it has failed."""
        if not self.writer.is_open:
            self._leave_unfinished(None)
            return
        self.writer.finish()
        if self._append:
            self._append.commit()

    def abort(self, error: BaseException | None = None) -> None:
        """Write no end record. An append is dropped, unless it was only stopped from outside."""
        if self._append and isinstance(error, Exception | None):
            self.writer.cancel()
            self._append.discard()
        else:
            self._leave_unfinished(error)

    def _leave_unfinished(self, error: BaseException | None) -> None:
        """Put all that was written where `recover` can find it."""
        with suppress(OSError, ValueError):  # the first error is the one to report
            self.writer.abort(self._sink.size)
        if self._append:
            self._append.keep(error)

    def disown(self) -> None:
        """Write nothing more, since the stream is another process's."""
        if self._append:
            self._append.close()
