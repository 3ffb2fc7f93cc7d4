"""Context mixing: many predictions of each bit, weighed by how well each has been doing."""

from entcoder import native
from entcoder.buffers import scratch, zeros
from entcoder.codings import Account, Coded, Coding, require
from entcoder.codings.arithmetic import ArithmeticStream
from entcoder.transforms import calls

_STEP = 1 << 16
#: No chance is above 1 - 2**-16, so a byte of the stream holds at most 363,400 of content.
_BEST_RATIO = 1 << 19


def encode(block: memoryview) -> Coded:
    content, filtered = calls.filtered(block)
    payload = scratch(1 + len(block))  # a stream that outgrows this is cut off, and not used
    payload[0] = filtered
    stream = ArithmeticStream(payload[1:], "mix")
    stream.run(
        native.mix.encode, len(block), _STEP, zeros(native.mix.memory_size(len(block))), content
    )
    return Coded(Coding.MIX, payload[: 1 + stream.size], lambda: Account(8 * stream.size, None))


def decode(payload: memoryview, out: memoryview) -> None:
    require(payload and payload[0] <= 1 and len(out) <= _BEST_RATIO * len(payload), "mix")
    stream = ArithmeticStream(payload[1:], "mix")
    stream.run(native.mix.decode, len(out), _STEP, zeros(native.mix.memory_size(len(out))), out)
    stream.require_end()
    if payload[0]:
        calls.restore(out)
