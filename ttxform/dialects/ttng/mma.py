"""Matrix products that read their operands from memory: Hopper's and Blackwell's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.tt.dots import INPUT_PRECISIONS, SCALED_ELEMENT_TYPES
from ttxform.dialects.tt.types import NUMBER_TENSOR
from ttxform.dialects.ttg.types import MEMDESC, TENSOR_OR_MEMDESC, TOKEN, MemDescType
from ttxform.dialects.ttng.tensor_memory import TokenOrderedOp
from ttxform.ir.constraints import I1
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    opt_result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    var_operand_def,
    var_result_def,
)
from ttxform.ir.op import Op
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, unit_prop
from ttxform.ir.traits import SharedMemoryDot
from ttxform.ir.values import types_of

if TYPE_CHECKING:
    from ttxform.syntax.format_reader import Parts
    from ttxform.syntax.reader import Reader
    from ttxform.syntax.writer import Writer


class WarpGroupDotOp(Op):
    """`d = a @ b + c`, or without `c` where `useC` is false."""

    name = "ttng.warp_group_dot"
    a = operand_def(TENSOR_OR_MEMDESC)
    b = typed_operand(MemDescType)
    c = tensor_operand(NUMBER_TENSOR)
    useC = opt_operand_def(I1)
    inputPrecision = enum_prop(INPUT_PRECISIONS, default="ieee")
    maxNumImpreciseAcc = int_prop(default=0)
    isAsync = bool_prop(default=False)
    d = tensor_result(NUMBER_TENSOR)
    traits = traits_def(Effects(Effect.READ_SHARED), SharedMemoryDot())
    syntax = "$a `,` $b `,` $c (`,` $useC^)? attr-dict `:` type($a) `*` qualified(type($b)) `->` type($d)"

    def infer_types(self) -> Sequence[Attribute]:
        return [self.c.type]


class WarpGroupDotWaitOp(Op):
    name = "ttng.warp_group_dot_wait"
    inputs = var_operand_def(TENSOR_OR_MEMDESC)
    pendings = int_prop()
    warpGroupLocal = unit_prop()
    outputs = var_result_def(TENSOR_OR_MEMDESC)
    syntax = "$inputs attr-dict `:` type($inputs, $outputs)"

    def infer_types(self) -> Sequence[Attribute]:
        return types_of(self.inputs)


class MMAv5Op(TokenOrderedOp):
    """`d += a @ b` in tensor memory, or `d = a @ b` where `useD` is false. Then arrives on `barriers`."""

    a = typed_operand(MemDescType)
    b = typed_operand(MemDescType)
    d = typed_operand(MemDescType)
    acc_dep = opt_operand_def(TOKEN)
    is_async = unit_prop()
    two_ctas = unit_prop()
    multicast = unit_prop()
    token = opt_result_def(TOKEN)
    traits = traits_def(Effects(), SharedMemoryDot())
    dependency_field = "acc_dep"

    def effects(self: Any) -> int:
        return Effect.TMEM | (Effect.SHARED if self.barriers else Effect.READ_SHARED)

    @classmethod
    def read_barriers(cls, reader: Reader, parts: Parts) -> None:
        barriers, predicates = [], []
        while reader.accept(","):
            barriers.append(reader.value())
            reader.expect("[")
            predicates.append(reader.value())
            reader.expect("]")
        parts.operands[-2:] = barriers, predicates

    def write_barriers(self: Any, writer: Writer) -> str:
        pairs = zip(self.barriers, self.barrier_preds)
        return "".join([f", {writer.value(barrier)}[{writer.value(pred)}]" for barrier, pred in pairs])


_MMA_TYPES = "attr-dict `:` qualified(type($a)) `,` qualified(type($b)) `,` qualified(type($d))"


class TCGen5MMAOp(MMAv5Op):
    name = "ttng.tc_gen5_mma"
    useD = operand_def(I1)
    pred = operand_def(I1)
    barriers = var_operand_def(MEMDESC)
    barrier_preds = var_operand_def(I1)
    is_unsigned = unit_prop()
    syntax = f"""$a `,` $b `,` $d custom<token>($acc_dep) `,` $useD `,` $pred
        custom<barriers>($barriers, $barrier_preds) {_MMA_TYPES} (`,` type($barriers)^)?"""


class TCGen5MMAScaledOp(MMAv5Op):
    name = "ttng.tc_gen5_mma_scaled"
    a_scale = typed_operand(MemDescType)
    b_scale = typed_operand(MemDescType)
    useD = operand_def(I1)
    pred = operand_def(I1)
    barriers = var_operand_def(MEMDESC)
    barrier_preds = var_operand_def(I1)
    a_type = enum_prop(SCALED_ELEMENT_TYPES)
    b_type = enum_prop(SCALED_ELEMENT_TYPES)
    syntax = f"""$a `,` $b `,` $d custom<token>($acc_dep) `,` $a_scale `,` $b_scale `,` $useD `,` $pred
        `lhs` `=` $a_type `rhs` `=` $b_type custom<barriers>($barriers, $barrier_preds) {_MMA_TYPES} `,`
        qualified(type($a_scale)) `,` qualified(type($b_scale)) (`,` type($barriers)^)?"""


class TCGen5CommitOp(Op):
    name = "ttng.tc_gen5_commit"
    barrier = typed_operand(MemDescType)
    pred = opt_operand_def(I1)
    descs = var_operand_def(MEMDESC)
    two_ctas = unit_prop()
    traits = traits_def(Effects(Effect.WRITE_SHARED))
    syntax = """$barrier (`,` $pred^)? (`descs` $descs^)? attr-dict `:`
        qualified(type($barrier)) (`,` type($descs)^)?"""
