"""The vector type, and every operation on it that LLVM can lower for any CPU by itself.

A vector has a constant number of lanes of one element type. Operators work lane by lane and wrap;
a scalar on the right is spread over the lanes; a comparison gives a mask, which is a vector of
bits. The few operations that have to name a CPU are in `lanes`.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from llvmlite import ir
from numba import types

from entcoder.compiler.decorators import (
    I1,
    I32,
    I64,
    Operand,
    as_int64,
    call,
    convert,
    llvm_type,
    primitive,
)
from entcoder.compiler.spans import address, bind, model_as_llvm_value


class Vector(Protocol):
    def __add__(self, other: "Vector | float") -> "Vector": ...
    def __sub__(self, other: "Vector | float") -> "Vector": ...
    def __mul__(self, other: "Vector | float") -> "Vector": ...
    def __truediv__(self, other: "Vector | float") -> "Vector": ...
    def __and__(self, other: "Vector | int") -> "Vector": ...
    def __or__(self, other: "Vector | int") -> "Vector": ...
    def __xor__(self, other: "Vector | int") -> "Vector": ...
    def __lshift__(self, other: "Vector | int") -> "Vector": ...
    def __rshift__(self, other: "Vector | int") -> "Vector": ...
    def __invert__(self) -> "Vector": ...
    def __lt__(self, other: "Vector | float") -> "Vector": ...
    def __le__(self, other: "Vector | float") -> "Vector": ...
    def __gt__(self, other: "Vector | float") -> "Vector": ...
    def __ge__(self, other: "Vector | float") -> "Vector": ...
    def __eq__(self, other: "Vector | float") -> "Vector": ...  # type: ignore[override]
    def __ne__(self, other: "Vector | float") -> "Vector": ...  # type: ignore[override]


class VectorType(types.Type):
    def __init__(self, element: Any, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        self.llvm = ir.VectorType(llvm_type(element), lanes)
        super().__init__(f"{element}x{lanes}")

    @property
    def suffix(self) -> str:
        """How LLVM's intrinsics spell this type."""
        letter = "f" if isinstance(self.element, types.Float) else "i"
        return f"v{self.lanes}{letter}{self.element.bitwidth}"

    def by_kind(self, unsigned: str, signed: str, real: str) -> str:
        if isinstance(self.element, types.Float):
            return real
        return signed if getattr(self.element, "signed", False) else unsigned


model_as_llvm_value(VectorType)


def pick(builder: Any, value: Any, lanes: Iterable[int], second: Any = None) -> Any:
    """The given lanes of an LLVM vector, or of two laid end to end."""
    chosen = list(lanes)
    return builder.shuffle_vector(value, second or value, ir.VectorType(I32, len(chosen))(chosen))


def _spread(builder: Any, operand: Operand, kind: VectorType) -> Any:
    if isinstance(operand.type, VectorType):
        return operand.value
    lane = convert(builder, operand.value, operand.type, kind.element)
    return pick(builder, builder.insert_element(kind.llvm(None), lane, I32(0)), [0] * kind.lanes)


def _arithmetic(unsigned: str, signed: str, real: str) -> Callable[..., Vector]:
    @primitive(Vector)
    def apply(builder: Any, left: Operand, right: Operand) -> Operand:
        emit = getattr(builder, left.type.by_kind(unsigned, signed, real))
        return Operand(left.type, emit(left.value, _spread(builder, right, left.type)))

    return apply


def _comparison(sign: str) -> Callable[..., Vector]:
    @primitive(Vector)
    def apply(builder: Any, left: Operand, right: Operand) -> Operand:
        emit = getattr(builder, left.type.by_kind("icmp_unsigned", "icmp_signed", "fcmp_ordered"))
        mask = emit(sign, left.value, _spread(builder, right, left.type))
        return Operand(VectorType(types.boolean, left.type.lanes), mask)

    return apply


def _extreme(unsigned: str, signed: str, real: str) -> Callable[..., Vector]:
    @primitive(Vector)
    def apply(builder: Any, left: Operand, right: Operand) -> Operand:
        name = f"llvm.{left.type.by_kind(unsigned, signed, real)}.{left.type.suffix}"
        other = _spread(builder, right, left.type)
        return Operand(left.type, call(builder, name, left.type.llvm, left.value, other))

    return apply


@primitive(Vector)
def _invert(builder: Any, vector: Operand) -> Operand:
    return Operand(vector.type, builder.not_(vector.value))


for _name, _instructions in {
    "add": ("add", "add", "fadd"),
    "sub": ("sub", "sub", "fsub"),
    "mul": ("mul", "mul", "fmul"),
    "truediv": ("", "", "fdiv"),
    "and": ("and_", "and_", ""),
    "or": ("or_", "or_", ""),
    "xor": ("xor", "xor", ""),
    "lshift": ("shl", "shl", ""),
    "rshift": ("lshr", "ashr", ""),
}.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        bind(getattr(operator, _form), VectorType, _arithmetic(*_instructions), 2)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    bind(getattr(operator, _name), VectorType, _comparison(_sign), 2)
bind(operator.invert, VectorType, _invert, 1)

minimum = _extreme("umin", "smin", "minnum")
maximum = _extreme("umax", "smax", "maxnum")


@primitive(Vector)
def splat(builder: Any, value: Operand, dtype: Operand, lanes: Operand) -> Operand:
    kind = VectorType(dtype.type.instance_type, lanes.literal)
    return Operand(kind, _spread(builder, value, kind))


@primitive(Vector)
def load(builder: Any, span: Operand, index: Operand, lanes: Operand) -> Operand:
    kind = VectorType(span.type.element, lanes.literal)
    pointer = address(builder, span, as_int64(builder, index), kind.llvm)
    return Operand(kind, builder.load(pointer, align=1))


@primitive(None)
def store(builder: Any, span: Operand, index: Operand, vector: Operand) -> None:
    """Write the vector's bytes from element `index` on, whatever the span's element type."""
    pointer = address(builder, span, as_int64(builder, index), vector.type.llvm)
    builder.store(vector.value, pointer, align=1)


@primitive(Vector)
def gather(builder: Any, span: Operand, indices: Operand) -> Operand:
    """span[index] in each lane."""
    kind = VectorType(span.type.element, indices.type.lanes)
    found = kind.llvm(None)
    for lane in map(I32, range(kind.lanes)):
        index = Operand(indices.type.element, builder.extract_element(indices.value, lane))
        pointer = address(builder, span, as_int64(builder, index), kind.llvm.element)
        found = builder.insert_element(found, builder.load(pointer, align=1), lane)
    return Operand(kind, found)


@primitive(Vector)
def with_lane(builder: Any, vector: Operand, lane: Operand, value: Operand) -> Operand:
    """The vector with one lane replaced. Cheap once loops are unrolled and `lane` is constant."""
    element = convert(builder, value.value, value.type, vector.type.element)
    return Operand(vector.type, builder.insert_element(vector.value, element, lane.value))


@primitive(Vector)
def astype(builder: Any, vector: Operand, dtype: Operand) -> Operand:
    """Each lane's value as another type: widened, cut to its low bits, or to and from float."""
    kind = VectorType(dtype.type.instance_type, vector.type.lanes)
    return Operand(kind, convert(builder, vector.value, vector.type.element, kind.element))


@primitive(Vector)
def reinterpret(builder: Any, vector: Operand, dtype: Operand) -> Operand:
    """The same bytes as lanes of another type."""
    element = dtype.type.instance_type
    lanes = vector.type.lanes * vector.type.element.bitwidth // element.bitwidth
    kind = VectorType(element, lanes)
    return Operand(kind, builder.bitcast(vector.value, kind.llvm))


@primitive(Vector)
def join(builder: Any, low: Operand, high: Operand) -> Operand:
    kind = VectorType(low.type.element, 2 * low.type.lanes)
    return Operand(kind, pick(builder, low.value, range(kind.lanes), high.value))


@primitive(Vector)
def part(builder: Any, vector: Operand, first: Operand, lanes: Operand) -> Operand:
    """A constant range of the lanes."""
    chosen = range(first.literal, first.literal + lanes.literal)
    return Operand(
        VectorType(vector.type.element, len(chosen)), pick(builder, vector.value, chosen)
    )


def permutation(lanes: Iterable[int]) -> Callable[[Vector], Vector]:
    """A function that gives these lanes of a vector, in this order."""
    chosen = list(lanes)

    @primitive(Vector)
    def permute(builder: Any, vector: Operand) -> Operand:
        kind = VectorType(vector.type.element, len(chosen))
        return Operand(kind, pick(builder, vector.value, chosen))

    return permute


@primitive(Vector)
def where(builder: Any, mask: Operand, chosen: Operand, other: Operand) -> Operand:
    """`chosen` in the lanes that the mask sets, else `other`, which may be a scalar."""
    rest = _spread(builder, other, chosen.type)
    return Operand(chosen.type, builder.select(mask.value, chosen.value, rest))


@primitive(int)
def to_bits(builder: Any, mask: Operand) -> Operand:
    """A mask as an integer, with lane 0 as its lowest bit."""
    bits = builder.bitcast(mask.value, ir.IntType(mask.type.lanes))
    return Operand(types.int64, builder.zext(bits, I64))


@primitive(Vector)
def to_mask(builder: Any, bits: Operand, lanes: Operand) -> Operand:
    low_bits = builder.trunc(as_int64(builder, bits), ir.IntType(lanes.literal))
    mask = builder.bitcast(low_bits, ir.VectorType(I1, lanes.literal))
    return Operand(VectorType(types.boolean, lanes.literal), mask)


@primitive(Vector)
def count_ones(builder: Any, vector: Operand) -> Operand:
    name = f"llvm.ctpop.{vector.type.suffix}"
    return Operand(vector.type, call(builder, name, vector.type.llvm, vector.value))


@primitive(Vector)
def bit_lengths(builder: Any, vector: Operand) -> Operand:
    """Of lanes that are not negative."""
    kind, value = vector.type, vector.value
    if kind.element.bitwidth == 32:
        # AVX2 cannot count zeros, but a float's exponent does. With its second bit cleared, a
        # number cannot round up to the next power of two.
        sparse = builder.and_(value, builder.not_(builder.lshr(value, kind.llvm(1))))
        real = builder.bitcast(convert(builder, sparse, types.int32, types.float32), kind.llvm)
        length = builder.sub(builder.lshr(real, kind.llvm(23)), kind.llvm(126))
        name = f"llvm.smax.{kind.suffix}"
        return Operand(kind, call(builder, name, kind.llvm, length, kind.llvm(0)))
    zeros = call(builder, f"llvm.ctlz.{kind.suffix}", kind.llvm, value, I1(0))
    return Operand(kind, builder.sub(kind.llvm(kind.element.bitwidth), zeros))


def _reduction(operation: str) -> Callable[[Vector], int]:
    @primitive(int)
    def apply(builder: Any, vector: Operand) -> Operand:
        name = f"llvm.vector.reduce.{operation}.{vector.type.suffix}"
        value = call(builder, name, vector.type.llvm.element, vector.value)
        return Operand(types.int64, convert(builder, value, vector.type.element, types.int64))

    return apply


total = _reduction("add")  # of integer lanes, wrapped to their type
least = _reduction("umin")  # of unsigned lanes
