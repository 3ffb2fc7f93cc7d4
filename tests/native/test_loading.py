"""First and later runs, in fresh processes and with the real compiler."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from entcoder.errors import KernelError
from entcoder.native import Kernels, build, cpu

PRELUDE = """
import array, os, pathlib, sys, threading
from entcoder import native

def works():
    cells = array.array("q", [1, 1, 2, 4])
    native.Kernels("code_lengths").huffman_lengths(cells)
    return list(cells) == [3, 3, 2, 1]

sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("compiler", flush=True))
"""


@pytest.fixture
def run(python, tmp_path):
    """The words that a script prints, with a cache that starts empty."""

    def words(script, **env):
        done = python("-c", PRELUDE + script, env={"ENTCODER_CACHE_DIR": "cache", **env})
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().split()

    return words


def test_processes_that_start_together_compile_once_and_later_ones_not_at_all(run):
    with ThreadPoolExecutor(3) as pool:
        outputs = sorted(pool.map(run, ["print(works())"] * 3))
    assert outputs == [["True"], ["True"], ["compiler", "True"]]
    assert run("print(works(), 'numba' in sys.modules)") == ["True", "False"]


def test_threads_and_a_fork_during_the_first_load(run):
    script = """
compiling, results = threading.Event(), []
native.listeners.append(lambda note: compiling.set())
threads = [threading.Thread(target=lambda: results.append(works())) for _ in range(4)]
for thread in threads:
    thread.start()
compiling.wait()
if os.fork() == 0:
    os._exit(0 if works() else 1)
for thread in threads:
    thread.join()
print(os.wait()[1], sum(results))
"""
    assert run(script) == ["compiler", "0", "4"]


def test_a_first_run_in_awkward_surroundings(run, tmp_path):
    (tmp_path / "numba.py").write_text("raise SystemExit('a script of the user')")
    (tmp_path / ".numba_config.yaml").write_text("disable_jit: 1")
    script = "sys.path[0] = pathlib.Path('lib'); print(works())"
    surroundings = {
        "HOME": str(tmp_path / "absent"),
        "XDG_CACHE_HOME": "",
        "NUMBA_DISABLE_JIT": "1",
    }
    assert run(script, ENTCODER_CACHE_DIR="", **surroundings) == ["compiler", "True"]


def test_a_full_disk_leaves_no_partial_entry(run, tmp_path):
    script = """
import resource
from entcoder.native import cache
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
cache.write("entry", bytes(1000))
print(cache.read("entry"))
"""
    assert run(script) == ["None"]
    assert not any((tmp_path / "cache").iterdir())


def test_a_round_trip_never_imports_numba(python):
    script = """
import sys, entcoder
assert entcoder.decompress(entcoder.compress(b"abc" * 99)) == b"abc" * 99
print("numba" in sys.modules)
"""
    assert python("-c", script).stdout == b"False\n"


def test_the_listeners_can_be_reached_without_loading_llvm(run):
    assert run("print(native.listeners, 'llvmlite' in sys.modules)") == ["[]", "False"]


def test_a_failed_compilation_names_its_cause():
    with pytest.raises(KernelError, match=r"No module named 'entcoder\.kernels\.absent'"):
        build.compile_module("entcoder.kernels.absent", cpu.chosen())


def test_an_unknown_entry():
    with pytest.raises(AttributeError, match="no entry 'absent'"):
        _ = Kernels("code_lengths").absent


@pytest.mark.parametrize(
    "arguments", [(), (bytes(16),), (np.ones(4, np.int64)[::2],), (5,), (bytearray(8), 1)]
)
def test_a_kernel_refuses_wrong_arguments(arguments):
    with pytest.raises((TypeError, BufferError, ValueError)):
        Kernels("code_lengths").huffman_lengths(*arguments)


@pytest.mark.parametrize(
    ("machine", "cap", "chosen"),
    [
        (cpu.X86, "", "avx512"),
        (cpu.X86, "AVX2", "avx2"),
        (cpu.X86, "generic", "generic"),
        (cpu.X86[1:], "avx512", "avx2"),
        (cpu.ARM, "", "neon"),
        (cpu.ARM, "generic", "generic"),
    ],
)
def test_the_cap_never_picks_what_the_machine_lacks(monkeypatch, machine, cap, chosen):
    monkeypatch.setattr(cpu, "available", lambda: machine)
    monkeypatch.setenv("ENTCODER_CPU", cap)
    assert cpu.chosen().name == chosen


def test_an_unknown_cap_lists_the_known_ones(monkeypatch):
    monkeypatch.setenv("ENTCODER_CPU", "sse9")
    with pytest.raises(ValueError, match=r"ENTCODER_CPU is 'sse9'.*generic, avx2"):
        cpu.chosen()


def test_an_entry_outlives_the_loader_as_it_may_when_python_exits(python):
    script = """if True:
        import gc
        from entcoder import native
        entry = native.Kernels("code_lengths").huffman_lengths
        vars(native).clear()
        gc.collect()
        print(entry.__name__)
    """
    done = python("-c", script, env={"PYTHONMALLOC": "debug"})
    assert (done.returncode, done.stdout) == (0, b"huffman_lengths\n")
