"""Rebuilds an alphabet, and spells symbols from their bundle numbers and plain bits."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, i64, recast, stack, u8
from entcoder.kernels.alphabet.spelling import spell
from entcoder.kernels.bit_fields import peek, word_at


@entry
def undo_front_code(
    starts: View[i64], shared: View[u8], steps: View[u8], rests: View[u8], text: Span[u8]
) -> None:
    """The caller has checked that the sizes agree."""
    previous, taken = text[:0], 0
    for number in range(len(shared)):
        spelling, same = text[starts[number] : starts[number + 1]], shared[number]
        copy(spelling, previous[:same])
        spelling[same] = steps[number] + (previous[same] if same < len(previous) else 0)
        rest = rests[taken : taken + len(spelling) - same - 1]
        copy(spelling[same + 1 :], rest)
        previous, taken = spelling, taken + len(rest)


@inline
def _join_short(
    bundles: View[u8], spellings: View[i64], text: View[u8], out: Span[u8]
) -> tuple[int, int]:
    """The quick way, if each symbol is a bundle and fits a word. Returns how far it has come."""
    words, sizes = stack(i64, 256), stack(i64, 256)
    for rank in range(len(spellings)):
        words[rank], sizes[rank] = word_at(text, spellings[rank] >> 8), spellings[rank] & 255
        if sizes[rank] > 8:
            return 0, 0
    written = 0
    for token in range(len(bundles)):
        rank = bundles[token]
        if rank >= len(spellings) or written + 8 > len(out):
            return token, written
        recast(out[written:], i64)[0], written = words[rank], written + sizes[rank]
    return len(bundles), written


@entry
def join_symbols(
    bundles: View[u8],
    plain: View[u8],
    table: View[i64],
    spellings: View[i64],
    text: View[u8],
    out: Span[u8],
) -> int:
    """Returns the number of plain bits read, or -1 unless the symbols fill `out` exactly.

    `table` has `first rank << 8 | width` for each bundle, and `spellings` has `start << 8 | size`
    for each rank.
    """
    position = done = written = 0
    if len(table) == len(spellings):
        done, written = _join_short(bundles, spellings, text, out)
    for token in range(done, len(bundles)):
        if bundles[token] >= len(table):
            return -1
        bundle = table[bundles[token]]
        width = bundle & 255
        spelling = spellings[(bundle >> 8) + (peek(plain, position) & ((1 << width) - 1))]
        if not spell(text, spelling >> 8, spelling & 255, out, written):
            return -1
        position, written = position + width, written + (spelling & 255)
    return position if written == len(out) else -1
