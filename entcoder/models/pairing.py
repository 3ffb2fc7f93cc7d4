"""Finds the parts of a stream that are best coded against a base checkpoint."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from entcoder import native
from entcoder.buffers import scratch
from entcoder.codings import Coded, Job, Plan, delta
from entcoder.models.tensors import LENGTH_BYTES, HeaderError, Tensor, header_size, parse_header

if TYPE_CHECKING:
    from entcoder.models.checkpoint import Checkpoint

_BLOCK = 1 << 20  # so that one tensor can be loaded without much of its neighbours
_SHARED_BLOCK = 1 << 17  # tensors that fit this together share a block
_CLEAR_GAIN = 0.98  # the estimates can be off by about this much
_BLOCK_BITS = 2048  # what a block must save, to pay for its framing and tables


class _Pairing(NamedTuple):
    """Some of a tensor, and the same numbers of its counterpart in the base."""

    #: Where it lies in the piece.
    start: int
    end: int
    tensor: Tensor
    base_start: int
    base: memoryview
    saved_bits: float
    #: The tensor's own, or 0 if its differences cost less with no regard to exponents.
    exponent_bits: int


class Planner:
    """Follows one stream. If that is no .safetensors file, all of it goes to `rest`."""

    def __init__(self, base: "Checkpoint", rest: Plan) -> None:
        self._base, self._rest = base, rest
        self._offset = 0
        #: As much of the header as has come; None once there is no more to wait for.
        self._header: bytearray | None = bytearray()
        #: The tensors still to come that have a counterpart, each with where that starts.
        self._matched = deque[tuple[Tensor, int]]()

    def plan(self, piece: memoryview) -> Iterator[Job]:
        self._read_header(piece)
        done = 0
        for parts in _joined(self._helped_parts(piece)):
            if sum(part.saved_bits for part in parts) < _BLOCK_BITS:
                continue
            start, end = parts[0].start, parts[-1].end
            if done < start:
                yield from self._rest(piece[done:start])
            yield piece[start:end], partial(_encode, self._base.id, parts)
            done = end
        if done < len(piece):
            yield from self._rest(piece[done:])
        self._offset += len(piece)

    def _read_header(self, piece: memoryview) -> None:
        header, self._header = self._header, None
        if header is None:
            return
        with suppress(HeaderError):
            header += piece[: max(LENGTH_BYTES - len(header), 0)]
            size = header_size(header)
            header += piece[len(header) - self._offset : size - self._offset]
            if len(header) < size:
                # Other data can start with a plausible length, and is not worth holding on to.
                if header[LENGTH_BYTES : LENGTH_BYTES + 1].strip() in b"{":
                    self._header = header
                return
            for name, tensor in parse_header(header).tensors.items():
                if counterpart := self._base.counterpart(name, tensor):
                    self._matched.append((tensor, counterpart.start))

    def _helped_parts(self, piece: memoryview) -> Iterator[_Pairing]:
        """Each tensor is judged a block at a time, since a base may suit only some of it."""
        while self._matched:
            tensor, base_start = self._matched[0]
            origin, width = tensor.start - self._offset, tensor.width
            # A number that straddles two pieces is left out of both.
            first = max(origin, origin % width)
            last = min(tensor.end - self._offset, len(piece) - (len(piece) - origin) % width)
            for start in range(first, last, _BLOCK):
                block, source = piece[start:last][:_BLOCK], base_start + start - origin
                self._base.read([delta.Extent(source, len(block))], base := scratch(len(block)))
                cost, exponent_bits = min(
                    (native.delta.bits_against(block, base, width, each), each)
                    for each in {0, tensor.exponent_bits}
                )
                if (saved := _CLEAR_GAIN * native.delta.bits_alone(block, width) - cost) >= 0:
                    end = start + len(block)
                    yield _Pairing(start, end, tensor, source, base, saved, exponent_bits)
            if tensor.end - self._offset > len(piece):
                return
            self._matched.popleft()


def _joined(parts: Iterator[_Pairing]) -> Iterator[list[_Pairing]]:
    """Runs of neighbouring parts that can share a block."""
    run: list[_Pairing] = []
    for part in parts:
        if run and (
            (part.start, part.tensor.dtype) != (run[-1].end, run[-1].tensor.dtype)
            or part.end - run[0].start > _SHARED_BLOCK
            or len(run) == delta.MOST_EXTENTS
        ):
            yield run
            run = []
        run.append(part)
    if run:
        yield run


def _encode(model_id: str, parts: list[_Pairing], block: memoryview) -> Coded:
    extents: list[delta.Extent] = []
    for part in parts:
        follows = extents and sum(extents[-1]) == part.base_start
        start, size = extents.pop() if follows else (part.base_start, 0)
        extents.append(delta.Extent(start, size + len(part.base)))
    base = memoryview(b"".join(part.base for part in parts)) if parts[1:] else parts[0].base
    largest = max(parts, key=lambda part: len(part.base))
    return delta.encode(block, model_id, extents, base, largest.tensor.width, largest.exponent_bits)
