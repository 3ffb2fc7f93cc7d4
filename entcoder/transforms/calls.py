"""The filter for x86 machine code, which `sort` and `mix` share."""

from entcoder import native
from entcoder.buffers import scratch

_BYTES_PER_REPEAT = 2000  # in machine code the filter adds repeats several times this often


def filtered(block: memoryview) -> tuple[memoryview, bool]:
    """The block with absolute call targets and True, if that helps; else itself and False."""
    if native.calls.repeats_gained(block) <= len(block) // _BYTES_PER_REPEAT:
        return block, False
    code = scratch(len(block))
    code[:] = block
    native.calls.make_absolute(code)
    return code, True


def restore(code: memoryview) -> None:
    native.calls.make_relative(code)
