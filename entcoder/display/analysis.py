"""An analysis as text."""

from entcoder.display.text import columns, counted
from entcoder.results import Analysis


def describe(analysis: Analysis, name: str) -> str:
    head = (
        f"{name}: {counted(analysis.symbols, analysis.symbol_kind)}, {analysis.distinct:,} distinct"
    )
    if not analysis.symbols:
        return head
    rows = [
        ("entropy", f"{analysis.entropy:.4f}", f"bits per {analysis.symbol_kind}"),
        ("Huffman code", f"{analysis.huffman_bits_per_symbol:.4f}", "without its table"),
    ]
    return "\n  ".join([head, *columns(rows, "<><")])
