"""Checks each segment's table and sizes, then merges its bytes up the tree."""

from typing import Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import merge
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, stack, u8
from entcoder.compiler.vectors import Vector, splat, store, to_mask, where
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.huffman.table import read_table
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

MAX_SEGMENT_LOG: Final = 20


@entry
def decode(data: View[u8], out: Span[u8], scratch: Span[u8]) -> int:
    """Fill `out` from a payload. Returns the number of bytes read, or -1 if they make no sense."""
    if len(data) == 0 or not 10 <= data[0] <= MAX_SEGMENT_LOG:
        return -1
    size = decode_segments(data[1:], data[0], out, scratch)
    return 1 + size if size >= 0 else -1


@entry
def decode_segments(data: View[u8], segment_log: int, out: Span[u8], scratch: Span[u8]) -> int:
    """The same, without the payload's first byte."""
    step, position = 1 << segment_log, 0
    if not scratch_suffices(scratch, min(step, len(out))):
        return -1
    for first in range(0, len(out), step):
        size = _decode_segment(data[position:], out[first:][:step], scratch)
        if size < 0:
            return -1
        position += size
    return position


@routine
def _decode_segment(data: View[u8], out: Span[u8], scratch: Span[u8]) -> int:
    if len(data) > len(out) and data[0] == 1:
        copy(out, data[1 : 1 + len(out)])
        return 1 + len(out)
    symbols, lengths, ranked = stack(u8, 256), stack(u8, 256), stack(u8, 512)
    distinct, position = read_table(data, symbols, lengths)
    if distinct == 0 or data[0] & 1:
        return -1
    tree = new_tree(stack(i32, TREE_CELLS))
    nodes = grow_tree(symbols[:distinct], lengths, tree, ranked)

    # A branch's bits say how its bytes divide, so every size is consistent whatever the data.
    tree.size[0] = len(out)
    for node in range(nodes):
        if position + stored_bytes(tree, node) > len(data):
            return -1
        child = tree.child[node]
        if child:
            tree.size[child + 1] = _count_ones(data[position:], tree.size[node])
            tree.size[child] = tree.size[node] - tree.size[child + 1]
        position += stored_bytes(tree, node)

    place_lists(tree, nodes, scratch)
    end = position
    for node in range(nodes - 1, -1, -1):
        position -= stored_bytes(tree, node)
        target = scratch[tree.home[node] :][: (tree.size[node] + 63) & -64] if node else out
        _read_node(tree, node, data[position:], ranked, scratch, target)
    return end


@routine
def _count_ones(data: View[u8], count: int) -> int:
    words, whole = recast(data, i64), count >> 6
    ones = popcount(word_at(data, 8 * whole) & low_bits(count & 63))
    for word in range(whole):
        ones += popcount(words[word])
    return ones


@inline
def _read_node(
    tree: Tree, node: int, data: View[u8], ranked: View[u8], scratch: View[u8], out: Span[u8]
) -> None:
    child, size, width = tree.child[node], tree.size[node], tree.width[node]
    if child:
        zeros, ones = scratch[tree.home[child] :], scratch[tree.home[child + 1] :]
        _read_branch(data, size, zeros, ones, out)
    elif width:
        _read_leaf(data, size, width, ranked[tree.rank[node] :], out)
    else:
        fill(out, ranked[tree.rank[node]])


@inline
def _store_last(out: Span[u8], first: int, vector: Vector) -> None:
    """Store as much of the vector as fits."""
    if first + 64 <= len(out):
        store(out, first, vector)
    else:
        spill = stack(u8, 64)
        store(spill, 0, vector)
        copy(out[first:], spill[: len(out) - first])


@routine
def _read_branch(data: View[u8], size: int, zeros: View[u8], ones: View[u8], out: Span[u8]) -> None:
    whole = size & -64
    taken = merge_lists(recast(data, i64)[: size >> 6], zeros, ones, out)
    if whole < size:
        last = merge(word_at(data, whole >> 3), zeros[whole - taken :], ones[taken:])
        _store_last(out, whole, last)


@entry
def merge_lists(words: View[i64], zeros: View[u8], ones: View[u8], out: Span[u8]) -> int:
    """Returns how many `ones` it took. As an entry, this loop has the registers to itself."""
    available = len(ones)
    for word in range(len(words)):
        bits = words[word]
        store(out, 64 * word, merge(bits, zeros, ones))
        zeros, ones = zeros[64 - popcount(bits) :], ones[popcount(bits) :]
    return available - len(ones)


@inline
def _append_bit(indices: Vector, bits: int) -> Vector:
    return indices + indices - where(to_mask(bits, 64), splat(-1, u8, 64), 0)


@inline
def _read_groups(words: View[i64], size: int, width: int, symbols: View[u8], out: Span[u8]) -> None:
    for group in range(size >> 6):
        indices = splat(0, u8, 64)
        for plane in range(width):
            indices = _append_bit(indices, words[group * width + plane])
        store(out, 64 * group, look_up(symbols, indices, width))


@routine
def _read_leaf(data: View[u8], size: int, width: int, symbols: View[u8], out: Span[u8]) -> None:
    words, whole = recast(data, i64), size & -64
    # The common widths get loops of their own, with the planes unrolled.
    if width == 1:
        _read_groups(words, size, 1, symbols, out)
    elif width == 2:
        _read_groups(words, size, 2, symbols, out)
    elif width == 3:
        _read_groups(words, size, 3, symbols, out)
    else:
        _read_groups(words, size, width, symbols, out)
    if whole < size:
        indices, plane_bytes = splat(0, u8, 64), (size - whole + 7) >> 3
        for plane in range(width):
            indices = _append_bit(
                indices, word_at(data, (whole >> 3) * width + plane * plane_bytes)
            )
        _store_last(out, whole, look_up(symbols, indices, width))
