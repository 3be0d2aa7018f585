"""Arithmetic on several narrow floats in one register."""

from xdsl.irdl import traits_def

from ttxform.dialects.tt.types import NUMBER_TENSOR
from ttxform.ir.constraints import FLOAT, tensor_of
from ttxform.ir.fields import tensor_result, var_tensor_operand
from ttxform.ir.op import Op
from ttxform.ir.properties import enum_prop, numbered
from ttxform.ir.traits import Pure


class PackedArithOp(Op):
    name = "ttng.packed_arith"
    op_kind = enum_prop(numbered("add sub mul fma min max"))
    args = var_tensor_operand(NUMBER_TENSOR)
    result = tensor_result(tensor_of(FLOAT))
    traits = traits_def(Pure())
    syntax = "$op_kind $args attr-dict `:` functional-type(operands, results)"
