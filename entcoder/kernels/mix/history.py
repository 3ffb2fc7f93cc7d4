"""What the bytes so far suggest: words, fields, the width of a record, and an earlier match."""

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, i64, prefetch, recast, u8, u32
from entcoder.compiler.vectors import load, store, to_bits, where

# The cells of a history. All start at 0.
(
    _LAST_EIGHT,
    _WORD,
    _LAST_WORD,
    _SHAPE,
    _LINE,
    _LAST_LINE,
    _FIELD,
    _FIELD_TEXT,
    _FIELD_ABOVE,
    _EXTRA_WIDTH,
    _MATCH,
    _MATCH_LENGTH,
    _MISSES,
    _SHORT_SLOT,
    _LONG_SLOT,
) = range(15)
_FIELD_STARTS = 16  # by field: where it started in the last line
_FOLLOWERS = _FIELD_STARTS + 64  # by byte: the two that followed it last
_SCORES = _FOLLOWERS + 256  # by width, widest first, as are the tallies
_WIDTHS = 512
_TALLIES = _SCORES + _WIDTHS
HISTORY_CELLS = _TALLIES + _WIDTHS // 8

RECORDS = 1 << 16
_COMPARED = 32  # how many bytes before a candidate match are compared with the latest
_MOST_MISSES = 8


@inline
def _hash(state: int, value: int) -> int:
    return (state * 0x2545F491 + value) & 0xFFFFFFFF


@inline
def _back(content: View[u8], at: int, distance: int) -> int:
    return content[at - distance] if distance <= at else 0


@inline
def forecast(history: View[i64], content: View[u8]) -> tuple[int, int]:
    """256 plus the match's next byte, and how far to trust it. Zeros if there is no match."""
    if not history[_MATCH]:
        return 0, 0
    length = history[_MATCH_LENGTH]
    grade = length >> 1 if length < 8 else min(bit_length(length), 9)
    return 256 | content[history[_MATCH]], 4 * (grade + 1) + min(history[_MISSES], 3)


@inline
def record_of(history: View[i64], expected: int, trust: int) -> int:
    """Which of the `RECORDS` counters holds how often matches like this one have been right."""
    kind = ((trust >> 2) << 16) | ((history[_LAST_EIGHT] & 255) << 8) | (expected & 255)
    return ((kind * 0x9E3779B1) >> 16) & (RECORDS - 1)


@inline
def list_contexts(history: View[i64], content: View[u8], at: int, contexts: Span[u32]) -> None:
    recent, word, width = history[_LAST_EIGHT], history[_WORD], history[_EXTRA_WIDTH] + 2
    last, four = recent & 255, recent & 0xFFFFFFFF
    above = _back(content, at, width)
    trend = (2 * above - _back(content, at, 2 * width)) & 255
    slope = (last - _back(content, at, width + 1)) & 255
    line_length = history[_LINE] - history[_LAST_LINE]
    column = at - history[_LINE]
    over = content[at - line_length] if column < line_length else 0
    field_above = content[history[_FIELD_ABOVE]] if history[_FIELD_ABOVE] < at else 0

    contexts[0] = 0
    contexts[1] = last
    contexts[2] = recent & 0xFFFF
    contexts[3] = recent & 0xFFFFFF
    contexts[4] = four
    contexts[5] = _hash((recent >> 32) & 0xFFFF, four)
    contexts[6] = word or _hash(history[_LAST_WORD], last)
    contexts[7] = _hash(word or last, 31 * history[_LAST_WORD])
    contexts[8] = (recent >> 8) & 0xFFFF
    contexts[9] = (above << 20) | (width << 10) | (at % width)
    contexts[10] = (trend << 9) | (slope << 1) | (at & 1)
    contexts[11] = _hash((history[_FIELD] << 8) | field_above, history[_FIELD_TEXT])
    contexts[12] = (history[_FOLLOWERS + last] << 8) | last
    contexts[13] = history[_SHAPE]
    contexts[14] = (forecast(history, content)[0] << 8) | last
    contexts[15] = (min(column, 255) << 8) | over


@routine
def observe(history: Span[i64], places: Span[u32], content: View[u8], at: int) -> None:
    """Take in the byte before `at`. `places` is a hash table of where strings were seen."""
    byte, before = content[at - 1], history[_LAST_EIGHT] & 255
    history[_LAST_EIGHT] = (history[_LAST_EIGHT] << 8) | byte
    history[_FOLLOWERS + before] = ((history[_FOLLOWERS + before] << 8) & 0xFFFF) | byte
    _follow_words(history, byte)
    _follow_fields(history, byte, at)
    if at >= _COMPARED:
        _follow_match(history, places, content, at)
    if at >= _WIDTHS + 2 and byte != before:  # a run would vote for every width
        _tally_widths(recast(history[_TALLIES:], u8), content[at - _WIDTHS - 2 :], byte)
    if not at % 128:
        _elect_width(history)


@inline
def _follow_words(history: Span[i64], byte: int) -> None:
    kind = byte
    if byte >= 128 or 97 <= (byte | 32) <= 122:
        history[_WORD] = _hash(history[_WORD], byte if byte >= 128 else byte | 32)
        kind = 97 if byte >= 97 else 65
    elif history[_WORD]:
        history[_LAST_WORD], history[_WORD] = history[_WORD], 0
    is_digit = 48 <= byte <= 57
    if is_digit or kind != (history[_SHAPE] & 255):
        history[_SHAPE] = ((history[_SHAPE] << 8) | (48 if is_digit else kind)) & 0xFFFFFFFF


@inline
def _follow_fields(history: Span[i64], byte: int, at: int) -> None:
    if byte == 10:
        history[_LAST_LINE], history[_LINE] = history[_LINE], at
    if byte == 10 or byte == 9 or byte == 44:
        field = history[_FIELD] = 0 if byte == 10 else min(history[_FIELD] + 1, 63)
        history[_FIELD_ABOVE], history[_FIELD_STARTS + field] = history[_FIELD_STARTS + field], at
        history[_FIELD_TEXT] = 0
    else:
        history[_FIELD_ABOVE] += 1
        history[_FIELD_TEXT] = _hash(history[_FIELD_TEXT], byte)


@inline
def _follow_match(history: Span[i64], places: Span[u32], content: View[u8], at: int) -> None:
    """Extend the match, which survives a few misses, and look for a better one.

    A hash slot is read one byte after it is prefetched, when it has reached the cache.
    """
    if history[_MATCH]:
        if content[history[_MATCH]] == content[at - 1]:
            history[_MATCH_LENGTH] += 1
            if history[_MISSES] and not history[_MATCH_LENGTH] % 16:
                history[_MISSES] -= 1
        else:
            history[_MATCH_LENGTH] = 0
            history[_MISSES] += 1
        history[_MATCH] = history[_MATCH] + 1 if history[_MISSES] <= _MOST_MISSES else 0
    _consider(history, places, content, at, history[_LONG_SLOT], 12)
    _consider(history, places, content, at, history[_SHORT_SLOT], 5)
    words = recast(content[at - 12 :], u32)
    short = _hash(words[2], 0)
    long = _hash(_hash(_hash(words[0], words[1]), words[2]), 0)
    history[_SHORT_SLOT] = (short * len(places)) >> 32
    history[_LONG_SLOT] = (long * len(places)) >> 32
    prefetch(places, history[_SHORT_SLOT])
    prefetch(places, history[_LONG_SLOT])


@inline
def _consider(
    history: Span[i64], places: Span[u32], content: View[u8], at: int, slot: int, shortest: int
) -> None:
    candidate, places[slot] = places[slot], at
    if history[_MATCH_LENGTH] < shortest and 0 < candidate < at:
        unequal = load(content, candidate - _COMPARED, 32) != load(content, at - _COMPARED, 32)
        length = _COMPARED - bit_length(to_bits(unequal))
        if length >= shortest:
            history[_MATCH], history[_MATCH_LENGTH], history[_MISSES] = candidate, length, 0


@inline
def _tally_widths(tallies: Span[u8], window: View[u8], byte: int) -> None:
    for first in range(0, _WIDTHS, 64):
        old = load(tallies, first, 64)
        store(tallies, first, where(load(window, first, 64) == byte, old + 1, old))


@routine
def _elect_width(history: Span[i64]) -> None:
    """Switch to the width at which bytes have lately recurred most, if it is clearly better."""
    scores, tallies = history[_SCORES:], recast(history[_TALLIES:], u8)
    best = 0
    for index in range(_WIDTHS):
        scores[index] += tallies[index] - (scores[index] >> 4)
        tallies[index] = 0
        best = max(best, scores[index] * _WIDTHS + index)
    if 7 * (best // _WIDTHS) > 8 * scores[_WIDTHS - 1 - history[_EXTRA_WIDTH]]:
        history[_EXTRA_WIDTH] = _WIDTHS - 1 - best % _WIDTHS
