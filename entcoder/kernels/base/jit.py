"""The decorators that make kernel code: `entry`, `routine`, `inline` and `primitive`."""

import inspect
import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel.registry import default_manager
from numba.core.errors import TypingError
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

INSTRUCTION_SET = os.environ.get("ENTCODER_KERNEL_TARGET", "generic")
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


def entry(function: F) -> F:
    """A routine that Python can call. Its annotations are its signature.

    Parameters are `View[...]`, `Span[...]`, `int` or `float`; it returns `int`, `float` or None.
    """
    compiled = routine(function)
    compiled.is_entry = True  # type: ignore[attr-defined]
    return compiled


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
