"""Compiles one kernel module: `python -m entcoder.kernels.base.compiler MODULE > object`.

`entcoder.native` runs this with the target CPU in the environment. The output is a line that names
the entries, then an object file.
"""

import importlib
import sys
import typing
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import config

from entcoder.kernels.base.binding import Parameter, add_wrapper
from entcoder.kernels.base.spans import Span, SpanType, element_of

_SCALARS = {int: types.int64, float: types.float64, type(None): types.none}
_PREFIX = "entry_"


def _parameter(annotation: Any) -> Parameter:
    if annotation in _SCALARS:
        return Parameter(_SCALARS[annotation])
    (dtype,) = typing.get_args(annotation)
    return Parameter(SpanType(element_of(dtype)), typing.get_origin(annotation) is Span)


def _translate(entries: dict[str, Any]) -> Any:
    """One LLVM module that holds every entry, what it calls, and its wrapper."""
    wrappers = ir.Module()
    linked = llvm.parse_assembly("")
    for name, function in entries.items():
        annotations = typing.get_type_hints(function.py_func)
        result = _SCALARS[annotations.pop("return")]
        parameters = [_parameter(annotation) for annotation in annotations.values()]
        signature = result(*(parameter.type for parameter in parameters))
        function.compile(signature)
        compiled = function.overloads[signature.args]
        add_wrapper(wrappers, _PREFIX + name, compiled, parameters)
        # Numba promises LLVM that integers never overflow; in a kernel they wrap.
        code = llvm.parse_assembly(compiled.library.get_llvm_str().replace(" nsw ", " "))
        for symbol in (*code.functions, *code.global_variables):
            if not symbol.is_declaration and symbol.linkage == llvm.Linkage.external:
                symbol.linkage = "weak_odr"  # one entry may also be called by another
        linked.link_in(code)
    linked.link_in(llvm.parse_assembly(str(wrappers)))
    return linked


def _target_machine() -> Any:
    settings: Any = config
    # MCJIT wants ELF everywhere but on macOS; `jit=True` arranges that.
    return llvm.Target.from_default_triple().create_target_machine(
        settings.CPU_NAME, settings.CPU_FEATURES, opt=3, reloc="pic", jit=True
    )


def compile_module(name: str) -> bytes:
    source = importlib.import_module(name)
    entries = {
        key: value
        for key, value in vars(source).items()
        if getattr(value, "is_entry", False) and value.__module__ == name
    }
    module = _translate(entries)
    # Once only the wrappers are visible, all that Numba added for Python's sake is dead code.
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and not symbol.name.startswith(_PREFIX):
            symbol.linkage = "internal"
    machine = _target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    module.verify()
    return " ".join(entries).encode() + b"\n" + bytes(machine.emit_object(module))


if __name__ == "__main__":
    sys.stdout.buffer.write(compile_module(sys.argv[1]))
