"""Block sorting: long repeats are removed, and the rest is sorted by context and coded as runs.

Sorting loses where the order of the content matters more than its contexts, as in counters, sorted
lists and archives of compressed files. There the same format holds short copies too, and codes
the literals where they stand.
"""

from enum import IntEnum

import numpy as np

from entcoder.buffers import scratch, zeros
from entcoder.methods import burrows_wheeler, calls
from entcoder.methods.arithmetic import Stream
from entcoder.methods.base import Account, Coded, Coding, Settings, require
from entcoder.methods.copies import SHORTEST, Split, all_repeats, long_repeats
from entcoder.methods.fields import Fields, triples
from entcoder.native import Kernels


class Form(IntEnum):
    """How the literals are held."""

    STORED = 0
    SORTED = 1
    IN_PLACE = 2


_FILTERED = 4
_STEP = 1 << 20
_PIECE = 1 << 13  # of a sample
_SAMPLE = 3 * _PIECE  # at the least
_WORTH_SORTING = 256
_NOISE = 0.92  # of its size, kept by a sample
_CLEAR_WIN = 0.85  # of the size that the sample predicts, which is near gzip's

_copies, _literals = Kernels("sort.copies"), Kernels("sort.literals")
_runs = Kernels("sort.runs")


def encode(block: memoryview, _settings: Settings | None = None) -> Coded:
    content, filtered = calls.filtered(block)
    payload = (_smallest if len(block) > _SAMPLE else _smallest_of_all)(long_repeats(content))
    payload[0] |= _FILTERED * filtered
    return Coded(Coding.SORT, memoryview(payload), lambda: Account(8 * (len(payload) - 4), None))


def _smallest(split: Split) -> bytearray:
    """Tries only the forms that a sample leaves in doubt."""
    literals = split.literals()
    rate = _sampled_rate(literals)
    best = _stored(split, literals) if rate > _NOISE else _sorted(split, literals)
    if len(best) < _CLEAR_WIN * rate * len(literals):
        return best
    return min(best, _in_place(all_repeats(split.block)), key=len)


def _smallest_of_all(split: Split) -> bytearray:
    """For a block that is no longer than a sample."""
    forms, literals = [_in_place(all_repeats(split.block))], split.literals()
    if len(forms[0]) > _NOISE * len(literals):
        forms.append(_stored(split, literals))
    elif len(literals) > _WORTH_SORTING:
        forms.append(_sorted(split, literals))
    return min(forms, key=len)


def _sampled_rate(literals: memoryview) -> float:
    """The share of their size that pieces from all over keep, when they are coded in place."""
    sample, pieces = literals, max(3, min(len(literals) // (6 * _PIECE) + 1, 32))
    if (spacing := len(literals) // pieces) > _PIECE:
        starts = range((spacing - _PIECE) // 2, spacing * pieces, spacing)
        sample = memoryview(b"".join(literals[start : start + _PIECE] for start in starts))
    return len(_in_place(all_repeats(sample))) / len(sample)


def _copy_memory(count: int) -> memoryview:
    return zeros(_copies.memory_size() if count else 0)


def _begin(split: Split) -> Stream:
    """A stream that holds the copies. One that outgrows the block is of no use, and is cut off."""
    stream = Stream(scratch(len(split.block)), "sort")
    memory = _copy_memory(len(split.copies))
    _copies.encode(stream.state, stream.words, memory, split.copies, len(split.block))
    return stream


def _finish(
    form: Form, split: Split, stream: Stream, before: bytes = b"", after: bytes | memoryview = b""
) -> bytearray:
    header = bytes([form]) + triples([len(split.copies)])
    return bytearray().join([header, before, stream.words[: stream.size], after])


def _stored(split: Split, literals: memoryview) -> bytearray:
    return _finish(Form.STORED, split, _begin(split), after=literals)


def _in_place(split: Split) -> bytearray:
    stream, memory = _begin(split), zeros(_literals.memory_size())
    stream.run(_literals.encode, len(split.block), _STEP, memory, split.block, split.copies)
    return _finish(Form.IN_PLACE, split, stream)


def _sorted(split: Split, literals: memoryview) -> bytearray:
    column, starts = burrows_wheeler.forward(literals)
    ranks, queue = scratch(len(column)), bytearray(256)
    distinct = _runs.rank(column, ranks, queue)
    stream = _begin(split)
    stream.run(_runs.encode, len(column), _STEP, zeros(_runs.memory_size()), column, ranks)
    preface = bytes([distinct - 1, len(starts)]) + queue[:distinct] + triples(starts)
    return _finish(Form.SORTED, split, stream, before=preface)


def decode(payload: memoryview, out: memoryview) -> None:
    source = Fields(payload, "sort")
    flags, count = source.number(1), source.number(3)
    form = flags & ~_FILTERED
    require(form <= max(Form) and count <= len(out) // SHORTEST, "sort")
    if form == Form.SORTED:
        distinct, stretches = source.number(1) + 1, source.number(1)
        queue = bytearray(source.take(distinct)).ljust(256, b"\0")
        starts = [source.number(3) for _ in range(stretches)]
    stream = Stream(source.rest, "sort")
    copies = np.zeros((count, 3), np.int32)
    size = _copies.decode(stream.state, stream.words, _copy_memory(count), copies, len(out))
    require(size > 0, "sort")

    if form == Form.IN_PLACE:
        stream.run(_literals.decode, len(out), _STEP, zeros(_literals.memory_size()), out, copies)
        stream.require_end()
    elif form == Form.STORED:
        stream.require_end(leaving=size)
        _copies.expand(payload[-size:], copies, out)
    else:
        literals = scratch(size) if count else out
        stream.run(_runs.decode, size, _STEP, zeros(_runs.memory_size()), literals, queue)
        stream.require_end()
        require(burrows_wheeler.invert(literals, starts), "sort")
        if count:
            _copies.expand(literals, copies, out)
    if flags & _FILTERED:
        calls.restore(out)
