"""Gets a kernel module's object code: from the cache, or else from the compiler."""

import importlib.util
import os
import platform
import sys
from functools import cache as once
from pathlib import Path

import llvmlite
import xxhash

from entcoder.errors import KernelError
from entcoder.native import cache, listeners
from entcoder.native.cpu import Target

_PACKAGE = Path(__file__).parent.parent


def object_code(module: str, target: Target) -> bytes:
    digest = xxhash.xxh3_64(_fingerprint() + repr(target).encode())
    if not module.startswith(f"{_PACKAGE.name}."):  # a test's own kernels
        digest.update(_source_of(module).read_bytes())
    name = f"{module}-{target.name}-{digest.hexdigest()}"
    code = cache.read(name)
    if code is None:
        _announce(module)
        with cache.turn(name):
            code = cache.read(name)
            if code is None:
                code = compile_module(module, target)
                cache.write(name, code)
    return code


def compile_module(module: str, target: Target) -> bytes:
    """Run Numba in a process of its own: its memory, locks and settings stay out of this one."""
    import subprocess  # slow to import, and only a first run needs it

    search_path = [os.path.abspath(entry) for entry in sys.path if entry]
    if str(_PACKAGE.parent) not in search_path:
        search_path.insert(0, str(_PACKAGE.parent))
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= {
        "PYTHONPATH": os.pathsep.join(search_path),
        "ENTCODER_KERNEL_TARGET": target.name,
        "NUMBA_CPU_NAME": target.cpu,
        "NUMBA_CPU_FEATURES": ",".join(f"+{feature}" for feature in target.features),
        "NUMBA_OPT": "0",  # the whole module is optimised once, at the end
    }
    done = subprocess.run(
        [sys.executable, "-P", "-m", "entcoder.kernels.base.compiler", module],
        cwd=_PACKAGE,  # Numba would obey a settings file in the user's folder
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace") or f"exit status {done.returncode}"
        raise KernelError(f"could not compile {module}:\n{cause}")
    return done.stdout


def _announce(module: str) -> None:
    obstacle = cache.obstacle()
    outlook = (
        f"on every run, as {obstacle}; set ENTCODER_CACHE_DIR to a private folder"
        if obstacle
        else "which only this first run has to do"
    )
    for listener in listeners:
        listener(f"compiling {module.removeprefix('entcoder.kernels.')} for this CPU, {outlook}")


def _source_of(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise KernelError(f"{module} is not installed")
    return Path(spec.origin)


@once
def _fingerprint() -> bytes:
    """All that object code depends on, bar the target."""
    digest = xxhash.xxh3_128(f"{sys.platform} {platform.machine()} {llvmlite.__version__}".encode())
    # Numba's version is read as a file, since importing Numba is what the cache avoids.
    version = _source_of("numba").with_name("_version.py")
    sources = [  # without pathlib, which every start would wait for
        os.path.join(folder, name)
        for folder, _, names in os.walk(_PACKAGE / "kernels")
        for name in names
        if name.endswith(".py")
    ]
    for source in [str(version), __file__, *sorted(sources)]:
        with open(source, "rb", buffering=0) as file:
            digest.update(file.readall())
    return digest.digest()
