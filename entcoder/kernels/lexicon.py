"""A hash table that numbers byte strings in the order that it first meets them.

String n is `text[starts[n]:starts[n + 1]]`, and `slots` holds n + 1, or 0 where it is free. The
hash has a random secret, so no input can be made to collide; the numbers do not depend on it.
"""

from typing import NamedTuple

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, stack, u8
from entcoder.kernels.bit_fields import word_at


class Secret(NamedTuple):
    """Two odd multipliers."""

    first: int
    second: int


@inline
def _mix(word: int, secret: Secret) -> int:
    word *= secret.first
    word = (word ^ shift_right(word, 32)) * secret.second
    return word ^ shift_right(word, 32)


@inline
def _key(data: View[u8], start: int, size: int, secret: Secret) -> int:
    """A string of under eight bytes is its own key. A longer one's is a hash, and negative."""
    if size < 8:
        return (word_at(data, start) & ((1 << (8 * size)) - 1)) | (size << 56)
    key = size * secret.first
    for index in range(start, start + size - 8, 8):
        key = _mix(key ^ word_at(data, index), secret)
    return _mix(key ^ word_at(data, start + size - 8), secret) | (-1 << 63)


@inline
def _same(one: View[u8], other: View[u8]) -> bool:
    """For strings of eight bytes or more."""
    if len(one) != len(other):
        return False
    for index in range(0, len(one) - 8, 8):
        if word_at(one, index) != word_at(other, index):
            return False
    return word_at(one, len(one) - 8) == word_at(other, len(one) - 8)


@entry
def number_strings(
    data: View[u8],
    sizes: View[i32],
    ids: Span[i32],
    slots: Span[i32],
    keys: Span[i64],
    starts: Span[i64],
    text: Span[u8],
    secrets: View[i64],
    known: int,
) -> int:
    """Write the number of each string of `data`, and return how many strings are then known.

    The table must have room for them all to be new. If `known` is -1, nothing is added, and a new
    string's number is -1.
    """
    secret, mask, start = Secret(secrets[0], secrets[1]), len(slots) - 1, 0
    singles = stack(i32, 256)  # the numbers of single bytes met so far, which need no hashing
    fill(singles, -1)
    mostly_singles = 4 * len(data) < 5 * len(sizes)
    for index in range(len(sizes)):
        size = sizes[index]
        number = singles[data[start]] if mostly_singles and size == 1 else -1
        if number >= 0:
            ids[index], start = number, start + 1
            continue
        key, string = _key(data, start, size, secret), data[start : start + size]
        slot = _mix(key, secret) & mask
        number = slots[slot] - 1
        while number >= 0 and not (
            keys[number] == key
            and (key > 0 or _same(string, text[starts[number] : starts[number + 1]]))
        ):
            slot = (slot + 1) & mask
            number = slots[slot] - 1
        if number < 0 <= known:
            number, known = known, known + 1
            slots[slot], keys[number], starts[known] = known, key, starts[number] + size
            copy(text[starts[number] :], string)
        if mostly_singles and size == 1:
            singles[key & 255] = number
        ids[index] = number
        start += size
    return known


@entry
def fill_slots(keys: View[i64], secrets: View[i64], slots: Span[i32]) -> None:
    """Enter the keys in an empty table."""
    secret, mask = Secret(secrets[0], secrets[1]), len(slots) - 1
    for number in range(len(keys)):
        slot = _mix(keys[number], secret) & mask
        while slots[slot]:
            slot = (slot + 1) & mask
        slots[slot] = number + 1


@entry
def count_ids(ids: View[i32], counts: Span[i64]) -> None:
    for index in range(len(ids)):
        counts[ids[index]] += 1
