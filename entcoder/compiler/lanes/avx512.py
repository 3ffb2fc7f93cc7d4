"""The lane operations with AVX-512 VBMI2, where each is an instruction or two."""

from typing import Any

from entcoder.compiler.decorators import Operand, call, inline, primitive
from entcoder.compiler.integers import popcount
from entcoder.compiler.spans import Span, View, u8, u16, u32
from entcoder.compiler.vectors import (
    Vector,
    astype,
    load,
    permutation,
    splat,
    store,
    to_bits,
    to_mask,
    where,
)


@primitive(Vector)
def _permute(builder: Any, table: Operand, indices: Operand) -> Operand:
    name = "llvm.x86.avx512.permvar.qi.512"
    return Operand(table.type, call(builder, name, table.type.llvm, table.value, indices.value))


@primitive(Vector)
def _permute_pair(builder: Any, low: Operand, high: Operand, indices: Operand) -> Operand:
    name = "llvm.x86.avx512.vpermi2var.qi.512"
    found = call(builder, name, low.type.llvm, low.value, indices.value, high.value)
    return Operand(low.type, found)


# Both of these keep the other lanes instead of zeroing them: on Zen 4 and 5 the zeroing forms
# wait for whatever their destination register held.
@primitive(Vector)
def _expand(builder: Any, source: Operand, mask: Operand, rest: Operand) -> Operand:
    name = f"llvm.x86.avx512.mask.expand.{source.type.suffix}"
    spread = call(builder, name, source.type.llvm, source.value, rest.value, mask.value)
    return Operand(source.type, spread)


@primitive(Vector)
def _compress(builder: Any, source: Operand, mask: Operand) -> Operand:
    name = f"llvm.x86.avx512.mask.compress.{source.type.suffix}"
    packed = call(builder, name, source.type.llvm, source.value, source.value, mask.value)
    return Operand(source.type, packed)


@inline
def lookup(table: View[u8], indices: Vector, size: int) -> Vector:
    if size <= 64:
        return _permute(load(table, 0, 64), indices)
    low = _permute_pair(load(table, 0, 64), load(table, 64, 64), indices)
    if size == 128:
        return low
    high = _permute_pair(load(table, 128, 64), load(table, 192, 64), indices)
    return where(indices >= 128, high, low)


@inline
def merge(bits: int, zeros: View[u8], ones: View[u8]) -> Vector:
    mask, first = to_mask(bits, 64), load(zeros, 0, 64)
    return _expand(load(ones, 0, 64), mask, _expand(first, ~mask, first))


@inline
def split(bits: int, source: View[u8], zeros: Span[u8], ones: Span[u8]) -> None:
    mask, values = to_mask(bits, 64), load(source, 0, 64)
    store(zeros, 0, _compress(values, ~mask))
    store(ones, 0, _compress(values, mask))


GROUP = 16
_reverse = permutation(range(15, -1, -1))


@inline
def pop_words(states: Span[u32], words: View[u16]) -> int:
    state = load(states, 0, 16)
    low = (state >> 16) == 0
    popped = _expand(astype(_reverse(load(words, 0, 16)), u32), low, splat(0, u32, 16))
    store(states, 0, where(low, (state << 16) | popped, state))
    return popcount(to_bits(low))


@inline
def push_words(mask: Vector, vector: Vector, words: Span[u16]) -> None:
    store(words, 0, astype(_compress(_reverse(vector), _reverse(mask)), u16))
