"""A chain is a row of steps, each with a tag, up to three parameters, and a body.

The encoder's routines share a `state`: where the payload has got to, and the figures for a report.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i64, u8
from entcoder.kernels.bit_fields import from_zigzag, put_number, to_zigzag

# The tags. A chain ends with the first. A block of planes has only the second.
BINS: Final = 0
PLANES: Final = 1
EXCEPTIONS: Final = 2
DECIMALS: Final = 3
FLOAT_MULTIPLES: Final = 4
SIGN_LAST: Final = 5
MULTIPLES: Final = 6
DICTIONARY: Final = 7
PREVIOUS_FIELD: Final = 8
DIFFERENCES: Final = 9
PREDICTION: Final = 10
MATCHES: Final = 11
SPARSE: Final = 12
GROUPS: Final = 13  # stands for a stream within bins. No Huffman segment starts with it.
LOW_BITS: Final = 14
TAGS: Final = 15

MAX_STEPS = 20
MAX_DEPTH = 2  # of side columns within side columns
SIDE_ALLOWANCE = 16  # all of a column's side columns hold at most so many times its values

# The cells of the encoder's state.
CODER: Final = 0  # the block type that streams must have, or 0 for whichever suits
POSITION = 1
FAILED = 2  # set if the payload outgrows its buffer, or the side columns their allowance
ALLOWANCE = 3  # what is left of it
ESTIMATE = 4  # of the payload's bits once the column is written, if no more transforms follow
HOLES = 5  # the position of the exceptions whose runs a prediction steps over, or -1
CODED_BITS: Final = 6
ENTROPY_BITS: Final = 7
SAVED_BITS: Final = 8  # and one more cell for each tag
STATE_CELLS: Final = SAVED_BITS + TAGS

# The cells of a step that has been read. Its parameters follow them.
TAG, BODY, END, PARAMETERS = range(4)
STEP_CELLS: Final = PARAMETERS + 3

HEADER_ROOM = 1 << 13  # more than the headers and tables between two checks for room
_SIZE_ROOM = 4


@inline
def get_number(data: View[u8], position: int) -> tuple[int, int]:
    """The number and the next position, which is beyond the data if the number is cut short."""
    number = shift = 0
    while position < len(data) and shift < 64:
        byte, position = data[position], position + 1
        number, shift = number | ((byte & 127) << shift), shift + 7
        if byte < 128:
            return number, position
    return 0, len(data) + 1


@entry
def open_step(out: Span[u8], state: Span[i64], tag: int, a: int, b: int, c: int) -> int:
    """Write a step's header, without parameters of 0 at its end. Returns where its size goes."""
    count, position = 3 if c else 2 if b else 1 if a else 0, state[POSITION] + 1
    out[position - 1] = (count << 4) | tag
    for index in range(count):
        parameter = a if index == 0 else b if index == 1 else c
        position = put_number(out, position, to_zigzag(parameter))
    state[POSITION] = position + _SIZE_ROOM
    return position


@entry
def close_step(out: Span[u8], state: Span[i64], place: int) -> None:
    """Fill in the body's size. A short body moves up to it, and a long one has it padded."""
    body = out[place + _SIZE_ROOM : state[POSITION]]
    if len(body) < 1 << 14:
        place = put_number(out, place, len(body))
        copy(out[place:], body)
        state[POSITION] = place + len(body)
    else:
        for index in range(_SIZE_ROOM):
            out[place + index] = ((len(body) >> (7 * index)) & 127) | (128 if index < 3 else 0)


@entry
def read_step(data: View[u8], position: int, step: Span[i64]) -> int:
    """Fill `step`. Returns where the next one starts, or -1."""
    if not 0 <= position < len(data) or data[position] >> 4 > 3:
        return -1
    fill(step[:STEP_CELLS], 0)
    step[TAG], count, position = data[position] & 15, data[position] >> 4, position + 1
    for index in range(count):
        folded, position = get_number(data, position)
        step[PARAMETERS + index] = from_zigzag(folded)
    size, position = get_number(data, position)
    step[BODY], step[END] = position, position + size
    return position + size if 0 <= size <= len(data) - position else -1


@entry
def has_room(out: View[u8], state: Span[i64], size: int) -> int:
    state[FAILED] |= state[POSITION] + size + HEADER_ROOM > len(out)
    return int(not state[FAILED])


@inline
def note_plain_bits(state: Span[i64], bits: int) -> None:
    """Move past bits that have been written as they are."""
    state[POSITION] += (bits + 7) >> 3
    state[CODED_BITS] += bits
    state[ENTROPY_BITS] += bits
