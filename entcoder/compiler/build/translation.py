"""Has Numba translate a unit to LLVM's intermediate representation, the IR."""

import importlib
import os
import sys
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import codegen
from numba.core.registry import cpu_target

from entcoder.compiler.build.exports import Exports
from entcoder.compiler.build.units import Unit
from entcoder.compiler.build.wrappers import add_wrapper, stub_signature
from entcoder.compiler.decorators import Entry, routine


class _Library(codegen.CodeLibrary):
    """Holds a function's IR as Numba wrote it.

    Numba's own library would optimise it and make machine code for this CPU. That is wasted work
    here, and it fails on the instructions of any other CPU.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.modules: list[str] = []
        self.callees: list[Any] = []

    def add_ir_module(self, ir_module: Any) -> None:
        # Numba promises LLVM that integers never overflow (nsw). In a kernel they wrap.
        self.modules.append(str(ir_module).replace(" nsw ", " "))

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Library):  # any other is Numba's runtime, which kernels do without
            self.callees.append(library)

    def finalize(self) -> None:
        self._finalized = True

    def _nothing(self, *_: object) -> int:
        return 0

    get_function = get_pointer_to_function = get_llvm_str = get_asm_str = _nothing


_context: Any = cpu_target.target_context
_context.refresh()  # sets up Numba's runtime, which needs Numba's own library
_context.codegen()._library_class = _Library
_context.codegen().set_env = lambda *_: None


def translate(unit: Unit, instruction_set: str) -> tuple[bytes, Exports]:
    """Bitcode with each entry, its wrapper for Python and all that it inlines or calls."""
    members = vars(_import_for(instruction_set, unit))
    exports: Exports = {f"{unit.namespace}.{name}": int(members[name]) for name in unit.constants}
    boundary, libraries = ir.Module(), []
    for entry in (getattr(member, "entry", None) for member in members.values()):
        if isinstance(entry, Entry) and entry.function.__module__ == unit.module:
            name = f"{unit.namespace}.{entry.function.__name__}"
            libraries.append(_define(boundary, entry))
            add_wrapper(boundary, name, entry)
            exports[name] = stub_signature(entry)

    linked = llvm.parse_assembly(str(boundary))
    for library in libraries:  # the list grows as callees are met
        libraries += [each for each in dict.fromkeys(library.callees) if each not in libraries]
        for text in library.modules:
            part = llvm.parse_assembly(text)
            part.triple, part.data_layout = linked.triple, linked.data_layout
            linked.link_in(part)
    return linked.as_bitcode(), exports


def _import_for(instruction_set: str, unit: Unit) -> Any:
    """`lanes` picks its lowering when it is imported, so a change means importing afresh."""
    if unit.uses_lanes and os.environ.get("ENTCODER_LANES") != instruction_set:
        os.environ["ENTCODER_LANES"] = instruction_set
        for name in list(sys.modules):
            if ".kernels" in name or name.startswith("entcoder.compiler.lanes"):
                del sys.modules[name]
        vars(sys.modules["entcoder.compiler"]).pop("lanes", None)
    return importlib.import_module(unit.module)


def _define(module: Any, entry: Entry) -> Any:
    """Define the entry's symbol, free of Numba's calling convention. Returns Numba's library."""
    dispatcher: Any = routine(entry.function)
    dispatcher.compile(entry.signature)
    compiled = dispatcher.overloads[entry.signature.args]
    function = entry.declare(module)
    function.attributes.add("noinline")  # or its wrapper would hold a second copy
    builder = ir.IRBuilder(function.append_basic_block())
    _, result = _context.call_internal_no_propagate(
        builder, compiled.fndesc, compiled.signature, function.args
    )
    builder.ret(ir.IntType(64)(0) if entry.signature.return_type == types.none else result)
    return compiled.library
