"""A file's code as a table, as a tree and as JSON fields."""

from collections.abc import Iterator
from typing import Any

from entcoder.codes.listing import Listing, Node
from entcoder.display.symbols import symbol_field, symbol_label
from entcoder.display.text import columns, counted


def fields(listing: Listing, kind: str, shown: int) -> dict[str, Any]:
    rows = [
        {
            "symbol": symbol_field(row.symbol),
            "count": row.occurrences,
            "probability": row.probability,
            "ideal_length": row.ideal_length,
            "length": len(row.codeword),
            "codeword": row.codeword,
        }
        for row in map(listing.row, range(shown))
    ]
    return {
        "symbol_kind": kind,
        "symbols": listing.total,
        "distinct": len(listing),
        "entropy": listing.entropy,
        "huffman_bits_per_symbol": listing.mean_length,
        "codes": rows,
    }


def describe(listing: Listing, name: str, kind: str, shown: int, *, as_tree: bool) -> str:
    lines = [f"{name}: {counted(listing.total, kind)}, {len(listing):,} distinct"]
    if listing.total:
        lines[0] += f", coded in {counted(int(listing.counts @ listing.book.lengths), 'bit')}"
        lines += [summary(listing, kind), ""]
        if as_tree:
            branches = list(_branches(listing.tree(shown), "", ""))
            shown = sum(len(leaf.ranks) == 1 for _, leaf in branches)  # a twin is never folded
            lines += _tree(listing, kind, branches)
        else:
            lines += _table(listing, kind, shown)
    if hidden := range(shown, len(listing)):
        lines.append(
            f"\nNot shown: {counted(len(hidden), 'rarer symbol')}, {listing.share(hidden):.1%} of "
            "the input. Use --top N or --all."
        )
    return "\n".join(lines)


def summary(listing: Listing, kind: str) -> str:
    return f"mean length {listing.mean_length:.4f} bits per {kind}, entropy {listing.entropy:.4f}"


def leaf_label(listing: Listing, node: Node, kind: str) -> str:
    if len(node.ranks) > 1:
        return f"{len(node.ranks):,} others"
    return symbol_label(listing.row(node.ranks.start).symbol, kind)


def _table(listing: Listing, kind: str, shown: int) -> list[str]:
    rows = [
        (
            symbol_label(row.symbol, kind),
            f"{row.occurrences:,}",
            f"{row.probability:.6f}",
            f"{row.ideal_length:.2f}",
            str(len(row.codeword)),
            row.codeword or "(none)",
        )
        for row in map(listing.row, range(shown))
    ]
    headings = "symbol", "count", "probability", "ideal length", "length", "codeword"
    return columns([headings, *rows], "<>>>><")


def _tree(listing: Listing, kind: str, branches: list[tuple[str, Node]]) -> list[str]:
    rows = [
        (
            f"{drawing} {leaf_label(listing, leaf, kind)}",
            f"{leaf.probability:.2%}",
            leaf.prefix + "…" * (len(leaf.ranks) > 1),
        )
        for drawing, leaf in branches
    ]
    return columns(rows, "<><")


def _branches(node: Node, first: str, later: str) -> Iterator[tuple[str, Node]]:
    """A line for each leaf. `first` starts the node's first line, and `later` its others."""
    if node.children:
        yield from _branches(node.children[0], first + "┬0─", later + "│  ")
        yield from _branches(node.children[1], later + "└1─", later + "   ")
    else:
        yield first or "─", node
