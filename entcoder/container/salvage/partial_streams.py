"""Groups records into streams, and picks the blocks that surely belong to each."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain

from entcoder.container.records import END, INDEX, STREAM_HEADER, Header, ReadAt
from entcoder.container.salvage.scan import Candidate, Ending, ShortFrame
from entcoder.container.seek_table import listed_by


@dataclass(kw_only=True)
class PartialStream:
    """What is left of one stream. Positions are in the file."""

    first: int  # the position of its first record that was found
    start: int  # of its stream header; the earliest that it could be, unless `exact`
    likely_start: int
    exact: bool
    end: int  # as far as it surely reaches
    closed: bool  # whether that is its real end
    size: int | None  # of its content
    candidates: list[Candidate] = field(default_factory=list)
    blocks: list[Candidate] = field(default_factory=list)
    weight: int = 0  # the bytes of its records: how much evidence there is for it

    @property
    def opened(self) -> bool:
        return bool(self.candidates) and self.candidates[0].opens

    @property
    def is_short_frame(self) -> bool:
        return bool(self.candidates) and isinstance(self.candidates[0], ShortFrame)


def streams_among(
    candidates: list[Candidate], endings: list[Ending], read_at: ReadAt
) -> list[PartialStream]:
    """In the order in which they first appear."""
    by_id = defaultdict(list)
    streams = [_from_ending(ending) for ending in endings]
    for candidate in candidates:
        if isinstance(candidate, ShortFrame):
            streams.append(_from_short_frame(candidate))
        else:
            by_id[candidate.header.stream].append(candidate)
    for alike in by_id.values():
        while alike:
            streams.append(_take_last_stream(alike, read_at))
    return sorted(streams, key=lambda stream: stream.first)


def _from_ending(ending: Ending) -> PartialStream:
    """The stream of at most one record that an end record would close."""
    start = ending.position - ending.last_length - len(STREAM_HEADER)
    return PartialStream(
        first=ending.position,
        start=start,
        likely_start=start,
        exact=True,
        end=ending.position + END.size,
        closed=True,
        size=None if ending.last_length else 0,
    )


def _from_short_frame(frame: ShortFrame) -> PartialStream:
    return PartialStream(
        first=frame.position,
        start=frame.position,
        likely_start=frame.position,
        exact=True,
        end=frame.end,
        closed=frame.closes,
        size=frame.header.size if frame.closes else None,
        candidates=[frame],
        blocks=[frame] if frame.intact and frame.header.size else [],
        weight=frame.length,
    )


def _take_last_stream(alike: list[Candidate], read_at: ReadAt) -> PartialStream:
    """Remove the last stream's records from `alike`, which all have one stream id.

    Streams whose first blocks are equal share an id, so one id may serve several.
    """
    last = alike[-1]
    is_index = last.header.type == INDEX
    table = listed_by(last.record(read_at)) if is_index and last.intact else None
    if table is None:
        candidates = _take_unlisted(alike)
        blocks, start = _consistent(candidates), None
    else:
        start = table[0].position - len(STREAM_HEADER)
        places = {(row.check, row.offset): row.position - start for row in table}
        candidates, blocks, start = _take_listed(alike, places, start)

    head = candidates[0]
    exact = start is not None or head.opens or not head.header.offset
    if start is None or head.opens:
        start = head.position - len(STREAM_HEADER)
    weight = sum(candidate.length for candidate in candidates)
    lost = 0 if exact else head.header.offset
    ratio = weight / max(sum(candidate.header.size for candidate in candidates), 1)
    closed = is_index or last.closes
    return PartialStream(
        first=head.position,
        start=start - 2 * lost,  # with room for framing and inserted bytes
        likely_start=start - int(lost * ratio),
        exact=exact,
        end=last.end + END.size * closed,
        closed=closed,
        size=last.header.offset + last.header.size if closed else None,
        candidates=candidates,
        blocks=sorted(blocks, key=lambda block: block.header.offset),
        weight=weight,
    )


def _takes_previous(candidates: list[Candidate], alike: list[Candidate]) -> bool:
    """Whether a stream that has taken `candidates`, last first, may take one more of `alike`."""
    if not alike or candidates[-1].opens:
        return False
    return not alike[-1].closes and alike[-1].header.type != INDEX


def _take_unlisted(alike: list[Candidate]) -> list[Candidate]:
    candidates = [alike.pop()]
    is_lone = candidates[0].closes and candidates[0].header.type != INDEX
    while not is_lone and _takes_previous(candidates, alike):
        candidates.append(alike.pop())
    return candidates[::-1]


def _take_listed(
    alike: list[Candidate], places: dict[tuple[int, int], int], start: int
) -> tuple[list[Candidate], list[Candidate], int]:
    """An index's records, its blocks, and its stream's start.

    `places` says how far from that start each record should lie. The start is worked out anew
    from each record that is met, as bytes may have been inserted or deleted.
    """
    candidates, blocks = [alike.pop()], {}
    while _takes_previous(candidates, alike):
        candidate = alike[-1]
        key = candidate.header.check, candidate.header.offset
        if candidate.end <= start and (key in blocks or (candidate.opens and key not in places)):
            break  # it is an earlier stream's, whose end is lost
        candidates.append(alike.pop())
        if key in places:
            start = candidate.position - places[key]
            if candidate.intact and candidate.header.size:
                blocks[key] = candidate
    return candidates[::-1], list(blocks.values()), start


def _consistent(candidates: list[Candidate]) -> list[Candidate]:
    """Without an index, only the links tell a stream's blocks from those of one that begins alike.

    A run of linked records clashes with a neighbour that it is not linked to, and then one of them
    is a stranger. Runs that clash at both ends are dropped first, and shorter ones before longer.
    """
    headers = {candidate.header: candidate for candidate in candidates if candidate.intact}
    named, checks = {header.link for header in headers}, {header.check for header in headers}
    starts = Counter(header.offset for header in headers)
    ends = Counter(header.offset + header.size for header in headers if header.size)

    def clashes(run: list[Header]) -> int:
        first, last = run[0], run[-1]
        before = ends[first.offset] and first.link not in checks
        after = last.size and starts[last.offset + last.size] and last.check not in named
        return bool(before) + bool(after)

    ranks = defaultdict(list)
    for run in _linked_runs([*headers]):
        ranks[-clashes(run), len(run)].append(run)
    for rank in sorted(ranks):  # runs of one rank are judged together, so a tie drops both
        for header in chain.from_iterable([*filter(clashes, ranks[rank])]):
            del headers[header]
            starts[header.offset] -= 1
            ends[header.offset + header.size] -= bool(header.size)
    rivals = Counter(header.offset for header in headers if header.size)
    return [
        candidate
        for header, candidate in headers.items()
        if header.size and rivals[header.offset] == 1
    ]


def _linked_runs(headers: list[Header]) -> list[list[Header]]:
    """Each record names the one before it. A first block is in none: the id vouches for it."""
    successors = Counter(header.link for header in headers)
    by_last_check: dict[int, list[Header]] = {}
    for header in sorted(headers, key=lambda header: header.offset):
        if header.offset:
            run = by_last_check.pop(header.link, []) if successors[header.link] == 1 else []
            run.append(header)
            by_last_check[header.check] = run
    return [*by_last_check.values()]
