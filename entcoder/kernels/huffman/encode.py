"""Counts each segment's bytes, builds its code, and splits the bytes down the tree."""

from typing import Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length, popcount
from entcoder.compiler.lanes import split
from entcoder.compiler.spans import Span, View, copy, fill, i8, i32, i64, recast, stack, u8, u16
from entcoder.compiler.vectors import Vector, load, reinterpret, store, to_bits
from entcoder.kernels.counting import count_segments
from entcoder.kernels.huffman.code import build_code
from entcoder.kernels.huffman.table import MAX_TABLE_BYTES, write_table
from entcoder.kernels.huffman.tree import (
    TREE_CELLS,
    Tree,
    grow_tree,
    look_up,
    low_bits,
    new_tree,
    place_lists,
    scratch_suffices,
    stored_bytes,
)

LEDGER_ROW: Final = 257  # a segment's 256 counts, then the bits that its bytes took


@entry
def encode(
    data: View[u8], segment_log: int, out: Span[u8], ledger: Span[i64], scratch: Span[u8]
) -> int:
    """Code `data` in segments of 2**segment_log bytes, and fill a row of `ledger` for each.

    Returns the size, or -1 if a buffer is too small.
    """
    size = encode_segments(data, segment_log, out[1:], ledger, scratch)
    if size < 0:
        return -1
    out[0] = segment_log
    return 1 + size


@entry
def encode_segments(
    data: View[u8], segment_log: int, out: Span[u8], ledger: Span[i64], scratch: Span[u8]
) -> int:
    """The same, without the payload's first byte, which gives `segment_log`."""
    step, size = 1 << segment_log, 0
    segments = (len(data) + step - 1) >> segment_log
    if (
        len(out) < len(data) + segments + 15
        or len(ledger) < segments * LEDGER_ROW
        or not scratch_suffices(scratch, min(step, len(data)))
    ):
        return -1
    fill(ledger[: segments * LEDGER_ROW], 0)
    count_segments(data, step, ledger, LEDGER_ROW, scratch)
    for segment in range(segments):
        row = ledger[segment * LEDGER_ROW :][:LEDGER_ROW]
        size += _encode_segment(data[segment * step :][:step], out[size:], row, scratch)
    return size


@routine
def _encode_segment(data: View[u8], out: Span[u8], row: Span[i64], scratch: Span[u8]) -> int:
    symbols, lengths, ranked = stack(u8, 256), stack(u8, 256), stack(u8, 512)
    table, tree = stack(u8, MAX_TABLE_BYTES), new_tree(stack(i32, TREE_CELLS))
    symbols = symbols[: build_code(row, symbols, lengths)]
    nodes = grow_tree(symbols, lengths, tree, ranked)

    table_size = write_table(symbols, lengths, table)
    node_bytes, row[256] = _find_sizes(tree, nodes, ranked[: len(symbols)], row)
    size = table_size + node_bytes
    if size > len(data) - (len(data) >> 9):  # a gain under 0.2% is not worth decoding
        out[0], row[256] = 1, 8 * len(data)
        copy(out[1:], data)
        return 1 + len(data)

    copy(out, table[:table_size])
    place_lists(tree, nodes, scratch)
    _to_ranks(data, symbols, ranked, scratch[tree.home[0] :])
    _write_nodes(tree, nodes, scratch, out[table_size:])
    return size


@routine
def _find_sizes(tree: Tree, nodes: int, ranked: View[u8], counts: View[i64]) -> tuple[int, int]:
    """Note how many bytes pass each node. Returns what all nodes store, in bytes and in bits."""
    before = stack(i32, 257)  # how many bytes have a lower rank
    before[0] = size = bits = 0
    for rank in range(len(ranked)):
        before[rank + 1] = before[rank] + counts[ranked[rank]]
    for node in range(nodes - 1, -1, -1):
        child, rank = tree.child[node], tree.rank[node]
        if child:
            tree.size[node] = tree.size[child] + tree.size[child + 1]
        else:
            tree.size[node] = before[rank + (1 << tree.width[node])] - before[rank]
        size += stored_bytes(tree, node)
        bits += tree.size[node] * tree.width[node]
    return size, bits


@inline
def _write_nodes(tree: Tree, nodes: int, scratch: Span[u8], out: Span[u8]) -> None:
    """Bits are stored in whole words. What a node writes past its end, the next overwrites."""
    for node in range(nodes):
        ranks, child = scratch[tree.home[node] :][: tree.size[node]], tree.child[node]
        if child:
            zeros, ones = scratch[tree.home[child] :], scratch[tree.home[child + 1] :]
            first_of_ones, words = tree.rank[child + 1], recast(out, i64)
            if tree.width[child]:
                _write_branch(ranks, first_of_ones, zeros, ones, words, True)
            else:
                _write_branch(ranks, first_of_ones, zeros, ones, words, False)
        elif tree.width[node]:
            _write_leaf(ranks, tree.rank[node], tree.width[node], out)
        out = out[stored_bytes(tree, node) :]


@routine
def _to_ranks(data: View[u8], symbols: View[u8], ranked: View[u8], out: Span[u8]) -> None:
    """Rename bytes by their place in the tree, so that one comparison decides each branch."""
    ranks, lowest = stack(u8, 256), symbols[0]
    width = bit_length(symbols[len(symbols) - 1] - lowest)
    fill(ranks, 0)
    for rank in range(len(symbols)):
        ranks[ranked[rank] - lowest] = rank
    if len(data) < 64:
        for index in range(len(data)):
            out[index] = ranks[data[index] - lowest]
        return
    for step in range(0, len(data), 64):
        first = min(step, len(data) - 64)  # the last vector overlaps the one before
        indices = load(data, first, 64) - lowest
        # Text may have a few high bytes, which need not make every vector pay for a wide table.
        is_narrower = width == 8 and not to_bits(indices >= 128)
        store(out, first, look_up(ranks, indices, 7 if is_narrower else width))


@inline
def _write_branch(
    ranks: View[u8],
    first_of_ones: int,
    zeros: Span[u8],
    ones: Span[u8],
    out: Span[i64],
    needs_zeros: bool,
) -> None:
    """Write a bit for each byte, and pass the bytes on to the lists of the two children.

    A child that is one symbol needs no list. It gets one that is never read, so that the compiler
    drops the work of making it.
    """
    words, nowhere = (len(ranks) + 63) >> 6, stack(u8, 128)
    following = to_bits(load(ranks, 0, 64) >= first_of_ones)
    for word in range(words):
        first = 64 * word
        # Bits are found a step ahead, so that the shuffles need not wait for them.
        bits, following = following, to_bits(load(ranks, first + 64, 64) >= first_of_ones)
        out[word] = bits
        split(bits, ranks[first:], zeros if needs_zeros else nowhere, ones)
        zeros, ones = zeros[64 - popcount(bits) :], ones[popcount(bits) :]
    out[words - 1] &= low_bits(len(ranks) - 64 * (words - 1))


@inline
def _write_planes(indices: Vector, width: int, lanes: int, out: Span[u8]) -> None:
    for plane in range(width):  # each bit in turn becomes its byte's sign, highest first
        signs = reinterpret(reinterpret(indices, u16) << (8 - width + plane), i8) < 0
        recast(out[plane * ((lanes + 7) >> 3) :], i64)[0] = to_bits(signs) & low_bits(lanes)


@inline
def _write_groups(ranks: View[u8], first_rank: int, width: int, out: Span[u8]) -> None:
    for group in range(len(ranks) >> 6):
        _write_planes(load(ranks, 64 * group, 64) - first_rank, width, 64, out[8 * width * group :])


@routine
def _write_leaf(ranks: View[u8], first_rank: int, width: int, out: Span[u8]) -> None:
    # The common widths get loops of their own, with the planes unrolled.
    if width == 1:
        _write_groups(ranks, first_rank, 1, out)
    elif width == 2:
        _write_groups(ranks, first_rank, 2, out)
    elif width == 3:
        _write_groups(ranks, first_rank, 3, out)
    else:
        _write_groups(ranks, first_rank, width, out)
    whole = len(ranks) & -64
    last = load(ranks, whole, 64) - first_rank
    _write_planes(last, width, len(ranks) - whole, out[(whole >> 3) * width :])
