"""Analyzes one file on many workers: first the exact counts, then the sample that they locate."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from entcoder.analysis import analyze_stream, conclude
from entcoder.analysis.pairs import Census
from entcoder.analysis.sample import StreamSample, sampled_rows
from entcoder.integrations.dask.cluster import Cluster
from entcoder.integrations.dask.shared import Cuts, Input, by_task, cut
from entcoder.results import Analysis
from entcoder.symbols import Kind

_BLOCK_SIZE = 1 << 20
_ROWS_A_TASK = 16


class _Row(NamedTuple):
    """Some consecutive symbols, counted from the start of the blocks that hold them."""

    cuts: Cuts
    symbols: range


def analyze_here(source: Input, kind: Kind) -> Analysis:
    with source.open() as file:
        return analyze_stream(map(memoryview, iter(partial(file.read, _BLOCK_SIZE), b"")), kind)


def analyze_on(cluster: Cluster, source: Input, kind: Kind) -> Analysis:
    cuts = cut(cluster, source, kind, _BLOCK_SIZE)
    census, lengths = Census(kind), [0]
    tasks = by_task(cluster, cuts, _BLOCK_SIZE)
    for later, later_lengths in cluster.map(partial(_count, source, kind), tasks):
        census.extend(later)
        lengths += later_lengths

    byte_rows = cluster.run(partial(_read_bytes, source, sampled_rows(source.size)))
    sample = byte_sample = StreamSample(
        np.stack([np.frombuffer(row, np.uint8) for row in byte_rows]), source.size
    )
    if census.symbols:
        firsts = np.cumsum(lengths)
        rows = [_locate(row, firsts, cuts) for row in sampled_rows(int(firsts[-1]))]
        batches = [rows[at : at + _ROWS_A_TASK] for at in range(0, len(rows), _ROWS_A_TASK)]
        numbers = [
            census.symbols.numbers(memoryview(text))
            for texts in cluster.map(partial(_read_symbols, source, kind), batches)
            for text in texts
        ]
        sample = StreamSample(np.stack(numbers), int(firsts[-1]))
    return conclude(kind, census, byte_sample, sample)


def _count(source: Input, kind: Kind, cuts: Cuts) -> tuple[Census, list[int]]:
    """The counts, and how many symbols each block has if those are not bytes."""
    census, lengths = Census(kind), []
    for block in source.blocks(cuts):
        census.bytes.add(block)
        if census.symbols:
            lengths.append(len(census.symbols.add(block)))
    return census, lengths


def _locate(row: range, firsts: Cuts, cuts: Cuts) -> _Row:
    """`firsts` has the number of symbols before each cut."""
    first, last = firsts.searchsorted(row.start, "right") - 1, firsts.searchsorted(row.stop)
    before = int(firsts[first])
    return _Row(cuts[first : last + 1], range(row.start - before, row.stop - before))


def _read_bytes(source: Input, rows: Sequence[range]) -> list[bytes]:
    texts = []
    with source.open() as file:
        for row in rows:
            file.seek(row.start)
            texts.append(file.read(len(row)))
    return texts


def _read_symbols(source: Input, kind: Kind, rows: Sequence[_Row]) -> list[bytes]:
    texts = []
    for cuts, symbols in rows:
        text = b"".join(source.blocks(cuts))
        sizes = kind.split(memoryview(text))
        texts.append(text[sizes[: symbols.start].sum() : sizes[: symbols.stop].sum()])
    return texts
