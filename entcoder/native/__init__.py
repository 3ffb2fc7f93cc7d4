"""The compiled kernels, for the fastest instruction set that this CPU and `ENTCODER_CPU` allow.

`native.huffman.encode` is the entry `encode` of `kernels/huffman`, and a constant that a kernel
declares `Final` is here in the same way. An entry borrows its buffers and runs without the GIL.
"""

import os
from types import SimpleNamespace
from typing import TYPE_CHECKING

from entcoder.native import _kernels

if TYPE_CHECKING:
    from entcoder.native._kernels import *  # noqa: F403

_SPEEDS = {"avx512": 2, "avx2": 1, "neon": 1, "generic": 0}

#: The instruction sets that this CPU can run, fastest first.
AVAILABLE = [name for name in _SPEEDS if hasattr(_kernels, name)]


def choose(cap: str, available: list[str]) -> str:
    cap = cap.lower() or "avx512"
    if cap not in _SPEEDS:
        raise ValueError(f"ENTCODER_CPU is {cap!r}; it must be one of {', '.join(_SPEEDS)}")
    return next(name for name in available if _SPEEDS[name] <= _SPEEDS[cap])


def namespaces(exports: object) -> dict[str, SimpleNamespace]:
    """Group one instruction set's exports, which have names such as `huffman.encode`."""
    groups: dict[str, SimpleNamespace] = {}
    for name, value in vars(exports).items():
        group, _, member = name.partition(".")
        if member:
            setattr(groups.setdefault(group, SimpleNamespace()), member, value)
    return groups


CHOSEN = choose(os.environ.get("ENTCODER_CPU", ""), AVAILABLE)
globals().update(namespaces(getattr(_kernels, CHOSEN)))
