"""What lies between Python and a kernel: the choice of instruction set, and the wrappers."""

import sys

import numpy as np
import pytest

from entcoder import native
from tests.kernels import load_probes

X86, ARM = ["avx512", "avx2", "generic"], ["neon", "generic"]


@pytest.mark.parametrize(
    ("available", "cap", "chosen"),
    [
        (X86, "", "avx512"),
        (X86, "AVX2", "avx2"),
        (X86, "generic", "generic"),
        (X86[1:], "avx512", "avx2"),
        (ARM, "", "neon"),
        (ARM, "generic", "generic"),
    ],
)
def test_the_cap_never_picks_what_the_machine_lacks(available, cap, chosen):
    assert native.choose(cap, available) == chosen


def test_an_unknown_cap_lists_the_known_ones(cli):
    done = cli("compress", input=b"abc", env={"ENTCODER_CPU": "sse9"})
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"ENTCODER_CPU is 'sse9'; it must be one of avx512, avx2" in done.stderr


def test_the_instruction_sets_found_are_those_that_llvm_finds():
    import llvmlite.binding as llvm

    from entcoder.compiler.build.platforms import platform_named

    present = llvm.get_host_cpu_features()
    sets = platform_named().instruction_sets
    assert [each.name for each in sets if all(map(present.get, each.features))] == native.AVAILABLE


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "takes 2 arguments"),
        ((np.ones(4, np.int32),), "needs cells to be int64"),
        ((bytearray(16),), "needs cells to be int64"),
        ((memoryview(bytes(16)).cast("q"),), "not writable"),
        ((np.ones(4, np.int64)[::2],), "contiguous"),
        ((5,), "bytes-like"),
    ],
)
def test_a_kernel_refuses_wrong_arguments(arguments, complaint):
    with pytest.raises((TypeError, BufferError, ValueError), match=complaint):
        native.code_lengths.huffman_lengths(*arguments, np.empty(10, np.int64))


def test_a_refusal_gives_back_what_was_borrowed():
    data = bytearray(8)
    with pytest.raises(TypeError):
        native.counting.count_bytes(data, np.zeros(256, np.int32))
    data.clear()  # which an unreleased buffer would forbid
    assert not data


@pytest.mark.parametrize("instruction_set", native.AVAILABLE)
def test_integers_wrap(instruction_set):
    probes = load_probes(instruction_set)
    assert (probes.grows(5), probes.grows(2**63 - 1)) == (1, 0)
    assert probes.halve_double(2**62) == -(2**62)


@pytest.mark.skipif(sys.platform != "linux", reason="prctl is Linux's")
def test_a_round_trip_needs_no_compiler_and_no_writable_code(python):
    script = """
import ctypes, sys
ctypes.CDLL(None).prctl(65, 1, 0, 0, 0)  # PR_SET_MDWE, as systemd's MemoryDenyWriteExecute does
sys.modules["numba"] = sys.modules["llvmlite"] = None
import entcoder
for method in "huffman", "auto":
    print(entcoder.decompress(entcoder.compress(b"abc" * 999, method)) == b"abc" * 999)
"""
    assert python("-c", script).stdout.split() == [b"True", b"True"]
