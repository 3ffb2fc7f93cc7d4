"""The systems that a wheel can be built for, and the instruction sets that each wheel holds."""

from typing import NamedTuple

from packaging.tags import sys_tags


class InstructionSet(NamedTuple):
    name: str
    #: A named level rather than the builder's own CPU, so that what is tested is what is run.
    cpu: str
    #: What the CPU and its operating system must support: keys of `extension.X86_FEATURES`.
    features: tuple[str, ...] = ()
    #: LLVM's preferences, which ask nothing of the CPU.
    tuning: tuple[str, ...] = ()


_AVX2 = ("xsave", "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "popcnt")
_AVX512 = tuple(
    f"avx512{name}" for name in ["f", "bw", "cd", "dq", "vl", "vbmi", "vbmi2", "vpopcntdq"]
)
# Gathers and scatters gain little at best, and on many CPUs are much slower than plain loads.
_PLAIN_LOADS = ("prefer-no-gather", "prefer-no-scatter")
X86 = (
    InstructionSet("avx512", "x86-64-v4", _AVX2 + _AVX512, _PLAIN_LOADS),
    InstructionSet("avx2", "x86-64-v3", _AVX2),
    InstructionSet("generic", "x86-64"),
)
ARM = (InstructionSet("neon", "generic"), InstructionSet("generic", "generic"))


class Platform(NamedTuple):
    #: As in the name of a wheel.
    tag: str
    #: As LLVM spells it.
    triple: str
    instruction_sets: tuple[InstructionSet, ...]

    @property
    def is_windows(self) -> bool:
        return self.tag.startswith("win")

    @property
    def extension_name(self) -> str:
        return "_kernels.pyd" if self.is_windows else "_kernels.abi3.so"


#: musl is missing because pydivsufsort has no wheels for it.
PLATFORMS = {
    each.tag: each
    for each in (
        Platform("manylinux_2_17_x86_64", "x86_64-unknown-linux-gnu", X86),
        Platform("manylinux_2_17_aarch64", "aarch64-unknown-linux-gnu", ARM),
        Platform("macosx_11_0_x86_64", "x86_64-apple-macos11", X86),
        Platform("macosx_11_0_arm64", "arm64-apple-macos11", ARM),
        Platform("win_amd64", "x86_64-pc-windows-msvc", X86),
    )
}


def platform_named(tag: str | None = None) -> Platform:
    """The platform of this Python, unless a tag is given."""
    usable = [tag] if tag else [each.platform for each in sys_tags() if each.abi == "abi3"]
    for each in usable:
        if each in PLATFORMS:
            return PLATFORMS[each]
    raise SystemExit(
        f"entcoder cannot be built for {tag or next(sys_tags())}, "
        f"only for CPython with the GIL on {', '.join(PLATFORMS)}"
    )
