"""Which instruction set the kernels are compiled for."""

import os
import platform
from functools import cache
from typing import NamedTuple

import llvmlite.binding as llvm


class Target(NamedTuple):
    name: str
    cpu: str
    features: tuple[str, ...] = ()


_AVX2 = ("avx2", "bmi", "bmi2", "lzcnt", "movbe", "popcnt")
_AVX512 = tuple(f"avx512{name}" for name in ("f", "bw", "dq", "vl", "vbmi", "vbmi2", "vpopcntdq"))
# Fastest first. A named level, and not this very CPU, so that what is tested is what is run.
X86 = (
    Target("avx512", "x86-64-v4", (*_AVX2, *_AVX512, "avx512cd", "fma", "f16c")),
    Target("avx2", "x86-64-v3", (*_AVX2, "fma", "f16c")),
    Target("generic", "x86-64"),
)
_ANY_CPU = Target("generic", "generic")
ARM = (Target("neon", "generic"), _ANY_CPU)
_FAMILIES = {"x86_64": X86, "amd64": X86, "aarch64": ARM, "arm64": ARM}


@cache
def available() -> tuple[Target, ...]:
    """The targets that this machine can run, fastest first."""
    family = _FAMILIES.get(platform.machine().lower(), (_ANY_CPU,))
    present = llvm.get_host_cpu_features() if family is X86 else {}
    return tuple(target for target in family if all(map(present.get, target.features)))


def chosen() -> Target:
    """The fastest target that `ENTCODER_CPU` allows."""
    speeds = {"generic": 0, "avx2": 1, "neon": 1, "avx512": 2}
    cap = os.environ.get("ENTCODER_CPU", "").lower() or "avx512"
    if cap not in speeds:
        raise ValueError(f"ENTCODER_CPU is {cap!r}; it must be one of {', '.join(speeds)}")
    return next(target for target in available() if speeds[target.name] <= speeds[cap])
