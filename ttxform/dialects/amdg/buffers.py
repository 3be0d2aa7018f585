"""Accesses to global memory by one base pointer and a tensor of 32-bit offsets, counted in elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.tt.cache_hints import CACHE_HINTS, CacheHintedOp
from ttxform.dialects.tt.memory import MEMORY_SCOPES, MEMORY_SEMANTICS, RMW_KINDS
from ttxform.dialects.tt.types import TRITON_TENSOR, PointerType
from ttxform.dialects.ttg.types import TOKEN, MemDescType
from ttxform.ir.concurrency import AsyncWork, StartsAsync
from ttxform.ir.constraints import I1, I32, tensor_of
from ttxform.ir.effects import Effect, Effects, effects_of
from ttxform.ir.fields import opt_operand_def, result_def, tensor_operand, tensor_result, typed_operand
from ttxform.ir.op import Op, require
from ttxform.ir.properties import enum_prop, int_prop
from ttxform.ir.traits import Atomic, BufferAccess, DirectCopy, SameEncoding
from ttxform.ir.types import TensorType, i1
from ttxform.releases import Spelling

if TYPE_CHECKING:
    from ttxform.ir.op_text import Parts, Reader, Writer

_OFFSETS, _MASK = tensor_of(I32), tensor_of(I1)
_STRIDE = "(`stride` `=` $stride^)?"
_BASE_TYPE = "attr-dict `:` custom<base_type>()"


class BufferOp(Op):
    """Has `ptr` and `offsets`, and perhaps `mask`. A `stride` is a hint, without effect on the result."""

    traits = traits_def(BufferAccess(), SameEncoding())

    @property
    def data_type(self: Any) -> TensorType:
        return self.offsets.type.with_element(self.ptr.type.pointee)

    @classmethod
    def read_base_type(cls, reader: Reader, parts: Parts) -> None:
        if reader.at("tensor"):
            reader.saw_spelling(Spelling.BUFFER_BASE_TYPE.earlier)
            return
        reader.saw_spelling(Spelling.BUFFER_BASE_TYPE)
        start = reader.pos
        reader.check_types(parts.operands[cls._fields["ptr"].index], [reader.stripped(PointerType)], start)
        reader.expect("->")

    def write_base_type(self: Any, writer: Writer) -> str:
        return (
            f" {writer.attribute(self.ptr.type)} ->" if writer.release.has(Spelling.BUFFER_BASE_TYPE) else ""
        )

    def infer_types(self) -> Sequence[Attribute]:
        return [field.constraint.only or self.data_type for field in self.result_fields]

    def verify_(self) -> None:
        data = self.data_type
        for name in ("value", "cmp", "val", "other", "result", "mask"):
            wanted = data.with_element(i1) if name == "mask" else data
            if (value := getattr(self, name, None)) is not None and value.type != wanted:
                require(False, f"needs {wanted} as '{name}', not {value.type}")
        if effects_of(self) & Effect.WRITE_GLOBAL:
            require(
                cast(Any, self).ptr.type.address_space == 1, "writes only through a pointer to global memory"
            )


class BufferCopyOp(BufferOp, CacheHintedOp):
    contiguity = int_prop(default=1)
    # AMD's GPUs have no eviction policy, so nothing is lost where there is no place for one.
    older_properties = ("cache",)


class BufferLoadOp(BufferCopyOp):
    name = "amdg.buffer_load"
    ptr = typed_operand(PointerType)
    offsets = tensor_operand(_OFFSETS)
    stride = opt_operand_def(I32)
    mask = opt_operand_def(_MASK)
    other = opt_operand_def(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_GLOBAL, reads="ptr"))
    syntax = f"""$ptr `[` $offsets `]` (`,` $mask^)? (`,` $other^)? {CACHE_HINTS} {_STRIDE}
        {_BASE_TYPE} type($result)"""


class BufferStoreOp(BufferCopyOp):
    name = "amdg.buffer_store"
    value = tensor_operand(TRITON_TENSOR)
    ptr = typed_operand(PointerType)
    offsets = tensor_operand(_OFFSETS)
    stride = opt_operand_def(I32)
    mask = opt_operand_def(_MASK)
    traits = traits_def(Effects(Effect.WRITE_GLOBAL, writes="ptr"))
    syntax = f"""$value `,` $ptr `[` $offsets `]` (`,` $mask^)? {CACHE_HINTS} {_STRIDE}
        {_BASE_TYPE} type($value)"""


class BufferLoadToLocalOp(BufferCopyOp):
    name = "amdg.buffer_load_to_local"
    dest = typed_operand(MemDescType)
    ptr = typed_operand(PointerType)
    offsets = tensor_operand(_OFFSETS)
    mask = opt_operand_def(_MASK)
    other = opt_operand_def(TRITON_TENSOR)
    stride = opt_operand_def(I32)
    token = result_def(TOKEN)
    traits = traits_def(
        DirectCopy(),
        Effects(Effect.READ_GLOBAL | Effect.WRITE_SHARED, reads="ptr", writes="dest"),
        StartsAsync(AsyncWork.COPY),
    )
    syntax = f"""$ptr `[` $offsets `]` (`mask` `=` $mask^)? (`other` `=` $other^)? {_STRIDE}
        custom<hints>($cache, $cachePolicy) `into` $dest
        {_BASE_TYPE} `[` type($offsets) `]` type($other) `->` type($dest)"""

    @classmethod
    def read_hints(cls, reader: Reader, parts: Parts) -> None:
        super().read_hints(reader, parts)
        if reader.accept_keyword("cachePolicy"):
            reader.expect("=")
            parts.attributes["cachePolicy"] = reader.attribute()

    def write_hints(self, writer: Writer) -> str:
        if self.cachePolicy is None or not writer.release.has(Spelling.CACHE_POLICY):
            return super().write_hints(writer)
        return f" cachePolicy = {writer.attribute(self.cachePolicy)}"

    @classmethod
    def read_base_type(cls, reader: Reader, parts: Parts) -> None:
        if reader.at("<"):
            reader.saw_spelling(Spelling.BUFFER_BASE_TYPE.earlier)
        start = reader.pos
        reader.check_types(parts.operands[1], [reader.stripped(PointerType)], start)

    def write_base_type(self, writer: Writer) -> str:
        write = writer.attribute if writer.release.has(Spelling.BUFFER_BASE_TYPE) else writer.stripped
        return f" {write(self.ptr.type)}"


class BufferAtomicOp(BufferOp):
    ptr = typed_operand(PointerType)
    offsets = tensor_operand(_OFFSETS)
    sem = enum_prop(MEMORY_SEMANTICS)
    scope = enum_prop(MEMORY_SCOPES)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Atomic(), Effects(Effect.GLOBAL, reads="ptr", writes="ptr"))


class BufferAtomicRMWOp(BufferAtomicOp):
    name = "amdg.buffer_atomic_rmw"
    atomic_rmw_op = enum_prop(RMW_KINDS)
    value = tensor_operand(TRITON_TENSOR)
    stride = opt_operand_def(I32)
    mask = opt_operand_def(_MASK)
    syntax = f"""$atomic_rmw_op `,` $sem `,` $scope `,` $value `,` $ptr `[` $offsets `]` (`,` $mask^)?
        {_STRIDE} {_BASE_TYPE} type($result)"""


class BufferAtomicCASOp(BufferAtomicOp):
    name = "amdg.buffer_atomic_cas"
    cmp = tensor_operand(TRITON_TENSOR)
    val = tensor_operand(TRITON_TENSOR)
    stride = opt_operand_def(I32)
    syntax = f"""$sem `,` $scope `,` $cmp `,` $val `,` $ptr `[` $offsets `]`
        {_STRIDE} {_BASE_TYPE} type($result)"""
