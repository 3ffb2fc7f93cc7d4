"""Rebuilds an alphabet, and spells symbols from their bundle numbers and plain bits."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u32
from entcoder.kernels.alphabet.spelling import spell
from entcoder.kernels.bit_fields import peek, word_at
from entcoder.kernels.counting import count_bytes


@entry
def undo_front_code(
    sizes: View[u8], shared: View[u8], steps: View[u8], rests: View[u8], text: Span[u8]
) -> None:
    """The caller has checked that the sizes agree."""
    previous, taken = text[:0], 0
    for number in range(len(shared)):
        spelling, same = text[: sizes[number]], shared[number]
        copy(spelling, previous[:same])
        spelling[same] = steps[number] + (previous[same] if same < len(previous) else 0)
        rest = rests[taken : taken + len(spelling) - same - 1]
        copy(spelling[same + 1 :], rest)
        previous, text, taken = spelling, text[len(spelling) :], taken + len(rest)


@entry
def sort_by_class(sizes: View[u8], classes: View[u8], spellings: Span[u32]) -> None:
    """A counting sort. Each symbol is listed as the `start << 8 | size` of its spelling."""
    next_rank = stack(i64, 257)
    fill(next_rank, 0)
    count_bytes(classes, next_rank[1:])
    for each in range(256):
        next_rank[each + 1] += next_rank[each]
    start = 0
    for number in range(len(sizes)):
        spellings[next_rank[classes[number]]] = (start << 8) | sizes[number]
        next_rank[classes[number]] += 1
        start += sizes[number]


@inline
def _join_short(
    bundles: View[u8], spellings: View[u32], text: View[u8], out: Span[u8]
) -> tuple[int, int]:
    """Where each symbol is a bundle and fits a word. Returns the tokens read and bytes written."""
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
    spellings: View[u32],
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
