"""Compiles a kernel module once, caches it, and loads it without importing Numba."""

import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any

# All that a kernel's wrapper calls in CPython.
PYTHON_SYMBOLS = (
    "PyBuffer_Release",
    "PyErr_BadArgument",
    "PyErr_Occurred",
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyFloat_AsDouble",
    "PyFloat_FromDouble",
    "PyLong_AsLongLong",
    "PyLong_FromLongLong",
    "PyObject_GetBuffer",
)
_METH_FASTCALL = 0x80

#: Each is called with a line for the user, before a wait for the compiler.
listeners: list[Callable[[str], None]] = []

_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a half-done load
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )

_loaded: dict[str, dict[str, Callable[..., Any]]] = {}


class Kernels:
    """The entries of one module in `entcoder.kernels`, loaded on first use.

    Each takes any contiguous buffer for a span, and runs without the GIL.
    """

    def __init__(self, module: str, package: str = "entcoder.kernels") -> None:
        self._module = f"{package}.{module}"

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        with _lock:
            if self._module not in _loaded:
                _loaded[self._module] = _load(self._module)
        entries = _loaded[self._module]
        if name not in entries:
            raise AttributeError(f"{self._module} has no entry {name!r}")
        vars(self).update(entries)  # later calls do not come here
        return entries[name]


class _MethodDefinition(ctypes.Structure):
    """CPython's PyMethodDef."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def _load(module: str) -> dict[str, Callable[..., Any]]:
    import llvmlite.binding as llvm  # a large library, which `--help` and `info` do without

    from entcoder.native import build, cpu

    names, _, code = build.object_code(module, cpu.chosen()).partition(b"\n")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for symbol in PYTHON_SYMBOLS:
        llvm.add_symbol(symbol, ctypes.cast(ctypes.pythonapi[symbol], ctypes.c_void_p).value)
    machine = llvm.Target.from_default_triple().create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()

    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)
    new_function = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    entries = {}
    for name in names.decode().split():
        start = engine.get_function_address(f"entry_{name}")
        definition = _MethodDefinition(name.encode(), start, _METH_FASTCALL)
        entries[name] = new_function(ctypes.addressof(definition), None, None)
        # Never freed: as Python exits, it reads the definition to destroy the function.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))
    engine.detach()  # never unloaded: other threads may be in a kernel while Python exits
    return entries
