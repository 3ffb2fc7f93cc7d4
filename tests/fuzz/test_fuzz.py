import signal
from random import Random

import pytest

from entcoder import native
from entcoder.container.reader import records_in
from tests.fuzz.__main__ import ROUND
from tests.fuzz.mutations import resealed
from tests.fuzz.subjects import SUBJECTS
from tests.specimens import RECIPES

GUARDED = """
import resource
from entcoder import native
from tests.kernels import load_probes
from tests.fuzz.guards import Guards
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
guards, move = Guards(), load_probes(native.CHOSEN).move
move = guards.wrap("move", move)
"""


@pytest.mark.parametrize("target", native.AVAILABLE)
def test_a_quick_run(python, target):
    cases = str(2 * ROUND * len(SUBJECTS))
    done = python("-m", "tests.fuzz", "--cases", cases, env={"ENTCODER_CPU": target})
    assert done.returncode == 0, done.stderr.decode()
    assert b"huffman.decode\n" in done.stdout
    assert done.stdout.endswith(f"{cases} cases passed with {target}\n".encode())


def test_mutants_differ_and_yet_reach_the_decoders():
    blob, random = RECIPES["blocks"].blob(), Random(0)
    mutants = {resealed(blob, random) for _ in range(200)}
    assert len(mutants) > 180
    for each in mutants:
        assert [record.is_intact() for record in records_in(memoryview(each))] == [True] * 4


@pytest.mark.parametrize(
    ("end", "start", "place"),
    [("last", 37, 0), ("last", 0, 37), ("first", -1, 0), ("first", 0, -1)],
)
def test_an_access_that_strays_by_one_byte_faults(python, end, start, place):
    script = f"guards.end = {end!r}; move(bytes(100), {start}, bytearray(100), {place})"
    assert python("-c", GUARDED + script).returncode == -signal.SIGSEGV


def test_an_access_within_bounds_works_as_without_guards(python):
    script = """
for _ in guards.each_end():
    cells = bytearray(range(100))
    move(cells, 0, memoryview(cells)[1:], 35)
    assert cells == bytes([*range(36), *range(64)])
"""
    assert python("-c", GUARDED + script).returncode == 0


def test_a_fault_is_reported_with_the_command_that_repeats_it(python):
    script = """
import os, signal
import tests.fuzz.__main__ as fuzzer
fuzzer.judge = lambda *case: os.kill(os.getpid(), signal.SIGKILL)
fuzzer.main()
"""
    done = python("-c", script, "--seed", "7", "--first", "33")
    assert done.returncode == 1
    assert b"SIGKILL" in done.stderr
    assert done.stderr.endswith(b"python -m tests.fuzz --seed 7 --first 33 --cases 1\n")
