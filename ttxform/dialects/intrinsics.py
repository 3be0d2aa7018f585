"""The few ops and attributes of MLIR's `ub`, `gpu` and `llvm` that Triton IR holds."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation, TypeAttribute
from xdsl.irdl import traits_def

from ttxform.dialects.declaration import OwnDialect
from ttxform.ir.attribute import Interned, KeywordAttr
from ttxform.ir.concurrency import Barrier
from ttxform.ir.constraints import I1
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op
from ttxform.ir.opaque import OpaqueAttr
from ttxform.ir.properties import attr_prop, enum_prop, ints_prop, numbered, opt_str_prop
from ttxform.ir.traits import ConstantLike, Pure
from ttxform.ir.types import i64

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter


class PoisonAttr(Interned):
    name = "ub.poison"


POISON = PoisonAttr()


class PoisonOp(Op):
    name = "ub.poison"
    value: PoisonAttr = attr_prop(PoisonAttr, POISON)
    result = result_def()
    traits = traits_def(Pure(), ConstantLike())
    syntax = "attr-dict `:` type($result)"


class BarrierScope(KeywordAttr):
    name = "gpu.barrier_scope"
    keywords = ("subgroup", "workgroup", "cluster")


class GpuAddressSpace(KeywordAttr):
    name = "gpu.address_space"
    keywords = ("global", "workgroup", "private", "constant")


class GpuBarrierOp(Op):
    name = "gpu.barrier"
    address_spaces: Attribute | None = attr_prop(ArrayAttr, None)
    scope: BarrierScope = attr_prop(BarrierScope, BarrierScope("workgroup"))
    traits = traits_def(Barrier())
    syntax = "oilist(`memfence` qualified($address_spaces) | `scope` $scope) attr-dict"


class LLVMPointerType(Interned, TypeAttribute):
    name = "llvm.ptr"
    address_space: int = 0

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        return cls(*reader.delimited("<>", reader.integer)[:1]) if reader.at("<") else cls()

    def write(self, writer: AttributeWriter) -> str:
        return f"<{self.address_space}>" if self.address_space else ""


class AssumeOp(Op):
    """`tl.assume`. It has no effect trait, so that it stays where it holds."""

    name = "llvm.intr.assume"
    cond = operand_def(I1)
    op_bundle_sizes = ints_prop(default=())
    syntax = "$cond `:` type($cond) attr-dict"


class FenceOp(Op):
    """AMD's ping-pong schedule puts these around its barriers. Having no effect trait, it stays in place."""

    name = "llvm.fence"
    ordering = enum_prop(numbered("acquire release acq_rel seq_cst", start=4), scalar=i64)
    syncscope = opt_str_prop()
    syntax = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict"


_ALIASED = re.compile(r"#llvm\.(loop_\w+|mmra_tag)")
_DISABLES_LICM = re.compile(r"#llvm\.loop_licm<[^>]*\bdisable\s*=\s*true")


class LLVMAttr(OpaqueAttr):
    """Any `#llvm` attribute, such as a loop annotation. They are meant for LLVM, and so kept as written."""

    @property
    def alias(self) -> str | None:  # pyright: ignore[reportIncompatibleVariableOverride]
        aliased = _ALIASED.fullmatch(str(self.pieces[0]))
        return aliased[1] if aliased else None


def disables_licm(loop: Operation) -> bool:
    """Whether the loop was written with `disable_licm=True`."""
    return bool(_DISABLES_LICM.search(str(loop.attributes.get("llvm.loop_annotation"))))


UB = OwnDialect("ub")
GPU = OwnDialect("gpu")
LLVM = OwnDialect("llvm")
