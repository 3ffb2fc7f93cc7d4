"""Streams of bytes under the order-0 coders.

Huffman segments need no header, since they end by themselves. A rANS payload goes in a step, whose
first byte no segment can start with.
"""

from typing import Final

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, i64, stack, u8, u32
from entcoder.kernels.huffman.decode import decode_segments
from entcoder.kernels.huffman.encode import LEDGER_ROW, encode_segments
from entcoder.kernels.information import BIT, information
from entcoder.kernels.numeric.steps import (
    BODY,
    CODED_BITS,
    CODER,
    END,
    ENTROPY_BITS,
    FAILED,
    POSITION,
    STEP_CELLS,
    close_step,
    has_room,
    open_step,
    read_step,
)
from entcoder.kernels.rans.decode import decode_by_segment
from entcoder.kernels.rans.encode import encode_by_segment
from entcoder.kernels.survey import STATE_BITS, huffman_excess

HUFFMAN, ANS = 2, 3  # as block types
SEGMENT_LOG = 17
SEGMENT: Final = 1 << SEGMENT_LOG  # bytes that share a table
PAGE: Final = 1 << 19  # the most records that are coded together, and the longest stream
_LEDGER_CELLS = LEDGER_ROW * (PAGE >> SEGMENT_LOG)


@entry
def choose_coder(counts: View[i64], length: int, other_bits: int, state: View[i64]) -> int:
    """Huffman, which is quicker, unless rANS would take 1% off this stream and `other_bits`."""
    if state[CODER]:
        return state[CODER]
    sampled = 0
    for symbol in range(256):
        sampled += counts[symbol]
    bits = information(counts)[0] // BIT * length // max(sampled, 1)
    gain = huffman_excess(counts) * length // sampled - STATE_BITS if sampled else 0
    return ANS if 100 * gain > bits + other_bits else HUFFMAN


@entry
def write_stream(
    stream: View[u8], coder: int, out: Span[u8], state: Span[i64], scratch: Span[u8]
) -> None:
    if not has_room(out, state, 2 * len(stream)):
        return
    counts, segments = stack(i64, _LEDGER_CELLS), ((len(stream) - 1) >> SEGMENT_LOG) + 1
    if coder == HUFFMAN:
        body = out[state[POSITION] :]
        size = encode_segments(stream, SEGMENT_LOG, body, counts, scratch)
        state[POSITION] += max(size, 0)
        state[FAILED] |= size < 0
        for segment in range(segments):  # a row of the ledger: its counts, then its bits
            row = counts[LEDGER_ROW * segment :]
            state[ENTROPY_BITS] += information(row[:256])[0] // BIT
            state[CODED_BITS] += row[256]
        return
    place = open_step(out, state, ANS, 0, 0, 0)
    body, entries, overhead = out[state[POSITION] :], stack(u32, _LEDGER_CELLS), stack(i64, 1)
    size = encode_by_segment(stream, body, counts[: 256 * segments], entries, overhead)
    state[CODED_BITS] += 8 * (size - overhead[0])
    for segment in range(segments):
        state[ENTROPY_BITS] += information(counts[256 * segment :][:256])[0] // BIT
    state[POSITION] += size
    close_step(out, state, place)


@entry
def read_stream(data: View[u8], position: int, stream: Span[u8], scratch: Span[u8]) -> int:
    """Returns the next position, or -1."""
    if not 0 <= position < len(data):
        return -1
    if data[position] != ANS:
        size = decode_segments(data[position:], SEGMENT_LOG, stream, scratch)
        return position + size if size >= 0 else -1
    step = stack(i64, STEP_CELLS)
    if read_step(data, position, step) < 0:
        return -1
    return step[END] if decode_by_segment(data[step[BODY] : step[END]], stream, scratch) else -1
