"""Links object files into an extension module, with the linkers that PyPI's `ziglang` ships."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from entcoder.compiler.build.platforms import Platform

#: All that kernels may call outside CPython, by the Windows library that has it. On other systems
#: the interpreter has loaded these already, so the module names no library at all.
C_FUNCTIONS = {"ucrtbase": ("log2", "memcpy", "memmove", "memset"), "ntdll": ("__chkstk",)}


def link(objects: list[bytes], platform: Platform) -> bytes:
    with tempfile.TemporaryDirectory() as temporary:
        folder, output = Path(temporary), platform.extension_name
        inputs = [f"{number}.o" for number in range(len(objects))]
        for name, code in zip(inputs, objects, strict=True):
            (folder / name).write_bytes(code)
        if platform.is_windows:
            inputs += _import_libraries(folder, objects)
            options = "-dll", "-noentry", "-nodefaultlib", "-Brepro", "-export:PyInit__kernels"
            _zig(folder, "lld-link", *options, f"-out:{output}", *inputs)
        elif platform.tag.startswith("macosx"):
            target = platform.triple.partition("-")[0].replace("arm64", "aarch64") + "-macos.11.0"
            options = "-dynamic", "-fallow-shlib-undefined", "-fno-compiler-rt", "-fstrip", "-lc"
            caches = "--cache-dir", "cache", "--global-cache-dir", "cache"
            naming = "--name", "_kernels", f"-femit-bin={output}"
            _zig(folder, "build-lib", "-target", target, *options, *caches, *naming, *inputs)
        else:
            options = "-shared", "--strip-debug", "--eh-frame-hdr", "-znow", "-znoexecstack"
            _zig(folder, "ld.lld", *options, "-o", output, *inputs)
        return (folder / output).read_bytes()


def _import_libraries(folder: Path, objects: list[bytes]) -> list[str]:
    """Windows wants to be told which library has each outside symbol."""
    python = {name.decode() for name in re.findall(rb"Py[A-Z][A-Za-z]+_\w+", b"".join(objects))}
    libraries = {"python3": sorted(python - {"PyInit__kernels"}), **C_FUNCTIONS}
    for library, symbols in libraries.items():
        listing = "\n".join([f"LIBRARY {library}.dll", "EXPORTS", *symbols])
        (folder / f"{library}.def").write_text(listing)
        _zig(folder, "dlltool", "-m", "i386:x86-64", "-d", f"{library}.def", "-l", f"{library}.lib")
    return [f"{library}.lib" for library in libraries]


def _zig(folder: Path, *arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "ziglang", *arguments], cwd=folder, check=True)
