"""Wraps an entry as a CPython built-in function, using only the stable ABI.

The wrapper borrows each span through the buffer protocol. So a kernel always gets the true
length of its memory, and Python never handles an address.
"""

import typing
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from entcoder.compiler.build.extension import POINTER, WRAPPER, text
from entcoder.compiler.decorators import I32, I64, Entry, SpanType, call
from entcoder.compiler.spans import Span, make_span

_PY_BUFFER = ir.LiteralStructType([POINTER, POINTER, I64, I64, ir.ArrayType(I64, 6)])
_START, _BYTES, _ITEM_SIZE = 0, 2, 3  # its fields `buf`, `len` and `itemsize`
_WRITABLE, _CONTIGUOUS = 1, 8  # PyBUF_WRITABLE and PyBUF_ND
_VOID = ir.VoidType()


def add_wrapper(module: Any, name: str, entry: Entry) -> None:
    wrapper = ir.Function(module, WRAPPER, f"python.{name}")
    _, arguments, count = wrapper.args
    builder = ir.IRBuilder(wrapper.append_basic_block())
    borrowed: list[Any] = []

    def release_and_return(result: Any) -> None:
        for buffer in borrowed:
            call(builder, "PyBuffer_Release", _VOID, buffer)
        builder.ret(result)

    def fail_if(condition: Any, complaint: str | None = None) -> None:
        """Without a complaint, CPython has set the exception already."""
        with builder.if_then(condition, likely=False):
            if complaint:
                message = text(module, f"{name} {complaint}")
                call(builder, "PyErr_SetString", _VOID, builder.load(_type_error(module)), message)
            release_and_return(POINTER(None))

    def borrow(argument: Any, parameter: str, element: Any) -> Any:
        buffer = cgutils.alloca_once(builder, _PY_BUFFER)
        flags = _CONTIGUOUS | (_WRITABLE if _is_written(entry.annotations[parameter]) else 0)
        status = call(builder, "PyObject_GetBuffer", I32, argument, buffer, I32(flags))
        fail_if(builder.icmp_signed("!=", status, I32(0)))
        borrowed.append(buffer)
        start, size, item_size = (
            builder.load(builder.gep(buffer, [I32(0), I32(field)]))
            for field in (_START, _BYTES, _ITEM_SIZE)
        )
        wanted = I64(element.bitwidth // 8)
        fail_if(builder.icmp_signed("!=", item_size, wanted), f"needs {parameter} to be {element}")
        return make_span(builder, element, start, builder.udiv(size, wanted)).value

    def number(argument: Any, kind: Any) -> Any:
        if kind == types.float64:
            value = call(builder, "PyFloat_AsDouble", ir.DoubleType(), argument)
        else:
            value = call(builder, "PyLong_AsLongLong", I64, argument)
        fail_if(cgutils.is_not_null(builder, call(builder, "PyErr_Occurred", POINTER)))
        return value

    kinds, values = entry.signature.args, []
    fail_if(builder.icmp_signed("!=", count, I64(len(kinds))), f"takes {len(kinds)} arguments")
    for position, (parameter, kind) in enumerate(zip(entry.annotations, kinds, strict=False)):
        argument = builder.load(builder.gep(arguments, [I64(position)]))
        is_span = isinstance(kind, SpanType)
        values.append(
            borrow(argument, parameter, kind.element) if is_span else number(argument, kind)
        )

    # An entry that writes nothing only measures, mostly a sample. That takes less time than waiting
    # for another thread to give the GIL back, so it keeps the GIL.
    is_long = any(map(_is_written, entry.annotations.values()))
    thread = call(builder, "PyEval_SaveThread", POINTER) if is_long else None
    result = builder.call(entry.declare(module), values)
    if thread:
        call(builder, "PyEval_RestoreThread", _VOID, thread)
    box = "PyLong_FromLongLong" if result.type == I64 else "PyFloat_FromDouble"
    release_and_return(call(builder, box, POINTER, result))


def _type_error(module: Any) -> Any:
    name = "PyExc_TypeError"
    return module.globals.get(name) or ir.GlobalVariable(module, POINTER, name)


def _is_written(annotation: Any) -> bool:
    return typing.get_origin(annotation) is Span


def stub_signature(entry: Entry) -> str:
    *parameters, (_, result) = (
        (name, _stub_type(kind)) for name, kind in entry.annotations.items()
    )
    listed = [f"{name}: {kind}" for name, kind in parameters]
    return f"({', '.join([*listed, '/'] if listed else [])}) -> {result}"


def _stub_type(annotation: Any) -> str:
    if not typing.get_args(annotation):
        return "None" if annotation is type(None) else str(annotation.__name__)
    dtype = typing.get_args(annotation)[0].__name__
    options = [f"NDArray[np.{dtype}]", "memoryview"]
    if dtype == "uint8":
        options += ["bytearray"] if _is_written(annotation) else ["bytearray", "bytes"]
    return " | ".join(options)
