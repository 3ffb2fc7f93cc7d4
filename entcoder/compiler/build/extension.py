"""The extension's `PyInit` function, in IR.

It makes a submodule for each instruction set that the CPU can run, and fills it with that set's
exports. `entcoder.native` chooses among them.
"""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from entcoder.compiler.build.exports import Exports
from entcoder.compiler.build.machine_code import object_code
from entcoder.compiler.build.platforms import Platform

_I8, _I32, _I64 = (ir.IntType(bits) for bits in (8, 32, 64))
POINTER = _I8.as_pointer()
#: A built-in function in the METH_FASTCALL convention: its module, its arguments, their number.
WRAPPER = ir.FunctionType(POINTER, [POINTER, POINTER.as_pointer(), _I64])
_FASTCALL, _STABLE_ABI = 0x80, 3

_EBX, _ECX = 1, 2
#: The leaf of the `cpuid` instruction, the register and the bit that announce each feature.
X86_FEATURES = {
    "fma": (1, _ECX, 12),
    "movbe": (1, _ECX, 22),
    "popcnt": (1, _ECX, 23),
    "xsave": (1, _ECX, 27),  # and the operating system uses it
    "avx": (1, _ECX, 28),
    "f16c": (1, _ECX, 29),
    "bmi": (7, _EBX, 3),
    "avx2": (7, _EBX, 5),
    "bmi2": (7, _EBX, 8),
    "avx512f": (7, _EBX, 16),
    "avx512dq": (7, _EBX, 17),
    "avx512cd": (7, _EBX, 28),
    "avx512bw": (7, _EBX, 30),
    "avx512vl": (7, _EBX, 31),
    "avx512vbmi": (7, _ECX, 1),
    "avx512vbmi2": (7, _ECX, 6),
    "avx512vpopcntdq": (7, _ECX, 14),
    "lzcnt": (0x80000001, _ECX, 5),
}
#: The registers that the operating system must save between threads, as `xgetbv` reports them.
_SAVED_REGISTERS = {"avx": 0x06, "avx512f": 0xE6}


def module_definition(exports: dict[str, Exports], platform: Platform) -> bytes:
    """The object file. `exports` is by the name of the instruction set."""
    module = ir.Module()
    start = ir.Function(module, ir.FunctionType(POINTER, []), "PyInit__kernels")
    builder = ir.IRBuilder(start.append_basic_block())
    failed = start.append_basic_block()
    ir.IRBuilder(failed).ret(POINTER(None))

    def python(name: str, result: Any, *arguments: Any) -> Any:
        """Call CPython, which reports a failure as a null pointer or as -1."""
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = module.globals.get(name) or ir.Function(module, signature, name)
        value = builder.call(function, arguments)
        fine = start.append_basic_block()
        failure = POINTER(None) if result == POINTER else _I32(-1)
        builder.cbranch(builder.icmp_unsigned("==", value, failure), failed, fine)
        builder.position_at_end(fine)
        return value

    extension = python("PyModule_Create2", POINTER, _py_module_def(module), _I32(_STABLE_ABI))
    for instruction_set in platform.instruction_sets:
        name, next_set = instruction_set.name, start.append_basic_block()
        _require(builder, instruction_set.features, otherwise=next_set)
        submodule = python("PyModule_New", POINTER, text(module, name))
        python(
            "PyModule_AddFunctions", _I32, submodule, _py_method_defs(module, name, exports[name])
        )
        for constant, value in exports[name].items():
            if isinstance(value, int):
                number = python("PyLong_FromLongLong", POINTER, _I64(value))
                python("PyModule_AddObject", _I32, submodule, text(module, constant), number)
        python("PyModule_AddObject", _I32, extension, text(module, name), submodule)
        builder.branch(next_set)
        builder.position_at_end(next_set)
    builder.ret(extension)

    if platform.is_windows:  # code that uses floats refers to this, which a C library would define
        ir.GlobalVariable(module, _I32, "_fltused").initializer = _I32(0)
    bitcode = llvm.parse_assembly(str(module)).as_bitcode()
    return object_code(bitcode, platform, platform.instruction_sets[-1])


def _require(builder: Any, features: tuple[str, ...], otherwise: Any) -> None:
    """Go on only if the CPU has each feature. `xsave` comes first, as `xgetbv` needs it."""

    def require_bits(word: Any, bits: int) -> None:
        present = builder.append_basic_block()
        missing = builder.and_(builder.not_(word), _I32(bits))
        builder.cbranch(builder.icmp_unsigned("==", missing, _I32(0)), present, otherwise)
        builder.position_at_end(present)

    def ask(instruction: str, outputs: str, leaf: int) -> Any:
        registers = [f"={{{name}}}" for name in outputs.split()]
        signature = ir.FunctionType(ir.LiteralStructType([_I32] * len(registers)), [_I32, _I32])
        constraints = ",".join([*registers, "{eax}", "{ecx}"])
        return builder.asm(signature, instruction, constraints, [_I32(leaf), _I32(0)], True)

    answers: dict[int, Any] = {}  # in a virtual machine, each question takes many microseconds
    for feature in features:
        leaf, register, bit = X86_FEATURES[feature]
        answers[leaf] = answers.get(leaf) or ask("cpuid", "eax ebx ecx edx", leaf)
        require_bits(builder.extract_value(answers[leaf], register), 1 << bit)
        if feature in _SAVED_REGISTERS:
            saved = builder.extract_value(ask("xgetbv", "eax edx", 0), 0)
            require_bits(saved, _SAVED_REGISTERS[feature])


def _py_module_def(module: Any) -> Any:
    null = POINTER(None)
    head = [_I64(1), null, null, _I64(0), null]  # PyModuleDef_HEAD_INIT
    fields = [*head, text(module, "_kernels"), null, _I64(-1), null, null, null, null, null]
    return _variable(module, ir.Constant.literal_struct(fields))


def _py_method_defs(module: Any, instruction_set: str, exports: Exports) -> Any:
    rows = []
    for name, export in exports.items():
        if isinstance(export, str):
            wrapper = ir.Function(module, WRAPPER, f"{instruction_set}.python.{name}")
            fields = text(module, name), wrapper.bitcast(POINTER), _I32(_FASTCALL), POINTER(None)
            rows.append(ir.Constant.literal_struct(fields))
    return _variable(module, ir.Constant.literal_array([*rows, rows[0].type(None)]))


def text(module: Any, string: str) -> Any:
    """A pointer to a C string."""
    data = bytearray(string.encode() + b"\0")
    return _variable(module, ir.ArrayType(_I8, len(data))(data))


def _variable(module: Any, value: Any) -> Any:
    variable = ir.GlobalVariable(module, value.type, module.get_unique_name("data"))
    variable.initializer, variable.linkage = value, "private"
    return variable.bitcast(POINTER)
