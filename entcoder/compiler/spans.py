"""Spans: a pointer and a length, the only kind of memory that kernels see.

Unlike Numba's arrays they have no reference counts and no negative indices, and every element
reads as an int64 or a float64. Kernel arithmetic therefore has one integer type, and never meets
Numba's rule that turns a mix of signed and unsigned into a float.
"""

import hashlib
import operator
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, overload

import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.np.numpy_support import from_dtype

from entcoder.compiler.decorators import (
    I1,
    I8,
    I64,
    Operand,
    SpanType,
    as_int64,
    call,
    convert,
    inline,
    llvm_type,
    primitive,
)

u8 = np.uint8
u16 = np.uint16
u32 = np.uint32
u64 = np.uint64
i8 = np.int8
i32 = np.int32
i64 = np.int64
f32 = np.float32
f64 = np.float64
Element_co = TypeVar("Element_co", bound=np.generic, covariant=True)
Self = TypeVar("Self")
numba_api: Any = extending


class View(Protocol[Element_co]):
    """Elements that a kernel only reads. `view[a:b]` is cut off at the end of `view`."""

    def __len__(self) -> int: ...
    @overload
    def __getitem__(self: "View[np.integer[Any]]", index: int) -> int: ...
    @overload
    def __getitem__(self: "View[np.floating[Any]]", index: int) -> float: ...
    @overload
    def __getitem__(self: Self, index: slice) -> Self: ...
    @property
    def _element(self) -> Element_co: ...


class Span(View[Element_co], Protocol[Element_co]):
    """Elements that a kernel may write. A store keeps the low bits of its value."""

    def __setitem__(self, index: int, value: float) -> None: ...


def model_as_llvm_value(kind: type) -> None:
    """Have Numba hold values of this type as one LLVM value, of the type `kind.llvm`."""
    numba_api.register_model(kind)(
        lambda manager, instance: numba_api.models.PrimitiveModel(manager, instance, instance.llvm)
    )


model_as_llvm_value(SpanType)


def element_of(dtype: Any) -> Any:
    return from_dtype(np.dtype(dtype))


def make_span(builder: Any, element: Any, start: Any, length: Any) -> Operand:
    kind = SpanType(element)
    value = builder.insert_value(kind.llvm(None), builder.bitcast(start, I8.as_pointer()), 0)
    return Operand(kind, builder.insert_value(value, length, 1))


def address(builder: Any, span: Operand, index: Any, kind: Any) -> Any:
    """A pointer to an LLVM `kind` at element `index` of the span."""
    distance = builder.mul(index, I64(span.type.element.bitwidth // 8))
    start = builder.gep(builder.extract_value(span.value, 0), [distance])
    return builder.bitcast(start, kind.as_pointer())


def _widest(element: Any) -> Any:
    return types.float64 if isinstance(element, types.Float) else types.int64


@primitive(int)
def _length(builder: Any, span: Operand) -> Operand:
    return Operand(types.int64, builder.extract_value(span.value, 1))


@primitive(int)
def _get(builder: Any, span: Operand, index: Operand) -> Operand:
    element = span.type.element
    if isinstance(index.type, types.SliceType):
        start, stop = (builder.extract_value(index.value, field) for field in (0, 1))
        stop = call(builder, "llvm.smin.i64", I64, stop, builder.extract_value(span.value, 1))
        first = address(builder, span, start, I8)
        return make_span(builder, element, first, builder.sub(stop, start))
    pointer = address(builder, span, as_int64(builder, index), llvm_type(element))
    value = builder.load(pointer, align=1)
    return Operand(_widest(element), convert(builder, value, element, _widest(element)))


@primitive(None)
def _set(builder: Any, span: Operand, index: Operand, value: Operand) -> None:
    element = span.type.element
    pointer = address(builder, span, as_int64(builder, index), llvm_type(element))
    builder.store(convert(builder, value.value, value.type, element), pointer, align=1)


def bind(function: Any, kind: type, implementation: Any, arity: int) -> None:
    """Have an operator or builtin call a primitive when its first operand is a `kind`."""

    def typer(*operands: Any) -> Any:
        if isinstance(operands[0], kind):
            return implementation._defn(None, *operands)[0].return_type
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        generate = implementation._defn(None, *signature.args)[1]
        return generate(context, builder, signature, values)

    typers = {1: lambda a: typer(a), 2: lambda a, b: typer(a, b), 3: lambda a, b, c: typer(a, b, c)}
    numba_api.type_callable(function)(lambda _context: typers[arity])
    numba_api.lower_builtin(function, kind, *[types.Any] * (arity - 1))(lower)


bind(len, SpanType, _length, 1)
bind(operator.getitem, SpanType, _get, 2)
bind(operator.setitem, SpanType, _set, 3)


@primitive(Span[Any])
def _stack(builder: Any, dtype: Operand, length: Operand) -> Operand:
    """A constant number of uninitialised elements, which live until the caller returns."""
    element = dtype.type.instance_type
    kind = ir.ArrayType(llvm_type(element), length.literal)
    with builder.goto_entry_block():
        start = builder.alloca(kind)
    start.align = 64
    return make_span(builder, element, start, I64(length.literal))


@primitive(Span[Any])
def _recast(builder: Any, span: Operand, dtype: Operand) -> Operand:
    """The same memory as elements of another type. No alignment is needed."""
    element = dtype.type.instance_type
    size = builder.mul(builder.extract_value(span.value, 1), I64(span.type.element.bitwidth // 8))
    length = builder.ashr(size, I64((element.bitwidth // 8).bit_length() - 1))
    return make_span(builder, element, builder.extract_value(span.value, 0), length)


stack: Callable[[type[Element_co], int], Span[Element_co]] = _stack
recast: Callable[[View[Any], type[Element_co]], Span[Element_co]] = _recast


@primitive(int)
def misalignment(builder: Any, span: Operand) -> Operand:
    """How many bytes lie between the start of the span and the next cache line."""
    start = builder.ptrtoint(builder.extract_value(span.value, 0), I64)
    return Operand(types.int64, builder.and_(builder.neg(start), I64(63)))


def constant(table: npt.NDArray[Element_co]) -> Callable[[], View[Element_co]]:
    """Build a table into the object code. Kernels call the result to get a view of it."""
    data = bytearray(table.tobytes())
    name = f"table_{hashlib.sha256(data).hexdigest()[:16]}"

    @primitive(View[Any])
    def view(builder: Any) -> Operand:
        if name not in builder.module.globals:
            made = cgutils.global_constant(builder.module, name, ir.ArrayType(I8, len(data))(data))
            made.align, made.linkage = 64, "linkonce_odr"
        start = builder.module.globals[name]
        return make_span(builder, element_of(table.dtype), start, I64(table.size))

    return view


@primitive(None)
def copy(builder: Any, target: Operand, source: Operand) -> None:
    """Copy all of `source` to the start of `target`. They may overlap."""
    size = builder.mul(
        builder.extract_value(source.value, 1), I64(source.type.element.bitwidth // 8)
    )
    starts = (builder.extract_value(span.value, 0) for span in (target, source))
    call(builder, "llvm.memmove.p0.p0.i64", ir.VoidType(), *starts, size, I1(0))


@primitive(None)
def prefetch(builder: Any, span: Operand, index: Operand) -> None:
    """Start fetching an element's cache line. Any index is safe."""
    pointer = address(builder, span, as_int64(builder, index), I8)
    read, keep, data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
    call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, read, keep, data)


@inline
def fill(span: Span[Any], value: float) -> None:
    for index in range(len(span)):
        span[index] = value
