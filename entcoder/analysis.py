"""What an input's statistics say about it."""

from collections.abc import Iterable

from entcoder.buffers import Buffer, byte_view
from entcoder.codes.lengths import code_lengths
from entcoder.measures.counts import total_information
from entcoder.results import Analysis
from entcoder.symbols import Kind, kind_of
from entcoder.symbols.blocks import tally


def analyze(data: Buffer, symbols: str = "byte") -> Analysis:
    """Count the symbols of `data`, and give its entropy and its optimal Huffman code's length."""
    return analyze_stream([byte_view(data)], kind_of(symbols))


def analyze_stream(pieces: Iterable[memoryview], kind: Kind) -> Analysis:
    seen, size = tally(pieces, kind)
    counts = seen.counts()
    symbols, huffman_bits = int(counts.sum()), int(counts @ code_lengths(counts))
    return Analysis(
        symbol_kind=kind.name,
        input_bytes=size,
        symbols=symbols,
        distinct=len(counts),
        entropy=total_information(counts) / symbols if symbols else None,
        huffman_bits=huffman_bits,
        huffman_bits_per_symbol=huffman_bits / symbols if symbols else None,
    )
