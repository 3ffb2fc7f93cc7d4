"""Finds matches: only the long ones, at about a cycle a byte, or all that pay."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, shift_right, trailing_zeros
from entcoder.compiler.spans import (
    Span,
    View,
    copy,
    fill,
    i32,
    i64,
    prefetch,
    recast,
    stack,
    u8,
    u32,
)
from entcoder.compiler.vectors import load, permutation, store, to_bits, to_mask, where
from entcoder.kernels.sort.sequences import RECENT, SHORTEST, remember
from entcoder.kernels.sort.weights import aligned_rows

_SPREAD = 0x2545F4914F6CDD1D  # any odd number with well-mixed bits
_PLACE = (1 << 24) - 1  # a table entry is a place, below eight more bits of its hash
_LITERAL_BITS, _MATCH_BITS, _RECENT_MATCH_BITS = 6, 9, 5  # rough costs
_AHEAD = 12
_push_back = permutation([15, *range(15)])


@inline
def _word(data: View[u8], at: int) -> int:
    return recast(data[at:], i64)[0]


@inline
def _match_length(data: View[u8], at: int, distance: int) -> int:
    end = at
    while end + 32 <= len(data):
        unequal = to_bits(load(data, end, 32) != load(data, end - distance, 32))
        if unequal:
            return end + trailing_zeros(unequal) - at
        end += 32
    while end < len(data) and data[end] == data[end - distance]:
        end += 1
    return end - at


@inline
def _match_length_before(data: View[u8], at: int, distance: int, floor: int) -> int:
    start = at
    while start > max(floor, distance) and data[start - 1] == data[start - 1 - distance]:
        start -= 1
    return at - start


@inline
def _note(matches: Span[i32], count: int, literals: int, length: int, distance: int) -> int:
    matches[3 * count], matches[3 * count + 1], matches[3 * count + 2] = literals, length, distance
    return count + 1


@inline
def _anchors(data: View[u8], at: int) -> int:
    """About one place in 32, chosen by content, so that both matches of a repeat choose alike."""
    mixed = load(data, at, 64) * 3 + load(data, at + 1, 64) * 5 + load(data, at + 3, 64)
    return to_bits(((mixed ^ load(data, at + 2, 64) ^ (load(data, at + 4, 64) >> 3)) & 31) == 9)


@entry
def find_long(data: View[u8], table: Span[u32], shortest: int, matches: Span[i32]) -> int:
    """Returns how many matches. `table` is zeros, and its length a power of two."""
    count = done = first = 0
    while first + 96 <= len(data):
        anchors = _anchors(data, first) or 1  # a short period may have none
        for _ in range(4):  # or very many
            at = first + trailing_zeros(anchors)
            key = 0
            for offset in range(0, 32, 8):
                key = (key + _word(data, at + offset)) * _SPREAD
                key ^= shift_right(key, 32)
            slot, tag = (key >> 8) & (len(table) - 1), (key & 255) << 24
            found, table[slot] = table[slot] ^ tag, tag | at
            if done <= at and 0 < found < at:
                distance = at - found
                before = _match_length_before(data, at, distance, done)
                length = before + _match_length(data, at, distance)
                if length >= shortest:
                    count = _note(matches, count, at - before - done, length, distance)
                    done = at - before + length
            anchors &= anchors - 1
            if not anchors:
                break
        first = max(first + 64, done)
    return count


@inline
def _locate(data: View[u8], rows: View[u32], at: int) -> tuple[int, int]:
    """The row and the tag of the four bytes here."""
    key = recast(data[at:], u32)[0] * _SPREAD
    return (key >> 36) & (len(rows) - 16), (key >> 4) & 0xFF000000


@inline
def _insert(data: View[u8], rows: Span[u32], at: int) -> None:
    prefetch(rows, _locate(data, rows, at + _AHEAD)[0])
    row, tag = _locate(data, rows, at)
    store(rows, row, where(to_mask(0xFFFE, 16), _push_back(load(rows, row, 16)), tag | at))


@inline
def _best(data: View[u8], rows: Span[u32], recent: View[i64], at: int) -> tuple[int, int, int]:
    """The bits saved, length and distance of the best match from here. Then this place is noted."""
    best = 0, 0, 0
    for index in range(RECENT):
        distance = recent[index]
        if distance <= at and not (_word(data, at) ^ _word(data, at - distance)) & 0xFFFFFFFF:
            length = _match_length(data, at, distance)
            if _LITERAL_BITS * length - _RECENT_MATCH_BITS - index > best[0]:
                best = _LITERAL_BITS * length - _RECENT_MATCH_BITS - index, length, distance
    row, tag = _locate(data, rows, at)
    candidates = to_bits((load(rows, row, 16) ^ tag) - 1 < _PLACE)
    while candidates:
        distance = at - (rows[row + trailing_zeros(candidates)] & _PLACE)
        candidates &= candidates - 1
        length = _match_length(data, at, distance)
        saved = _LITERAL_BITS * length - _MATCH_BITS - bit_length(distance)
        if saved > best[0] and length >= SHORTEST:
            best = saved, length, distance
    _insert(data, rows, at)
    return best


@entry
def find_all(data: View[u8], memory: Span[u8], matches: Span[i32]) -> int:
    """Returns how many matches. `memory` is zeros: a power of two of rows, and one to align them.

    A row holds the latest 16 places with its hash. A match is put off while the next place has
    a better one.
    """
    rows = aligned_rows(memory)[: len(memory) // 4 - 16]
    recent = stack(i64, RECENT)
    fill(recent, 1)
    count = done = at = 0
    last = len(data) - _AHEAD - 8
    while at < last:
        saved, length, distance = _best(data, rows, recent, at)
        noted = at + 1
        if saved <= bit_length((at - done) >> 2):  # the longer a stretch, the dearer its end
            at += 1
            continue
        while noted < last and length < 128:
            later = _best(data, rows, recent, noted)
            noted += 1
            if later[0] <= saved + 2:
                break
            (saved, length, distance), at = later, at + 1
        before = _match_length_before(data, at, distance, done)
        count = _note(matches, count, at - before - done, before + length, distance)
        remember(recent, distance)
        done = at = at + length
        for inside in range(max(noted, at - 256), min(at, last)):
            _insert(data, rows, inside)
    return count


@entry
def gather_literals(data: View[u8], matches: View[i32], literals: Span[u8]) -> None:
    at = taken = 0
    for index in range(0, len(matches), 3):
        count = matches[index]
        if count <= 16 and taken + 16 <= len(literals):
            store(literals, taken, load(data, at, 16))
        else:
            copy(literals[taken:], data[at : at + count])
        at, taken = at + count + matches[index + 1], taken + count
    copy(literals[taken:], data[at:])
