"""A trained model's two codes: one for known symbols and the escape, and one to spell the rest."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, i32, i64, u8
from entcoder.kernels.alphabet.spelling import spell
from entcoder.kernels.prefix.bits import Search, append, find
from entcoder.kernels.prefix.runs import decode_runs

_END = 256  # of a spelling
_MOST_BYTES_A_SYMBOL_BYTE = 3 * 7  # an escape, the byte and the end


@entry
def encode_escaped(
    data: View[u8],
    sizes: View[i32],
    ids: View[i32],
    symbols: View[i64],
    letters: View[i64],
    out: Span[u8],
) -> int:
    """Returns the number of bits, or -1 if they might not fit.

    The escape is the last of `symbols`, and stands for each negative id.
    """
    start = position = recent = 0
    for token in range(len(ids)):
        size = sizes[token]
        if (position >> 3) + _MOST_BYTES_A_SYMBOL_BYTE * size + 8 > len(out):
            return -1
        if ids[token] >= 0:
            position, recent = append(out, position, recent, symbols[ids[token]])
        else:
            position, recent = append(out, position, recent, symbols[len(symbols) - 1])
            for index in range(start, start + size):
                position, recent = append(out, position, recent, letters[data[index]])
            position, recent = append(out, position, recent, letters[_END])
        start += size
    return position


@entry
def decode_escaped(
    data: View[u8],
    out: Span[u8],
    symbol_pieces: View[i64],
    symbol_outputs: View[i64],
    symbol_groups: View[i64],
    symbol_firsts: View[i32],
    letter_pieces: View[i64],
    letter_outputs: View[i64],
    letter_groups: View[i64],
    letter_firsts: View[i32],
    text: View[u8],
    starts: View[i64],
    run_lengths: View[u8],
    runs: View[u8],
) -> int:
    """Fill `out` and return the number of bits read, or -1. Both codes are complete."""
    symbols = Search(symbol_pieces, symbol_outputs, symbol_groups, symbol_firsts)
    letters = Search(letter_pieces, letter_outputs, letter_groups, letter_firsts)
    position = written = 0
    while written < len(out):
        if len(runs):
            position, written = decode_runs(data, position, run_lengths, runs, out, written)
        number, length = find(symbols, data, position)
        position += length
        if number < len(starts) - 1:
            size = starts[number + 1] - starts[number]
            if not spell(text, starts[number], size, out, written):
                return -1
        else:
            size = 0
            while True:
                letter, length = find(letters, data, position)
                position += length
                if letter == _END and size:
                    break
                if letter == _END or written + size == len(out):
                    return -1
                out[written + size] = letter
                size += 1
        written += size
    return position
