"""The few ops of MLIR's `ub`, `gpu` and `llvm` that Triton IR holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.irdl import traits_def

from ttxform.ir.attribute import Interned
from ttxform.ir.constraints import I1
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op
from ttxform.ir.properties import attr_prop, ints_prop
from ttxform.ir.traits import ConstantLike, Pure

if TYPE_CHECKING:
    from ttxform.ir.attribute_writer import AttributeWriter
    from ttxform.syntax.attribute_reader import AttributeReader


class PoisonAttr(Interned):
    name = "ub.poison"


POISON = PoisonAttr()


class PoisonOp(Op):
    name = "ub.poison"
    value: PoisonAttr = attr_prop(PoisonAttr, POISON)
    result = result_def()
    traits = traits_def(Pure(), ConstantLike())
    syntax = "attr-dict `:` type($result)"


class BarrierScope(Interned):
    name = "gpu.barrier_scope"
    scope: str

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        reader.expect("<")
        scope = reader.identifier("a scope")
        reader.expect(">")
        return cls(scope)

    def write(self, writer: AttributeWriter) -> str:
        return f"<{self.scope}>"


class GpuBarrierOp(Op):
    name = "gpu.barrier"
    scope: BarrierScope = attr_prop(BarrierScope, BarrierScope("workgroup"))
    syntax = "(`scope` $scope^)? attr-dict"


class AssumeOp(Op):
    """`tl.assume`. It has no effect trait, so that it stays where it holds."""

    name = "llvm.intr.assume"
    cond = operand_def(I1)
    op_bundle_sizes = ints_prop(default=())
    syntax = "$cond `:` type($cond) attr-dict"
