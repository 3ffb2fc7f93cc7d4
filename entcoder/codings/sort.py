"""Block sorting: long repeats are removed, and the rest is sorted by context and coded as runs.

Sorting loses where the order of the content matters more than its contexts, as in counters, sorted
lists and archives of compressed files. There the same format holds short matches too, and codes
the literals where they stand.
"""

from enum import IntEnum

from entcoder import native
from entcoder.buffers import middles, scratch, zeros
from entcoder.codings import Account, Coded, Coding, require
from entcoder.codings.arithmetic import ArithmeticStream
from entcoder.codings.inner import Fields, triples
from entcoder.deferred import np
from entcoder.transforms import burrows_wheeler, calls
from entcoder.transforms.matches import Split, all_repeats, long_repeats


class Form(IntEnum):
    """How the literals are held."""

    STORED = 0
    SORTED = 1
    IN_PLACE = 2


_FILTERED = 4
_STEP = 1 << 20
_PIECE = 1 << 13  # a sample is made of pieces of this many bytes
_SAMPLE = 3 * _PIECE  # the shortest sample
_WORTH_SORTING = 256  # literals
_NOISE = 0.92  # literals are noise if coding a sample leaves this share of its size
_CLEAR_WIN = 0.85  # a form below this share of the sample's prediction needs no rival


def encode(block: memoryview) -> Coded:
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
    sample = middles(literals, max(3, min(len(literals) // (6 * _PIECE) + 1, 32)), _PIECE)
    return len(_in_place(all_repeats(sample))) / len(sample)


def _match_memory(count: int) -> memoryview:
    return zeros(native.sort.memory_for_sequences() if count else 0)


def _begin(split: Split) -> ArithmeticStream:
    """A stream that holds the matches. One that outgrows the block is of no use, and is cut off."""
    stream = ArithmeticStream(scratch(len(split.block)), "sort")
    memory = _match_memory(len(split.matches))
    native.sort.encode_sequences(
        stream.state, stream.words, memory, split.matches, len(split.block)
    )
    return stream


def _finish(
    form: Form,
    split: Split,
    stream: ArithmeticStream,
    before: bytes = b"",
    after: bytes | memoryview = b"",
) -> bytearray:
    header = bytes([form]) + triples([len(split.matches)])
    return bytearray().join([header, before, stream.bytes[: stream.size], after])


def _stored(split: Split, literals: memoryview) -> bytearray:
    return _finish(Form.STORED, split, _begin(split), after=literals)


def _in_place(split: Split) -> bytearray:
    stream, memory = _begin(split), zeros(native.sort.memory_for_literals())
    stream.run(
        native.sort.encode_literals, len(split.block), _STEP, memory, split.block, split.matches
    )
    return _finish(Form.IN_PLACE, split, stream)


def _sorted(split: Split, literals: memoryview) -> bytearray:
    column, starts = burrows_wheeler.forward(literals)
    ranks, queue = scratch(len(column)), bytearray(256)
    distinct = native.sort.rank_runs(column, ranks, queue)
    stream = _begin(split)
    memory = zeros(native.sort.memory_for_runs())
    stream.run(native.sort.encode_runs, len(column), _STEP, memory, column, ranks)
    preface = bytes([distinct - 1, len(starts)]) + queue[:distinct] + triples(starts)
    return _finish(Form.SORTED, split, stream, before=preface)


def decode(payload: memoryview, out: memoryview) -> None:
    source = Fields(payload, "sort")
    flags, count = source.number(1), source.number(3)
    form = flags & ~_FILTERED
    require(form <= max(Form) and count <= len(out) // native.sort.SHORTEST, "sort")
    if form == Form.SORTED:
        distinct, stretches = source.number(1) + 1, source.number(1)
        queue = bytearray(source.take(distinct)).ljust(256, b"\0")
        starts = [source.number(3) for _ in range(stretches)]
    stream = ArithmeticStream(source.rest, "sort")
    matches = np.zeros((count, 3), np.int32)
    size = native.sort.decode_sequences(
        stream.state, stream.words, _match_memory(count), matches, len(out)
    )
    require(size > 0, "sort")

    if form == Form.IN_PLACE:
        memory = zeros(native.sort.memory_for_literals())
        stream.run(native.sort.decode_literals, len(out), _STEP, memory, out, matches)
        stream.require_end()
    elif form == Form.STORED:
        stream.require_end(leaving=size)
        native.sort.expand(payload[-size:], matches, out)
    else:
        literals = scratch(size) if count else out
        memory = zeros(native.sort.memory_for_runs())
        stream.run(native.sort.decode_runs, size, _STEP, memory, literals, queue)
        stream.require_end()
        require(burrows_wheeler.invert(literals, starts), "sort")
        if count:
            native.sort.expand(literals, matches, out)
    if flags & _FILTERED:
        calls.restore(out)
