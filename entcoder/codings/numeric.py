"""Arrays of numbers and of records. Each field goes through a chain of transforms of its own.

The kernels choose the chains, by what each transform saves on the block itself. A caller says only
how the bytes are laid out.
"""

import struct
import threading
from typing import NamedTuple

from entcoder import native
from entcoder.buffers import payload_room, scratch
from entcoder.codings import Account, Coded, Coding, Part, require, stored
from entcoder.deferred import np

_kernels = native.numeric
_HEADER = struct.Struct("<BH")  # the bytes to skip, and the number of fields
_WIDTHS = bytes(field & _kernels.WIDTH for field in range(256))
_VALID_FIELDS = bytes(field for field in range(128) if 1 <= _WIDTHS[field] <= 8)
_NO_LAGS = memoryview(b"").cast("q")
_SLACK = 1 << 15  # for headers and tables

MAX_FIELDS = 1024
PLANE_WIDTHS = (2, 4, 8)
STEP_NAMES = {
    _kernels.EXCEPTIONS: "exceptions",
    _kernels.DECIMALS: "decimals",
    _kernels.FLOAT_MULTIPLES: "float multiples",
    _kernels.SIGN_LAST: "sign last",
    _kernels.MULTIPLES: "multiples",
    _kernels.DICTIONARY: "dictionary",
    _kernels.PREVIOUS_FIELD: "previous field",
    _kernels.DIFFERENCES: "differences",
    _kernels.PREDICTION: "prediction",
    _kernels.MATCHES: "matches",
    _kernels.SPARSE: "sparse",
    _kernels.LOW_BITS: "low bits",
    _kernels.GROUPS: "groups",
    _kernels.BINS: "bins",
    _kernels.PLANES: "planes",
}


def field(width: int, *, signed: bool, is_float: bool = False, big_endian: bool = False) -> bytes:
    """The byte that describes a field of 1 to 8 bytes. A float's bits count as signed."""
    flags = _kernels.SIGNED * (signed or is_float) | _kernels.FLOAT * is_float
    return bytes([width | flags | _kernels.BIG_ENDIAN * big_endian])


def width_of(fields: bytes) -> int:
    return sum(fields.translate(_WIDTHS))


class Layout(NamedTuple):
    """How to read a block as records."""

    #: One `field` for each number in a record.
    fields: bytes
    #: Bytes before the first whole record.
    skip: int = 0
    #: The records in a row, a plane and so on. If none is given, the encoder looks for a row.
    lags: tuple[int, ...] = ()
    #: To code a lone field as planes of bytes and not by a chain: the bits to rotate it by.
    rotation: int | None = None


def encode(block: memoryview, layout: Layout, coder: Coding | None = None) -> Coded:
    """`coder` is HUFFMAN or ANS, to have every stream coded by that one."""
    fields, skip, stride = layout.fields, min(layout.skip, len(block)), width_of(layout.fields)
    count = (len(block) - skip) // stride
    end = skip + count * stride
    records, page = block[skip:end], min(count, _kernels.PAGE)
    header = b"".join((_HEADER.pack(skip, len(fields)), fields, block[:skip], block[end:]))
    state = np.zeros(_kernels.STATE_CELLS, np.int64)
    state[_kernels.CODER] = coder or 0
    if as_planes := layout.rotation is not None and count >= _kernels.FEWEST_FOR_PLANES:
        segment = min(count, _kernels.SEGMENT)
        payload = payload_room(len(header) + len(records) + (stride + 2) * segment + _SLACK)
        arguments = payload[len(header) :], state, _work(segment, planes=True)
        size = _kernels.encode_planes(records, stride, layout.rotation or 0, *arguments)
    else:
        payload = scratch(len(header) + len(records) + 2 * page + _SLACK)
        lags = np.array(layout.lags, np.int64) if layout.lags else _NO_LAGS
        size = _kernels.encode(records, fields, lags, payload[len(header) :], state, _work(page))
    if size < 0:  # it would not have shrunk
        return stored.encode(block)
    view = payload[: len(header) + size]
    view[: len(header)] = header

    def account() -> Account:
        """The transforms' savings are estimates. The last step gets the rest, so all add up."""
        cells, last = state.tolist(), "planes" if as_planes else "bins"
        saved = {name: cells[_kernels.SAVED_BITS + tag] for tag, name in STEP_NAMES.items()}
        saved[last] = saved.pop(last) + 8 * (len(block) - len(view)) - sum(saved.values())
        return Account(
            cells[_kernels.CODED_BITS],
            cells[_kernels.ENTROPY_BITS],
            parts=tuple(Part(name, -bits) for name, bits in saved.items() if bits),
            chains=tuple(chains_of(view, len(block))),
        )

    return Coded(Coding.NUMERIC, view, account)


class _Scratch(threading.local):
    """Each thread keeps its own, since fresh memory takes as long to fault in as to decode into."""

    cells = memoryview(b"").cast("q")

    def take(self, count: int, *, planes: bool = False) -> memoryview:
        """For a column. Planes need only a byte for each of theirs, and room for the coders."""
        size = (2 if planes else _kernels.CELLS_A_VALUE) * count + _kernels.FIXED_CELLS
        if len(self.cells) < size:
            self.cells = np.empty(size, np.int64).data
        return self.cells[:size]


_work = _Scratch().take


def decode(payload: memoryview, out: memoryview) -> None:
    fields, stride, skip, tail, chains = _parse(payload, len(out))
    if skip or tail:
        loose = payload[_HEADER.size + len(fields) :]
        out[:skip], out[len(out) - tail :] = loose[:skip], loose[skip : skip + tail]
        out = out[skip : len(out) - tail]
    if chains and chains[0] & 15 == _kernels.PLANES:
        require(len(fields) == 1 and stride in PLANE_WIDTHS, "numeric")
        work = _work(min(len(out) // stride, _kernels.SEGMENT), planes=True)
        size = _kernels.decode_planes(chains, stride, out, work)
    else:
        size = _kernels.decode(chains, fields, out, _work(min(len(out) // stride, _kernels.PAGE)))
    require(size == len(chains), "numeric")


def _parse(payload: memoryview, size: int) -> tuple[bytes, int, int, int, memoryview]:
    """The fields, their width, the loose bytes before the records and after, and the chains."""
    skip, count = _HEADER.unpack_from(payload) if len(payload) > _HEADER.size else (0, 0)
    fields = payload[_HEADER.size : _HEADER.size + count].tobytes()
    stride = 0 if fields.translate(None, _VALID_FIELDS) else width_of(fields)
    tail = (size - skip) % (stride or 1)
    start = _HEADER.size + count + skip + tail
    require(stride and count <= MAX_FIELDS and skip <= size and start <= len(payload), "numeric")
    return fields, stride, skip, tail, payload[start:]


def chains_of(payload: memoryview, size: int) -> list[str]:
    """Each field's chain in words, for the first page of a block of this size."""
    fields, *_, data = _parse(payload, size)
    step, position = np.empty(_kernels.STEP_CELLS, np.int64), 0
    chains = []
    for width in fields.translate(_WIDTHS) if data else ():
        words, tag = [], _kernels.TAGS
        while tag > _kernels.PLANES:
            position = _kernels.read_step(data, position, step)
            tag, _, _, a, b, _ = step.tolist()
            require(position >= 0 and tag in STEP_NAMES, "numeric")
            words.append(_in_words(tag, a, b))
        chains.append(f"{8 * width}-bit: {', '.join(words)}")
    return chains


def _in_words(tag: int, a: int, b: int) -> str:
    match tag:
        case _kernels.DECIMALS:
            return f"decimals ({a})" if a >= 0 else f"multiples of 1/{-a}"
        case _kernels.FLOAT_MULTIPLES:
            return f"multiples of {np.int64(a).view(np.float64):g}"
        case _kernels.MULTIPLES:
            return f"multiples of {a}"
        case _kernels.DIFFERENCES:
            return f"differences at {a}" + f" ({16 - b}/16)" * bool(b)
    return STEP_NAMES[tag]
