"""Ops on tensors in registers that exist only once tensors have layouts."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.tt.types import TRITON_TENSOR, TRITON_TYPE
from ttxform.dialects.ttg.types import MEMDESC
from ttxform.ir.constraints import FLOAT, any_of, exactly, tensor_of
from ttxform.ir.effects import Effect, Effects, MaybeSpeculatable
from ttxform.ir.fields import tensor_operand, tensor_result, var_operand_def, var_result_def
from ttxform.ir.op import Op
from ttxform.ir.properties import bool_prop, int_prop, str_prop, unit_prop
from ttxform.ir.traits import LayoutDependent, Pure, SameElementType, SameShape
from ttxform.ir.types import i8

_UNARY = "$src attr-dict `:` type($src) `->` type($result)"


class ConvertLayoutOp(Op):
    name = "ttg.convert_layout"
    src = tensor_operand(TRITON_TENSOR)
    force_warp_shuffle = unit_prop()
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Pure(), SameShape(), SameElementType())
    syntax = _UNARY


class Fp4ToFpOp(Op):
    """Unpacks two e2m1 numbers from each byte, the low half first, along `axis`."""

    name = "ttg.fp4_to_fp"
    src = tensor_operand(tensor_of(exactly(i8)))
    axis = int_prop()
    result = tensor_result(tensor_of(FLOAT))
    traits = traits_def(Pure())
    syntax = _UNARY


class InlineAsmOp(Op):
    """Assembly that runs once in each thread, on all the registers that it holds of each operand."""

    name = "ttg.inline_asm"
    asm_string = str_prop()
    constraints = str_prop()
    pure = bool_prop()
    args = var_operand_def(any_of(TRITON_TYPE, MEMDESC))
    outputs = var_result_def(TRITON_TYPE)
    traits = traits_def(Effects(), MaybeSpeculatable(), LayoutDependent())
    syntax = "$asm_string attr-dict ($args^)? `:` functional-type(operands, results)"

    def effects(self) -> int:
        return Effect.NONE if self.pure else Effect.UNKNOWN

    def speculatable(self) -> bool:
        return self.pure

    def depends_on_layout(self) -> bool:
        return True
