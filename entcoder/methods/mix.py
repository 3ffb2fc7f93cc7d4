"""Context mixing: many predictions of each bit, weighed by how well each has been doing."""

from entcoder.buffers import scratch, zeros
from entcoder.methods import calls
from entcoder.methods.arithmetic import Stream
from entcoder.methods.base import Account, Coded, Coding, Settings, require
from entcoder.native import Kernels

_STEP = 1 << 16
_model = Kernels("mix.model")


def encode(block: memoryview, _settings: Settings | None = None) -> Coded:
    content, filtered = calls.filtered(block)
    payload = scratch(1 + len(block))  # a stream that outgrows this is cut off, and not used
    payload[0] = filtered
    stream = Stream(payload[1:], "mix")
    stream.run(_model.encode, len(block), _STEP, zeros(_model.memory_size(len(block))), content)
    return Coded(Coding.MIX, payload[: 1 + stream.size], lambda: Account(8 * stream.size, None))


def decode(payload: memoryview, out: memoryview) -> None:
    require(payload and payload[0] <= 1, "mix")
    stream = Stream(payload[1:], "mix")
    stream.run(_model.decode, len(out), _STEP, zeros(_model.memory_size(len(out))), out)
    stream.require_end()
    if payload[0]:
        calls.restore(out)
