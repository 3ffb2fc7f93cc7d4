"""Wraps a compiled entry as a CPython built-in function.

The wrapper borrows each span through the buffer protocol and releases the GIL. So a kernel always
gets the true length of its memory, Python never handles an address, and a call costs a tenth of
one through ctypes. It uses only CPython's stable ABI.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from entcoder.kernels.base.jit import I8, I32, I64, call
from entcoder.kernels.base.spans import SpanType, make_span

OBJECT = I8.as_pointer()
_PY_BUFFER = ir.LiteralStructType([OBJECT, OBJECT, I64, ir.ArrayType(I64, 7)])  # buf, obj, len, ...
_VOID = ir.VoidType()


class Parameter(NamedTuple):
    type: Any
    writable: bool = False


def add_wrapper(module: Any, name: str, compiled: Any, parameters: Sequence[Parameter]) -> None:
    """Define `name(self, arguments, count)`, in the METH_FASTCALL convention."""
    signature = ir.FunctionType(OBJECT, [OBJECT, OBJECT.as_pointer(), I64])
    wrapper = ir.Function(module, signature, name)
    _, arguments, count = wrapper.args
    builder = ir.IRBuilder(wrapper.append_basic_block())
    buffers = [builder.alloca(_PY_BUFFER) for _ in parameters]
    borrowed: list[Any] = []

    def release_and_return(result: Any) -> None:
        for buffer in borrowed:
            call(builder, "PyBuffer_Release", _VOID, buffer)
        builder.ret(result)

    with builder.if_then(builder.icmp_signed("!=", count, I64(len(parameters))), likely=False):
        call(builder, "PyErr_BadArgument", I32)
        builder.ret(OBJECT(None))
    values = []
    for position, (parameter, buffer) in enumerate(zip(parameters, buffers, strict=True)):
        argument = builder.load(builder.gep(arguments, [I64(position)]))
        values.append(_unbox(builder, argument, parameter, buffer))
        error = call(builder, "PyErr_Occurred", OBJECT)
        with builder.if_then(builder.icmp_unsigned("!=", error, OBJECT(None)), likely=False):
            release_and_return(OBJECT(None))
        if isinstance(parameter.type, SpanType):
            borrowed.append(buffer)

    thread = call(builder, "PyEval_SaveThread", OBJECT)
    context = cpu_target.target_context
    _, result = context.call_internal_no_propagate(
        builder, compiled.fndesc, compiled.signature, values
    )
    call(builder, "PyEval_RestoreThread", _VOID, thread)
    release_and_return(_box(builder, result, compiled.signature.return_type))


def _unbox(builder: Any, argument: Any, parameter: Parameter, buffer: Any) -> Any:
    if parameter.type == types.int64:
        return call(builder, "PyLong_AsLongLong", I64, argument)
    if parameter.type == types.float64:
        return call(builder, "PyFloat_AsDouble", ir.DoubleType(), argument)
    # The flags are PyBUF_SIMPLE (0) or PyBUF_WRITABLE (1); both insist on contiguous memory.
    call(builder, "PyObject_GetBuffer", I32, argument, buffer, I32(int(parameter.writable)))
    start, size = (builder.load(builder.gep(buffer, [I32(0), I32(field)])) for field in (0, 2))
    element = parameter.type.element
    return make_span(builder, element, start, builder.udiv(size, I64(element.bitwidth // 8))).value


def _box(builder: Any, result: Any, kind: Any) -> Any:
    if kind == types.float64:
        return call(builder, "PyFloat_FromDouble", OBJECT, result)
    return call(builder, "PyLong_FromLongLong", OBJECT, I64(0) if kind == types.none else result)
