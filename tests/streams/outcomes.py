"""Looks at what a writer has left behind."""

import io
import time

from entcoder import FormatError
from entcoder.streams.recovery import Recovery
from entcoder.streams.source import Source


def recovered(blob):
    """What `entcoder recover` finds."""
    found = io.BytesIO()
    try:
        Recovery(Source(io.BytesIO(blob)), 1).write(found.write)
    except FormatError:
        return b""
    return found.getvalue()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
