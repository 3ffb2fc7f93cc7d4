"""The arithmetic coder of `sort` and `mix`.

Every step takes `decoding` and the value to encode, and returns the value either way. So a model
is written once, and a constant `decoding` compiles it into an encoder or a decoder.

A coder is three numbers, which rest in a caller's buffer between slices of work, and the 32-bit
words of its stream. An encoder's stream is one long number, the sum of the starts of its intervals.
"""

from typing import Final

from entcoder.compiler.decorators import inline
from entcoder.compiler.integers import bit_length, popcount
from entcoder.compiler.spans import Span, View, i64, stack, u32
from entcoder.compiler.vectors import Vector, part, store, to_bits, total

# The cells of a coder. An encoder's offset is what it has yet to add to the stream; a decoder's,
# what is left of it.
_RANGE = 0
OFFSET: Final = 1
WORDS_USED: Final = 2
CELLS: Final = 3
_LEAST_RANGE = 1 << 30  # so that shifting in another word keeps the range below 2^62

Coder = tuple[Span[i64], Span[u32], bool]


@inline
def resume(cells: Span[i64], saved: View[i64], words: Span[u32], decoding: bool) -> Coder:
    """Load a saved coder, at first zeros. `cells` is on the stack, so it ends up in registers."""
    for cell in range(CELLS):
        cells[cell] = saved[cell]
    coder = cells, words, decoding
    if not cells[_RANGE]:
        cells[_RANGE] = 1
        _next_word(coder)
    return coder


@inline
def suspend(coder: Coder, saved: Span[i64]) -> None:
    """Save the coder. An encoder's stream is then complete, though it can be continued."""
    if not coder[2]:
        _settle(coder)
    for cell in range(CELLS):
        saved[cell] = coder[0][cell]


@inline
def is_overdrawn(coder: Coder) -> bool:
    """Whether it has gone past the end of its words, after which all further work is wasted."""
    return coder[0][WORDS_USED] > len(coder[1])


@inline
def _settle(coder: Coder) -> None:
    """Add an encoder's offset to the words that it has written, with the carry."""
    cells, words, _ = coder
    carry, index = cells[OFFSET], cells[WORDS_USED]
    while carry and 0 < index <= len(words):
        index -= 1
        carry += words[index]
        words[index] = carry
        carry >>= 32
    cells[OFFSET] = 0


@inline
def _next_word(coder: Coder) -> None:
    """Words past the end are only counted; the caller sees that from the count."""
    cells, words, decoding = coder
    index = cells[WORDS_USED]
    if decoding:
        word = words[index] if index < len(words) else 0
        cells[OFFSET] = ((cells[OFFSET] % _LEAST_RANGE) << 32) | word  # `%` only affects damage
    else:
        _settle(coder)
        if index < len(words):
            words[index] = 0
    cells[_RANGE] <<= 32
    cells[WORDS_USED] = index + 1


@inline
def _narrow(coder: Coder, start: int, width: int) -> None:
    cells, _, decoding = coder
    cells[OFFSET] += -start if decoding else start
    cells[_RANGE] = width
    if width < _LEAST_RANGE:
        _next_word(coder)


@inline
def code_bit(coder: Coder, bit: int, chance: int) -> int:
    """`chance` is that of a 1, out of 2^16: from 1 to 65,535."""
    cells, _, decoding = coder
    split = (cells[_RANGE] >> 16) * chance
    if decoding:
        bit = int(cells[OFFSET] < split)
    _narrow(coder, split & (bit - 1), split if bit else cells[_RANGE] - split)
    return bit


@inline
def code_nibble(coder: Coder, nibble: int, sums: Vector) -> int:
    """`sums` has the running sums of the 16 values' weights, which are not 0 and total < 2^24.

    One step does the work of four binary ones, and the decoder's search is one comparison.
    """
    cells, _, decoding = coder
    scale = bit_length(cells[_RANGE]) - 31  # so that the search fits 32-bit lanes
    ends = sums * (((cells[_RANGE] >> scale) & 0x7FFFFFFF) // total(part(sums, 15, 1)))
    if decoding:
        nibble = popcount(to_bits(ends <= (cells[OFFSET] >> scale)) & 0x7FFF)
    bounds = stack(u32, 32)
    bounds[15] = 0
    store(bounds, 16, ends)
    start = bounds[15 + nibble]
    _narrow(coder, start << scale, (bounds[16 + nibble] - start) << scale)
    return nibble
