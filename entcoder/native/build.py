"""Gets a kernel module's object code: from the cache, or else from the compiler."""

import importlib.util
import os
import platform
import sys
from collections.abc import Callable
from functools import cache as once
from pathlib import Path

import llvmlite
import xxhash

from entcoder.errors import KernelError
from entcoder.native import cache
from entcoder.native.cpu import Target

_PACKAGE = Path(__file__).parent.parent

#: Called with a module's name before the wait for its compilation.
listeners: list[Callable[[str], None]] = []


def object_code(module: str, target: Target) -> bytes:
    key = xxhash.xxh3_64_hexdigest(_fingerprint() + repr(target).encode())
    name = f"{module}-{target.name}-{key}"
    code = cache.read(name)
    if code is None:
        for listener in listeners:
            listener(module)
        code = compile_module(module, target)
        cache.write(name, code)
    return code


def compile_module(module: str, target: Target) -> bytes:
    """Run Numba in a process of its own: its memory, locks and settings stay out of this one."""
    import subprocess  # slow to import, and only a first run needs it

    search_path = [str(_PACKAGE.parent), *filter(None, sys.path)]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= {
        "PYTHONPATH": os.pathsep.join(search_path),
        "ENTCODER_KERNEL_TARGET": target.name,
        "NUMBA_CPU_NAME": target.cpu,
        "NUMBA_CPU_FEATURES": ",".join(f"+{feature}" for feature in target.features),
        "NUMBA_OPT": "0",  # the whole module is optimised once, at the end
    }
    command = [sys.executable, "-P", "-m", "entcoder.kernels.base.compiler", module]
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode:
        raise KernelError(f"could not compile {module}:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


@once
def _fingerprint() -> bytes:
    """All that object code depends on, bar the target."""
    digest = xxhash.xxh3_128(f"{sys.platform} {platform.machine()} {llvmlite.__version__}".encode())
    # Numba's version is read as a file, since importing Numba is what the cache avoids.
    numba = importlib.util.find_spec("numba")
    version = [Path(numba.origin).with_name("_version.py")] if numba and numba.origin else []
    for source in [*version, *sorted((_PACKAGE / "kernels").rglob("*.py"))]:
        digest.update(source.read_bytes())
    return digest.digest()
