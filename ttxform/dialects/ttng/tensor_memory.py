"""Blackwell's tensor memory, which holds the accumulators of matrix products."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.dialects.ttg.buffer_views import MemDescViewOp
from ttxform.dialects.ttg.types import ASYNC_TOKEN, MEMDESC, TOKEN, MemDescType
from ttxform.dialects.ttng.types import RedOpAttr
from ttxform.ir.constraints import I1
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    opt_result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    typed_result,
)
from ttxform.ir.op import Op
from ttxform.ir.properties import attr_prop, enum_prop, int_prop, numbered, opt_bool_prop
from ttxform.releases import Release

if TYPE_CHECKING:
    from ttxform.syntax.format_reader import Parts
    from ttxform.syntax.reader import Reader
    from ttxform.syntax.writer import Writer


class TokenOrderedOp(Op):
    """May give a `token` and take one, by which accesses to a buffer are ordered. Written `[%token]`."""

    dependency_field = "dep"

    @classmethod
    def read_token(cls, reader: Reader, parts: Parts) -> None:
        if reader.accept("["):
            parts.result_types[cls._fields["token"].index] = [ASYNC_TOKEN]
            if reader.at("%"):
                parts.operands[cls._fields[cls.dependency_field].index] = [reader.value()]
            reader.expect("]")

    def write_token(self: Any, writer: Writer) -> str:
        dependency = getattr(self, self.dependency_field)
        return "" if self.token is None else "[]" if dependency is None else f"[{writer.value(dependency)}]"


class TMEMAllocOp(Op):
    name = "ttng.tmem_alloc"
    src = opt_operand_def(TRITON_TENSOR)
    result = typed_result(MemDescType)
    token = opt_result_def(TOKEN)
    traits = traits_def(Effects())
    syntax = "($src^)? attr-dict `:` functional-type(operands, results)"

    def effects(self) -> int:
        """As for `ttg.local_alloc`."""
        placed = "tensor_memory_col_offset" in self.attributes
        return Effect.ALLOCATE if self.result.type.mutable or placed else Effect.NONE


class TMEMLoadOp(TokenOrderedOp):
    """Build with `type=[tensor, token or None, reduced tensor or None]`."""

    name = "ttng.tmem_load"
    src = typed_operand(MemDescType)
    dep = opt_operand_def(TOKEN)
    redOp: RedOpAttr | None = attr_prop(RedOpAttr, None)
    abs = opt_bool_prop()
    NaN = opt_bool_prop()
    result = tensor_result(TRITON_TENSOR)
    token = opt_result_def(TOKEN)
    red = opt_result_def(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_TMEM))
    syntax = """$src custom<token>($dep) attr-dict `:`
        qualified(type($src)) `->` type($result) (`,` type($red)^)?"""


class TMEMStoreOp(TokenOrderedOp):
    name = "ttng.tmem_store"
    dst = typed_operand(MemDescType)
    dep = opt_operand_def(TOKEN)
    src = tensor_operand(TRITON_TENSOR)
    pred = operand_def(I1)
    token = opt_result_def(TOKEN)
    traits = traits_def(Effects(Effect.WRITE_TMEM))
    syntax = "$src `,` $dst custom<token>($dep) `,` $pred attr-dict `:` type($src) `->` qualified(type($dst))"


class TMEMSubSliceOp(MemDescViewOp):
    name = "ttng.tmem_subslice"
    offset = int_prop()
    dim = int_prop(default=1)
    older_properties = ("N",)

    def modernize(self, reader: Reader) -> None:
        older = self.properties.pop("N", None)
        if "offset" in self.properties:
            reader.saw_spelling(oldest=Release.V3_9)
        elif (older := self.attributes.pop("N", older)) is not None:
            reader.saw_spelling(newest=Release.V3_8)
            self.properties["offset"] = older

    def properties_in(self, release: Release) -> dict[str, Attribute]:
        return self.properties if release >= Release.V3_9 else {"N": self.properties["offset"]}


class TMEMCopyOp(Op):
    name = "ttng.tmem_copy"
    src = typed_operand(MemDescType)
    dst = typed_operand(MemDescType)
    barrier = opt_operand_def(MEMDESC)
    traits = traits_def(Effects())
    syntax = "$src `,` $dst (`,` $barrier^)? attr-dict `:` type(operands)"

    def effects(self) -> int:
        return Effect.WRITE_TMEM | (Effect.READ_SHARED if self.barrier is None else Effect.SHARED)


class TMEMWaitOp(Op):
    name = "ttng.tmem_wait"
    kind = enum_prop(numbered("load store"))
    syntax = "$kind attr-dict"
