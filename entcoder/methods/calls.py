"""The filter for x86 machine code, which `sort` and `mix` share."""

from entcoder.buffers import scratch
from entcoder.native import Kernels

_BYTES_PER_REPEAT = 2000  # machine code gains several times as many, and other data none
_kernels = Kernels("calls")


def filtered(block: memoryview) -> tuple[memoryview, bool]:
    """The block with absolute call targets and True, if that helps; else itself and False."""
    if _kernels.repeats_gained(block) <= len(block) // _BYTES_PER_REPEAT:
        return block, False
    code = scratch(len(block))
    code[:] = block
    _kernels.make_absolute(code)
    return code, True


def restore(code: memoryview) -> None:
    _kernels.make_relative(code)
