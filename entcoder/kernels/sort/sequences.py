"""Codes a list of matches, and copies them into place."""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, stack, u8, u32
from entcoder.kernels.arithmetic import is_overdrawn, resume, suspend
from entcoder.kernels.matches.copying import copy_match
from entcoder.kernels.sort.weights import DIGIT_ROWS, aligned_rows, code_number

SHORTEST: Final = 4
RECENT = 4  # distances that are coded by how lately they were used

_RATES = (7, 7), (9, 7), (9, 7)
_FIELD_ROWS = DIGIT_ROWS + 513


@entry
def memory_for_sequences() -> int:
    return 64 * (1 + 3 * _FIELD_ROWS)


@inline
def _age(recent: View[i64], distance: int) -> int:
    age = RECENT
    for index in range(RECENT - 1, -1, -1):
        age = index if recent[index] == distance else age
    return age


@inline
def _remember(recent: Span[i64], distance: int) -> None:
    age = _age(recent, distance)
    for index in range(RECENT - 1, 0, -1):
        recent[index] = recent[index - 1] if index <= age else recent[index]
    recent[0] = distance


@inline
def _code(
    saved: Span[i64],
    words: Span[u32],
    memory: Span[u8],
    matches: Span[i32],
    size: int,
    decoding: bool,
) -> int:
    """How many literals the content has, or -1 if a match does not lie within it."""
    coder = resume(stack(i64, 3), saved, words, decoding)
    rows, recent = aligned_rows(memory), stack(i64, RECENT)
    fill(recent, 1)
    at = copied = classes = 0  # `classes` has those of earlier numbers, the latest lowest
    for index in range(0, len(matches), 3):
        literals, length, distance = matches[index], matches[index + 1], matches[index + 2]
        age = _age(recent, distance)
        numbers = stack(i64, 3)
        numbers[0], numbers[2] = literals, length - SHORTEST
        numbers[1] = age if age < RECENT else distance + RECENT - 1
        for field in range(3):
            same_field = ((classes >> 4) & 0xF0) | ((classes >> 20) & 15)
            contexts = 512, classes & 255, 256 + same_field
            numbers[field], kind = code_number(
                coder, numbers[field], rows[16 * _FIELD_ROWS * field :], contexts, _RATES
            )
            classes = ((classes << 4) | kind) & 0xFFFFFF
        if decoding:
            literals, length = numbers[0], numbers[2] + SHORTEST
            distance = recent[numbers[1]] if numbers[1] < RECENT else numbers[1] - RECENT + 1
            if distance > at + literals or at + literals + length > size or is_overdrawn(coder):
                return -1
            matches[index], matches[index + 1], matches[index + 2] = literals, length, distance
        _remember(recent, distance)
        at, copied = at + literals + length, copied + length
    suspend(coder, saved)
    return size - copied


@entry
def encode_sequences(
    saved: Span[i64], words: Span[u32], memory: Span[u8], matches: View[i32], size: int
) -> int:
    return _code(saved, words, memory, recast(matches, i32), size, False)


@entry
def decode_sequences(
    saved: Span[i64], words: View[u32], memory: Span[u8], matches: Span[i32], size: int
) -> int:
    return _code(saved, recast(words, u32), memory, matches, size, True)


@entry
def expand(literals: View[u8], matches: View[i32], out: Span[u8]) -> None:
    """The matches have been checked, and the literals are all that they leave."""
    at = taken = 0
    for index in range(0, len(matches), 3):
        count, length = matches[index], matches[index + 1]
        copy(out[at:], literals[taken : taken + count])
        copy_match(out, at + count, length, matches[index + 2])
        at, taken = at + count + length, taken + count
    copy(out[at:], literals[taken:])
