"""Groups records into streams, and picks the blocks that each stream can answer for."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from entcoder.container.index import POSITION, listed_by
from entcoder.container.records import END, INDEX, STREAM_HEADER, ReadAt
from entcoder.container.salvage.scan import Ending, Find


@dataclass(kw_only=True)
class Remains:
    """What is left of one stream. Positions are in the file."""

    first: int  # the position of its first record that was found
    start: int  # of its stream header; the earliest that it could be, unless `exact`
    likely_start: int
    exact: bool
    end: int  # as far as it surely reaches
    closed: bool  # whether that is its real end
    size: int | None  # of its content
    finds: list[Find] = field(default_factory=list)
    blocks: list[Find] = field(default_factory=list)
    weight: int = 0  # the bytes of its records: how much evidence there is for it

    @property
    def opened(self) -> bool:
        return bool(self.finds) and self.finds[0].opens


def streams_among(finds: list[Find], endings: list[Ending], read_at: ReadAt) -> list[Remains]:
    """In the order in which they first appear."""
    by_id = defaultdict(list)
    for find in finds:
        by_id[find.header.stream].append(find)
    streams = [_from_ending(ending) for ending in endings]
    for alike in by_id.values():
        while alike:
            streams.append(_take_last_stream(alike, read_at))
    return sorted(streams, key=lambda stream: stream.first)


def _from_ending(ending: Ending) -> Remains:
    """The stream of at most one record that an end record would close."""
    start = ending.position - ending.last_length - len(STREAM_HEADER)
    return Remains(
        first=ending.position,
        start=start,
        likely_start=start,
        exact=True,
        end=ending.position + END.size,
        closed=True,
        size=None if ending.last_length else 0,
    )


def _take_last_stream(alike: list[Find], read_at: ReadAt) -> Remains:
    """Files that begin alike share an id, so one id may serve several joined streams."""
    last = alike[-1]
    is_index = last.header.type == INDEX
    table = listed_by(last.record(read_at)) if is_index and last.intact else None
    if table is None:
        finds = _take_unlisted(alike)
        blocks, start = _consistent(finds), None
    else:
        start = int(table[0, POSITION]) - len(STREAM_HEADER)
        places = {(check, offset): at - start for *_, check, offset, at in table.tolist()}
        finds, blocks, start = _take_listed(alike, places, start)

    head = finds[0]
    exact = start is not None or head.opens or not head.header.offset
    if start is None or head.opens:
        start = head.position - len(STREAM_HEADER)
    weight = sum(find.length for find in finds)
    lost = 0 if exact else head.header.offset
    ratio = weight / max(sum(find.header.size for find in finds), 1)
    closed = is_index or last.closes
    return Remains(
        first=head.position,
        start=start - 2 * lost,  # with room for framing and inserted bytes
        likely_start=start - int(lost * ratio),
        exact=exact,
        end=last.end + END.size * closed,
        closed=closed,
        size=last.header.offset + last.header.size if closed else None,
        finds=finds,
        blocks=sorted(blocks, key=lambda block: block.header.offset),
        weight=weight,
    )


def _takes_previous(finds: list[Find], alike: list[Find]) -> bool:
    """Whether the stream that ends with `finds`, last first, may take the last of `alike` too."""
    if not alike or finds[-1].opens:
        return False
    return not alike[-1].closes and alike[-1].header.type != INDEX


def _take_unlisted(alike: list[Find]) -> list[Find]:
    finds = [alike.pop()]
    is_lone = finds[0].closes and finds[0].header.type != INDEX
    while not is_lone and _takes_previous(finds, alike):
        finds.append(alike.pop())
    return finds[::-1]


def _take_listed(
    alike: list[Find], places: dict[tuple[int, int], int], start: int
) -> tuple[list[Find], list[Find], int]:
    """An index's records, its blocks, and its stream's start.

    `places` says how far from that start each record should lie. The start is worked out anew
    from each record that is met, as bytes may have been inserted or deleted.
    """
    finds, blocks = [alike.pop()], {}
    while _takes_previous(finds, alike):
        find = alike[-1]
        key = find.header.check, find.header.offset
        if find.end <= start and (key in blocks or (find.opens and key not in places)):
            break  # it is an earlier stream's, whose end is lost
        finds.append(alike.pop())
        if key in places:
            start = find.position - places[key]
            if find.intact and find.header.size:
                blocks[key] = find
    return finds[::-1], list(blocks.values()), start


def _consistent(finds: list[Find]) -> list[Find]:
    """Without an index, only the links tell a stream's blocks from those of one that begins alike.

    Two neighbours disagree if the second does not name the first. A block that disagrees with both
    of its own is the stranger. Of any other pair, only a block that the next one names is kept.
    """
    headers = {find.header: find for find in finds if find.intact}
    for both_sides in (True, False):
        named = {header.link for header in headers}
        checks = {header.check for header in headers}
        starts = {header.offset for header in headers}
        ends = {header.offset + header.size for header in headers if header.size}
        for header in [header for header in headers if header.check not in named and header.size]:
            before = header.offset in ends and header.link not in checks
            after = header.offset + header.size in starts
            # The stream id vouches for the content of a first block.
            if header.offset and ((before and after) if both_sides else (before or after)):
                del headers[header]
    rivals = Counter(header.offset for header in headers if header.size)
    return [find for header, find in headers.items() if header.size and rivals[header.offset] == 1]
