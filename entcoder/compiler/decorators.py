"""The decorators that make kernel code: `entry`, `routine`, `inline` and `primitive`."""

import inspect
import typing
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel.registry import default_manager
from numba.core.errors import TypingError
from numba.extending import intrinsic
from numba.np.numpy_support import from_dtype

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

I1, I8, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))

_njit: Any = numba.njit
_intrinsic: Any = intrinsic
# No reference counts, no Python wrappers, and no exception on division by zero.
_BARE = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def routine(function: F) -> F:
    """A function that other kernel code can call."""
    return cast(F, _njit(function, error_model="numpy", **_BARE))


def inline(function: F) -> F:
    """A routine that is always merged into its caller, so its vectors stay in registers."""
    return cast(F, _njit(function, error_model="numpy", forceinline=True, **_BARE))


class Entry:
    """A function with a symbol of its own, which Python and other kernel modules can call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.annotations = function, typing.get_type_hints(function)
        *parameters, result = map(_numba_type, self.annotations.values())
        self.signature = result(*parameters)

    def declare(self, module: Any) -> Any:
        """Its LLVM function. One that returns None gives 0."""
        result = ir.DoubleType() if self.signature.return_type == types.float64 else I64
        kind = ir.FunctionType(result, [*map(llvm_type, self.signature.args)])
        name = f"kernel.{self.function.__module__}.{self.function.__name__}"
        return cgutils.get_or_insert_function(module, kind, name)

    def call(self, builder: Any, *operands: "Operand") -> "Operand | None":
        values = []
        for operand, kind in zip(operands, self.signature.args, strict=True):
            if isinstance(kind, types.Number):
                values.append(convert(builder, operand.value, operand.type, kind))
            elif operand.type == kind:
                values.append(operand.value)
            else:
                raise TypingError(f"{self.function.__name__} takes {kind}, not {operand.type}")
        result, kind = (
            builder.call(self.declare(builder.module), values),
            self.signature.return_type,
        )
        return None if kind == types.none else Operand(kind, result)


def entry(function: F) -> F:
    """A function that is compiled once, in its own module. Its annotations are its signature.

    Parameters are `View[...]`, `Span[...]`, `int` or `float`; it returns `int`, `float` or None.
    """
    described = Entry(function)

    def emit(builder: Any, *operands: Operand) -> Operand | None:
        return described.call(builder, *operands)

    names = ["builder", *inspect.signature(function).parameters]
    parameters = [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names
    ]
    emit.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    caller: Any = primitive(None)(emit)
    caller.entry = described
    return cast(F, caller)


def _numba_type(annotation: Any) -> Any:
    scalars = {int: types.int64, float: types.float64, type(None): types.none}
    if annotation in scalars:
        return scalars[annotation]
    return SpanType(from_dtype(np.dtype(*typing.get_args(annotation))))


class SpanType(types.Type):
    """Numba's type for what `spans` defines: a pointer and a length."""

    def __init__(self, element: Any) -> None:
        self.element = element
        self.llvm = ir.LiteralStructType([I8.as_pointer(), I64])
        super().__init__(f"span[{element}]")


class Operand(NamedTuple):
    """A value while code is being emitted: its Numba type and its LLVM value."""

    type: Any
    value: Any

    @property
    def literal(self) -> int:
        """The value of an integer that is known at compile time."""
        if not isinstance(self.type, types.IntegerLiteral):
            raise TypingError(f"expected a constant integer, not {self.type}")
        return int(self.type.literal_value)


def primitive(result: type[T] | None) -> Callable[[Callable[..., Any]], Callable[..., T]]:
    """Turn `emit(builder, *operands) -> Operand | None` into a function that kernels can call.

    `result` is for the reader and for mypy. Numba learns the exact type from a dry run of `emit`.
    """

    def define(emit: Callable[..., Any]) -> Callable[..., T]:
        def typer(_context: Any, *kinds: Any) -> Any:
            def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
                made = emit(builder, *map(Operand, kinds, values))
                return context.get_dummy_value() if made is None else made.value

            return _dry_run(emit, kinds)(*kinds), generate

        typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        typer.__name__ = emit.__name__
        return cast(Callable[..., T], _intrinsic(prefer_literal=True)(typer))

    return define


def _dry_run(emit: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    parameters = [llvm_type(kind) for kind in kinds]
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), parameters), "dry_run")
    made = emit(ir.IRBuilder(function.append_basic_block()), *map(Operand, kinds, function.args))
    return types.none if made is None else made.type


def llvm_type(kind: Any) -> Any:
    return default_manager[kind].get_value_type()


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call an LLVM intrinsic or an outside function by name."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments)


def convert(builder: Any, value: Any, source: Any, target: Any) -> Any:
    """Cast a scalar, or each lane of a vector, between Numba's number types as C would."""
    kind = llvm_type(target)
    if isinstance(value.type, ir.VectorType):
        kind = ir.VectorType(kind, value.type.count)
    if value.type == kind:
        return value
    grows = getattr(source, "bitwidth", 1) < target.bitwidth
    signed = getattr(source, "signed", False)
    match isinstance(source, types.Float), isinstance(target, types.Float):
        case True, True:
            method = "fpext" if grows else "fptrunc"
        case True, False:
            method = "fptosi" if target.signed else "fptoui"
        case False, True:
            method = "sitofp" if signed else "uitofp"
        case _:
            method = ("sext" if signed else "zext") if grows else "trunc"
    return getattr(builder, method)(value, kind)


def as_int64(builder: Any, number: Operand) -> Any:
    return convert(builder, number.value, number.type, types.int64)
