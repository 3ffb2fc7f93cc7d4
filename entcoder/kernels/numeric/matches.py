"""LZ77 on whole values: runs and stretches that recur.

A sequence is a number of literals, then a match's length and distance. The literals stay in the
column.
"""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, fill, i64
from entcoder.kernels.numeric.dictionary import hash_of
from entcoder.kernels.numeric.exceptions import copy_run

_PLACE_BITS = 20  # of a cell in the hash table, whose other bits are those of the key


@entry
def find_matches(
    values: View[i64], shortest: int, sequences: Span[i64], literals: Span[i64], table: Span[i64]
) -> int:
    """Returns the number of sequences. A third of `sequences` is for each of their fields."""
    room, bits = len(sequences) // 3, min(bit_length(len(values)) - 1, 15)
    fill(table[: 1 << bits], 0)
    count = start = kept = key = streak = 0
    # Each value moves the older ones up the key, until they drop out of it.
    shift, distance, end = (63 + shortest) // shortest, 1, 1
    while end < len(values) and count < room:
        key = ((key << (shift - 1)) << 1) + hash_of(values[end], 63)
        streak = (streak + 1) & -(values[end] == values[end - distance])
        slot, cell = hash_of(key, bits), (hash_of(key, 63) << _PLACE_BITS) | end
        found, table[slot], end = cell - table[slot], cell, end + 1
        if streak >= shortest:  # the last distance costs least
            found = distance
        elif found >> _PLACE_BITS or end - start < shortest:
            continue
        first = end
        while first > max(start, found) and values[first - 1] == values[first - 1 - found]:
            first -= 1
        if end - first >= shortest:
            while end < len(values) and values[end] == values[end - found]:
                end += 1
            copy(literals[kept:], values[start:first])
            sequences[count], sequences[room + count] = first - start, end - first
            sequences[2 * room + count] = 0 if found == distance else found
            count, kept, start, distance, streak = count + 1, kept + first - start, end, found, 0
    copy(literals[kept:], values[start:])
    return count


@entry
def copy_matches(
    values: Span[i64], removed: int, gaps: View[i64], lengths: View[i64], distances: View[i64]
) -> int:
    """The literals lie at the end of `values`. Returns whether the sequences fit."""
    if not len(gaps) == len(lengths) == len(distances):
        return 0
    done, distance = 0, 1
    for index in range(len(gaps)):
        gap, length, distance = gaps[index], lengths[index], distances[index] or distance
        if not (0 <= gap <= len(values) - done - removed and 0 <= length <= removed):
            return 0
        copy_run(values[done:], values[done + removed :], gap, removed)
        done += gap
        if not 0 < distance <= done:
            return 0
        if distance == 1:
            fill(values[done:][:length], values[done - 1])
        elif distance >= length:
            copy_run(values[done:], values[done - distance :], length, removed)
        else:
            for place in range(done, done + length):
                values[place] = values[place - distance]
        done, removed = done + length, removed - length
    return int(removed == 0)
