"""Quick looks at data, from which `auto` chooses. The results are the same on every CPU."""

from typing import Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i64, prefetch, recast, stack, u8, u16, u32
from entcoder.compiler.vectors import load, to_bits
from entcoder.kernels.counting import count_bytes, list_present
from entcoder.kernels.huffman.code import build_code
from entcoder.kernels.information import BIAS, BIT, information

STATE_BITS: Final = 400  # what rANS spends on a stream, however short
_SCRAMBLE = 0x2545F4914F6CDD1D


@entry
def ideal_bits(sample: View[u8]) -> int:
    """What an ideal order-0 coder would spend on as many more bytes from the same source."""
    counts = stack(i64, 256)
    fill(counts, 0)
    count_bytes(sample, counts)
    cost, distinct = _byte_information(counts)
    return (cost + (distinct - 1) * BIAS) // BIT


@entry
def information_bits(counts: View[i64]) -> int:
    """Of bytes that have been counted."""
    return _byte_information(counts)[0] // BIT


@routine
def _byte_information(counts: View[i64]) -> tuple[int, int]:
    """Most counts of a short field are 0, and are passed over in vectors."""
    symbols, present = stack(u8, 256), stack(i64, 256)
    present = present[: list_present(counts, symbols)]
    for index in range(len(present)):
        present[index] = counts[symbols[index]]
    return information(present)


@entry
def huffman_loss(sample: View[u8]) -> int:
    """How many bits more than the ideal coder a Huffman code would spend."""
    counts = stack(i64, 256)
    fill(counts, 0)
    count_bytes(sample, counts)
    return huffman_excess(counts)


@entry
def huffman_excess(counts: View[i64]) -> int:
    """The same, for bytes that have been counted."""
    symbols, lengths, bits = stack(u8, 256), stack(u8, 256), 0
    for index in range(build_code(counts, symbols, lengths)):
        bits += lengths[index] * counts[symbols[index]]
    return bits - information_bits(counts)


@inline
def _anchors(data: View[u8], first: int) -> int:
    """Marks about one in 1024 of 32 even places, going by four bytes at each and two beyond.

    Those are of the next number, without which a column of few distinct ones might have no mark.
    No mark is within a run of one number, which could otherwise have all its places marked.
    """
    low, high = load(recast(data[first:], u16), 0, 32), load(recast(data[first:], u16), 1, 32)
    later = load(recast(data[first:], u16), 4, 32)
    mixed = ((low * 0x9E37 + high) * 0x3C6F + later) * 0x6A09 + 0x5555
    return to_bits(((mixed >> 6) == 0) & (low != later))


@entry
def repeated_share(
    data: View[u8], start: int, words: int, seen: Span[u32], if_unknown: float
) -> float:
    """The share of `data[start:]` that repeats, for 8 * `words` bytes, something earlier.

    Only a sample of places is tested. Their content selects them, so a repeat is sampled at the
    same places as its original. Content with little variety may have next to none of them, and then
    the share is `if_unknown`.
    `seen` is a hash table of a power of two of cells, which carries over from call to call.
    """
    tested = repeated = 0
    anchored, end = stack(i64, 1024), len(data) - 8 * words - 68
    for tile in range(start, end, 1 << 16):
        count = 0
        for first in range(tile, min(tile + (1 << 16), end), 64):  # a branch would stall the loads
            prefetch(data, first + 2048)
            anchored[count] = first
            count += _anchors(data, first) != 0
        for index in range(count):
            first = anchored[index]
            marks = _anchors(data, first)
            while marks:
                mark, marks = trailing_zeros(marks), marks & (marks - 1)
                key = _hash(recast(data[first + 2 * mark :], i64)[:words])
                cell, tag = shift_right(key, 40) & (len(seen) - 1), (key >> 16) & 0xFFFFFFFF
                tested, repeated, seen[cell] = tested + 1, repeated + (seen[cell] == tag), tag
    return repeated / max(tested, 1) if tested >= (len(data) - start) >> 14 else if_unknown


@inline
def _hash(words: View[i64]) -> int:
    key = 0
    for index in range(len(words)):
        key = (key ^ shift_right(key, 29) ^ words[index]) * _SCRAMBLE
    return key
