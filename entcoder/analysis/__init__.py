"""What an input's statistics say about it, from one pass over it."""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

from entcoder.aliases import Integers
from entcoder.analysis.orders import orders_of
from entcoder.analysis.pairs import Census
from entcoder.analysis.sample import Sampler, StreamSample
from entcoder.analysis.structure import structure_of
from entcoder.analysis.verdict import verdict_on
from entcoder.buffers import Buffer, byte_view
from entcoder.codes.lengths import code_lengths
from entcoder.results import Analysis
from entcoder.symbols import Kind, kind_of
from entcoder.symbols.blocks import whole_symbols

_COMMONEST = 10
_FROM_SYMBOL_SAMPLE = ("conditional_entropy_2", "held_out_conditional_entropy_2")


def analyze(data: Buffer, symbols: str = "byte", *, dtype: npt.DTypeLike | None = None) -> Analysis:
    """The entropy of `data` at orders 0 to 2, its structure, and what would compress it."""
    return analyze_stream([byte_view(data)], kind_of(symbols, dtype))


def analyze_stream(pieces: Iterable[memoryview], kind: Kind) -> Analysis:
    """The result depends only on the bytes, never on how they are cut into pieces."""
    census, of_bytes, of_symbols = Census(kind), Sampler(np.uint8), Sampler(np.uint32)
    for view in whole_symbols(pieces, kind):
        # Counts and samples must agree, even if another thread changes the caller's memory.
        block = memoryview(bytes(view))
        of_bytes.add(census.bytes.add(block))
        if census.symbols:
            of_symbols.add(census.symbols.add(block))
    return conclude(kind, census, of_bytes.sample(), of_symbols.sample())


def conclude(
    kind: Kind, census: Census, byte_sample: StreamSample, symbol_sample: StreamSample
) -> Analysis:
    """The analysis, from a stream's counts and samples. Bytes need no `symbol_sample`."""
    # Whether a file compresses is a fact about its bytes, however the caller reads them.
    counts, sample = census.bytes.counts(), byte_sample
    orders, huffman_bits = orders_of(counts, sample.rows), _huffman_bits(counts.singles)
    structure = structure_of(sample.rows.ravel(), counts.singles)
    verdict = verdict_on(sample.size, huffman_bits, orders, structure)
    if census.symbols:
        counts, sample = census.symbols.counts(), symbol_sample
        orders, huffman_bits = orders_of(counts, sample.rows), _huffman_bits(counts.singles)

    counted, held_out = ([*found, None, None, None] for found in orders)
    ranking = np.argsort(-counts.singles, kind="stable")[:_COMMONEST]
    estimated = [] if sample.is_whole else [*_FROM_SYMBOL_SAMPLE]
    estimated += ["lag_information", "width"] if structure.lags_are_sampled else []
    estimated += [] if byte_sample.is_whole else ["entropy_profile"]
    return Analysis(
        symbol_kind=kind.name,
        input_bytes=byte_sample.size,
        symbols=sample.size,
        distinct=int(np.count_nonzero(counts.singles)),
        entropy=counted[0],
        huffman_bits=huffman_bits,
        huffman_bits_per_symbol=huffman_bits / sample.size if sample.size else None,
        conditional_entropy=counted[1],
        conditional_entropy_2=counted[2],
        held_out_entropy=held_out[0],
        held_out_conditional_entropy=held_out[1],
        held_out_conditional_entropy_2=held_out[2],
        commonest=tuple(
            ((census.symbols or census.bytes).symbol(int(index)), int(counts.singles[index]))
            for index in ranking
            if counts.singles[index]
        ),
        lag_information=tuple(structure.lag_information),
        width=structure.width,
        entropy_profile=tuple(structure.profile),
        verdict=verdict.sentence,
        suggested_method=verdict.method,
        estimated=tuple(estimated),
    )


def _huffman_bits(counts: Integers) -> int:
    present = counts[counts > 0]
    return int(present @ code_lengths(present))
