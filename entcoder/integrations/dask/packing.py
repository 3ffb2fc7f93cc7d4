"""Compresses one file on many workers.

Workers write payloads to a sparse temporary file, the *spool*, at the offsets of their content. No
payload is larger than its content, so none overlap. The client frames the blocks from their sizes
and hashes, which gives each payload its place in the output. Workers then copy them there.
"""

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from entcoder.codings import Account
from entcoder.container.blocks import Summary
from entcoder.disk.publishing import Naming, reserved_temporary
from entcoder.integrations.dask.cluster import Cluster
from entcoder.integrations.dask.shared import Cuts, Input, Temporary, by_task, cut
from entcoder.planning.jobs import plan
from entcoder.planning.settings import Settings
from entcoder.results import Report
from entcoder.streams.encoder import Emitter, Packed, StreamEncoder, pack
from entcoder.streams.ledger import Ledger

_ELSEWHERE = memoryview(b"")  # stands for a payload, which never comes to the client


class _Spooled(NamedTuple):
    start: int
    blocks: list[tuple[Summary, Account | None]]
    counts: Ledger | None


class _Placing(NamedTuple):
    spooled_at: int
    position: int
    blocks: list[tuple[bytes, Summary]]  # with the framing that goes before each


def compress_here(
    source: Input, temporary: Temporary, settings: Settings, reported: bool
) -> Report | None:
    ledger = Ledger(settings) if reported else None
    with source.open() as file, temporary.open() as out:
        encoder = StreamEncoder(out.write, settings, 1, ledger)
        encoder.finish_with(file)
        out.truncate()  # of what an earlier attempt wrote
    return ledger.report(encoder.output_bytes) if ledger else None


def compress_on(
    cluster: Cluster, source: Input, temporary: Temporary, settings: Settings, reported: bool
) -> Report | None:
    ledger, framings = Ledger(settings) if reported else None, list[bytes]()

    def keep(framing: bytes | memoryview) -> None:
        if framing is not _ELSEWHERE:
            framings.append(bytes(framing))

    def framed(parts: Iterator[_Spooled]) -> Iterator[_Placing]:
        for start, blocks, counts in parts:
            position = emitter.output_bytes
            emitter.emit(Packed(summary, _ELSEWHERE, account) for summary, account in blocks)
            if ledger and counts:
                ledger.join(counts)
            summaries = (summary for summary, _ in blocks)
            yield _Placing(start, position, [*zip(framings, summaries, strict=True)])
            framings.clear()

    emitter = Emitter(keep, ledger)
    cuts = cut(cluster, source, settings.kind, settings.block_size)
    with reserved_temporary(temporary.name) as spool_name:
        spool = Temporary(temporary.name, os.path.realpath(spool_name))
        code = partial(_code, source, spool, settings, reported)
        parts = cluster.map(code, by_task(cluster, cuts, settings.block_size))
        for _ in cluster.map(partial(_place, spool, temporary), framed(parts)):
            pass
    with temporary.open(emitter.output_bytes) as out:
        emitter.emit_ending()
        out.writelines(framings)
    return ledger.report(emitter.output_bytes) if ledger else None


def _code(
    source: Input, spool: Temporary, settings: Settings, reported: bool, cuts: Cuts
) -> _Spooled:
    # The ledger goes back to the client only for its counts, so it need not carry the model.
    counts = Ledger(settings._replace(model=None, encode=None)) if reported else None
    part = _Spooled(int(cuts[0]), [], counts)
    with spool.open(part.start) as out:
        for piece in source.blocks(cuts):
            for job in plan(piece, settings):
                summary, payload, account = pack(settings, reported, job)
                out.write(payload)
                if counts and account:  # a tally can be large, so the blocks share one
                    counts.count(account.tally)
                    account = account._replace(tally=None)
                part.blocks.append((summary, account))
    return part


def _place(spool: Temporary, temporary: Temporary, placing: _Placing) -> None:
    with (
        temporary.open(placing.position) as out,
        Naming(temporary.name),
        open(spool.path, "rb") as file,
    ):
        file.seek(placing.spooled_at)
        for framing, summary in placing.blocks:
            payload = file.read(summary.payload_size)
            if xxh3_64_intdigest(payload) != summary.payload_hash:
                raise ValueError("one worker does not read back what another has written")
            out.write(framing)
            out.write(payload)
