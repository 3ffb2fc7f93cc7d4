"""Tells a file's own streams from .entc data that it stores, or that has strayed into it."""

from collections.abc import Iterator
from itertools import compress

from entcoder.codings import Coding
from entcoder.container.records import END, END_MARKER, MAGIC, ReadAt
from entcoder.container.salvage.partial_streams import PartialStream

_USUAL_BLOCK = 1 << 20  # the default method's, and so the room that a stored stream may have had


def own_streams(streams: list[PartialStream], read_at: ReadAt, size: int) -> list[PartialStream]:
    runs = _runs(_without_overlaps(streams))
    verdicts = list(_are_own(runs, read_at, size))
    # A short frame has no end record to show where a run of them begins. So once a file is known
    # to be a log of them, any others that lie side by side are taken to be part of it.
    is_log = any(stream.is_short_frame for run in compress(runs, verdicts) for stream in run)
    return [
        stream
        for run, is_own in zip(runs, verdicts, strict=True)
        if is_own or (is_log and len(run) > 1 and run[0].is_short_frame)
        for stream in run
    ]


def _are_own(runs: list[list[PartialStream]], read_at: ReadAt, size: int) -> Iterator[bool]:
    room = _USUAL_BLOCK  # a longer run is too large to be stored inside one block
    boundary: int | None = 0  # where the last stream ended, if that is known
    for run in runs:
        start, end = run[0].start, run[-1].end
        reaches_boundary = boundary is not None and start <= boundary
        follows_stream = reaches_boundary or (
            read_at(max(start - END.size, 0), len(END_MARKER)) == END_MARKER
        )
        precedes_stream = run[-1].closed and (
            end >= size or MAGIC.startswith(read_at(end, len(MAGIC)))
        )
        # A real stream borders on another stream, or on an end of the file. One that is only
        # stored has the rest of its block on both sides.
        is_own = follows_stream or precedes_stream or end - run[0].first > room
        yield is_own
        if is_own:
            room = max([room, *(block.header.size for stream in run for block in stream.blocks)])
            boundary = end if run[-1].closed else None


def _runs(streams: list[PartialStream]) -> list[list[PartialStream]]:
    """The streams, in groups that leave no gaps."""
    runs: list[list[PartialStream]] = []
    for stream in streams:
        if runs and stream.exact and stream.start == runs[-1][-1].end:
            runs[-1].append(stream)
        else:
            runs.append([stream])
    return runs


def _without_overlaps(streams: list[PartialStream]) -> list[PartialStream]:
    kept: list[PartialStream] = []
    boundaries = {0}  # where a stream is known to have ended, or the file begins
    for stream in streams:
        if not stream.candidates and not _is_anchored(stream, boundaries):
            continue  # a lone end record may be a chance pattern in some payload
        while kept and _displaces(stream, kept[-1], boundaries):
            boundaries.discard(kept.pop().end)
        if not kept or not _lies_in(stream, kept[-1]):
            kept.append(stream)
            if stream.closed:
                boundaries.add(stream.end)
    return kept


def _is_anchored(stream: PartialStream, boundaries: set[int]) -> bool:
    """Whether it starts exactly where the file does, or where another stream ended."""
    return stream.exact and stream.start in boundaries


def _displaces(later: PartialStream, earlier: PartialStream, boundaries: set[int]) -> bool:
    """Whether `earlier` lies where the lost front of `later` was, and is the less credible."""
    if _is_anchored(later, boundaries):
        return earlier.first >= later.start
    if _is_anchored(earlier, boundaries):
        is_covered = (earlier.first + earlier.end) // 2 > later.likely_start
        rival = is_covered or _lacks_opening(later, earlier)
        return rival and not earlier.closed and later.weight > earlier.weight
    is_small = earlier.end - earlier.first <= _USUAL_BLOCK
    could_be_stored = is_small and later.exact and later.end > earlier.end
    return later.start <= earlier.first and (could_be_stored or later.weight > earlier.weight)


def _lies_in(later: PartialStream, earlier: PartialStream) -> bool:
    """Whether `later` is only stored in `earlier`, or is a stray piece that got into it."""
    if later.first < earlier.end - END.size * earlier.closed:
        return True
    if earlier.closed:
        return _lacks_opening(later, earlier) and not later.closed
    last = earlier.candidates[-1]
    is_stored = last.header.type == Coding.STORED and later.end <= last.position + last.length
    return is_stored or _lacks_opening(later, earlier)


def _lacks_opening(later: PartialStream, earlier: PartialStream) -> bool:
    """Whether two streams meet with no room between them for a stream header."""
    return not later.opened and later.first == earlier.end
