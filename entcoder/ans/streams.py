"""Streams of symbols, whole or step by step. docs/format/streams.md has their layout."""

import math
import operator
import struct

import numpy as np
import numpy.typing as npt
from xxhash import xxh3_64, xxh3_64_intdigest

from entcoder import native
from entcoder.ans.models import EntropyModel, integers
from entcoder.buffers import Buffer, byte_view
from entcoder.errors import DamagedError, FormatError, ModelError, SizeLimitError, TruncatedError
from entcoder.symbols.lexicon import with_room

_MAGIC, _VERSION = 0xA5, 1
_CHECKED = 0x80  # in the byte that holds the number of dimensions
_MOST_DIMENSIONS = 32
_LOWEST_STATE = native.ans.LOWEST_STATE
_EMPTY = (_LOWEST_STATE, _LOWEST_STATE, 0)  # an empty coder's two states, and its stack's height
_STATES = struct.Struct("<QQ")
_CHECKS = struct.Struct("<II")  # hashes of the symbols, and of all the bytes before


def encode(symbols: npt.ArrayLike, model: EntropyModel, *, checked: bool = True) -> bytes:
    """Code integers under a model. `checked=False` saves eight bytes, and the checks with them."""
    encoder = Encoder(checked=checked)
    encoder.encode(symbols, model)
    return encoder.finish(np.shape(symbols))


def decode(
    stream: Buffer, model: EntropyModel, *, max_size: int | None = 2**32
) -> npt.NDArray[np.int32]:
    """The symbols in their shape, unless they would take more than `max_size` bytes."""
    _require_model(model)
    decoder = Decoder(stream)
    if max_size is not None and 4 * decoder.remaining > max_size:
        raise SizeLimitError(
            f"the stream has {decoder.remaining} symbols, over the limit of {max_size} bytes; "
            "pass a larger max_size, or max_size=None"
        )
    if model.shape is not None and math.prod(model.shape) != decoder.remaining:
        raise ModelError(f"the stream has {decoder.remaining} symbols, the model {model.shape}")
    return decoder.decode(model, decoder.remaining).reshape(decoder.shape)


class Encoder:
    """Takes symbols in the order that they will be decoded, each batch under its own model."""

    def __init__(self, *, checked: bool = True) -> None:
        self._checked, self._hash = checked, xxh3_64()
        self._intervals, self._count = np.empty(0, np.int64), 0

    def encode(self, symbols: npt.ArrayLike, model: EntropyModel) -> None:
        _require_model(model)
        values = integers("symbols", symbols, model.low, model.high)
        _require_fit(model, values.shape)
        count = self._count
        self._intervals = intervals = with_room(self._intervals, count + values.size)
        model.find_intervals(values, intervals[count:])
        self._hash.update(values.data)
        self._count = count + values.size

    def finish(self, shape: tuple[int, ...] | None = None) -> bytes:
        """The stream. `shape` is the one that `decode` will give; by default, one dimension."""
        count = self._count
        shape = (count,) if shape is None else shape
        if math.prod(shape) != count or min(shape, default=0) < 0:
            raise ValueError(f"{count} symbols do not have the shape {shape}")
        if len(shape) > _MOST_DIMENSIONS:
            raise ValueError(f"a stream has at most {_MOST_DIMENSIONS} dimensions")
        cursor, words = np.array(_EMPTY, np.int64), np.empty(count + 1, np.uint32)
        native.ans.push(self._intervals[:count], cursor, words)
        *states, size = cursor.tolist()
        header = bytes([_MAGIC, _VERSION, len(shape) | (_CHECKED * self._checked)])
        sizes = map(_varint, (*shape, size))
        stream = b"".join([header, *sizes, _STATES.pack(*states), words[:size].data])
        return stream + _checks(stream, self._hash.intdigest()) if self._checked else stream


class Decoder:
    """Gives symbols a batch at a time, for models that depend on the symbols before.

    Damage is found at once. A wrong model may not be found until the last symbol is decoded.
    """

    def __init__(self, stream: Buffer) -> None:
        data = byte_view(stream)
        _check_opening(data)
        position, sizes = 3, []
        for _ in range((data[2] & ~_CHECKED) + 1):
            size, position = _read_varint(data, position)
            sizes.append(size)
        *shape, size = sizes
        end = position + _STATES.size + 4 * size
        self._symbols_check = _verify(data, end)
        states = _STATES.unpack_from(data, position)
        if (
            not _LOWEST_STATE <= min(states) <= max(states) < 2**63
            or math.prod(filter(None, shape)) >= 2**60
        ):
            raise DamagedError("the stream is damaged: its header is impossible")
        self._cursor = np.array([*states, size], np.int64).data
        self._words = data[end - 4 * size : end].cast("I")
        self._hash = xxh3_64()
        self.shape = tuple(shape)
        #: How many symbols are still to come.
        self.remaining = math.prod(shape)

    def decode(self, model: EntropyModel, count: int | None = None) -> npt.NDArray[np.int32]:
        """The next `count` symbols; by default those that the model describes, or else one."""
        _require_model(model)
        if count is None:
            shape = model.shape or ()
        else:
            _require_fit(model, shape := (operator.index(count),))
        count = math.prod(shape)
        if not 0 <= count <= self.remaining:
            raise ValueError(f"asked for {count} symbols, but {self.remaining} remain")
        symbols = np.empty(shape, np.int32)
        model.find_symbols(symbols, self._cursor, self._words)
        self._hash.update(symbols.data)
        self.remaining -= count
        overdrawn = self._cursor[-1] < 0
        if overdrawn or not (self.remaining or self._ends_well()):
            if self._symbols_check is None:
                raise ModelError("the stream is damaged, or was encoded with another model")
            raise ModelError("the stream was encoded with another model")
        return symbols

    def _ends_well(self) -> bool:
        restored = tuple(self._cursor) == _EMPTY
        return restored and self._symbols_check in (None, self._hash.intdigest() & 0xFFFFFFFF)


def _require_model(model: object) -> None:
    if not isinstance(model, EntropyModel):
        raise TypeError(
            f"expected a model, such as ans.Categorical(probabilities), not {type(model).__name__}"
        )


def _require_fit(model: EntropyModel, shape: tuple[int, ...]) -> None:
    """The shapes must agree, unless one is flat. A transposed array is surely a mistake."""
    if model.shape is not None and model.shape != shape:
        flat = min(len(shape), len(model.shape)) <= 1
        if not flat or math.prod(shape) != math.prod(model.shape):
            raise ValueError(f"the symbols have the shape {shape}, but the model {model.shape}")


def _checks(body: bytes | memoryview, symbols_hash: int) -> bytes:
    symbols_check = symbols_hash & 0xFFFFFFFF
    return _CHECKS.pack(symbols_check, xxh3_64_intdigest(body, symbols_check) & 0xFFFFFFFF)


def _check_opening(data: memoryview) -> None:
    if data and data[0] != _MAGIC:
        raise FormatError("not an entcoder.ans stream")
    if len(data) < 3:
        raise TruncatedError("the stream is truncated")
    if data[1] != _VERSION:
        raise FormatError(f"stream version {data[1]} is unknown; this entcoder reads {_VERSION}")
    if (data[2] & ~_CHECKED) > _MOST_DIMENSIONS:
        raise DamagedError("the stream is damaged: its header is impossible")


def _verify(data: memoryview, end: int) -> int | None:
    """Check the stream's length and bytes. Returns the check of its symbols, if it has one."""
    size = end + _CHECKS.size * bool(data[2] & _CHECKED)
    if len(data) < size:
        raise TruncatedError(f"the stream is truncated: it has {len(data)} of {size} bytes")
    if len(data) > size:
        raise DamagedError(f"junk follows the end of the stream, at byte {size}")
    if size == end:
        return None
    symbols_check = int.from_bytes(data[end : end + 4], "little")
    if data[end:] != _checks(data[:end], symbols_check):
        raise DamagedError("the stream is damaged: it fails its check")
    return symbols_check


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([(number & 127) | 128]) + _varint(number >> 7)


def _read_varint(data: memoryview, position: int) -> tuple[int, int]:
    number = 0
    for count, byte in enumerate(data[position : position + 9]):
        number |= (byte & 127) << (7 * count)
        if byte < 128:
            return number, position + count + 1
    raise TruncatedError("the stream is truncated or damaged")
