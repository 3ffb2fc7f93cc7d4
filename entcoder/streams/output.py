"""One stream that is being written to a file, and the ways in which it can end."""

import io
from contextlib import suppress
from typing import IO

from entcoder.planning.settings import Settings
from entcoder.streams.appending import Append, is_appendable
from entcoder.streams.encoder import EagerEncoder, StreamEncoder
from entcoder.streams.incremental import Writer
from entcoder.streams.sink import Sink, descriptor_of

_THREAD_SAFE = (io.BytesIO, io.BufferedWriter)


class Output(Writer):
    """With `appends`, the stream reaches the file only on `close`."""

    def __init__(
        self, file: IO[bytes], settings: Settings, threads: int, *, appends: bool, thread_safe: bool
    ) -> None:
        self._append = Append(file) if appends and is_appendable(file) else None
        self._sink = Sink(self._append.write) if self._append else Sink.to_file(file)
        # An unknown kind of file may be tied to its thread, so there `write` waits for its blocks.
        eager = bool(
            thread_safe
            or self._append
            or isinstance(file, _THREAD_SAFE)
            or descriptor_of(file) is not None
        )
        encoder = (EagerEncoder if eager else StreamEncoder)(self._sink.write, settings, threads)
        super().__init__(encoder, settings.block_size, waits=not eager)

    @property
    def earlier_size(self) -> int:
        """The size of the file before this stream, if it is appended."""
        return self._append.earlier_size if self._append else 0

    def close(self) -> None:
        """End the stream, unless a write to it has failed."""
        if not self.room:
            self._leave_unfinished(None)
            return
        self.finish()
        if self._append:
            self._append.commit()

    def abort(self, error: BaseException | None = None) -> None:
        """Write no end record. An append is dropped, unless it was only stopped from outside."""
        self.room = 0
        if self._append and isinstance(error, Exception | None):
            self._encoder.cancel()
            self._append.discard()
        else:
            self._leave_unfinished(error)

    def _leave_unfinished(self, error: BaseException | None) -> None:
        """Put all that was written where `recover` can find it."""
        taken = self._encoder.taken_bytes - self._gathered_from
        with suppress(OSError, ValueError):  # the first error is the one to report
            self._encoder.abort(self._sink.size, memoryview(self.gathered.getvalue())[taken:])
        if self._append:
            self._append.keep(error)

    def disown(self) -> None:
        """Write nothing more, since the stream is another process's."""
        self.room = 0
        if self._append:
            self._append.close()
