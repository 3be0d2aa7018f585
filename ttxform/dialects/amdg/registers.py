"""Ops on tensors in which no element leaves its lane."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.tt.dots import SCALED_ELEMENT_TYPES
from ttxform.dialects.tt.types import NUMBER_TENSOR, TRITON_TENSOR
from ttxform.ir.constraints import FLOAT, exactly, tensor_of
from ttxform.ir.fields import tensor_operand, tensor_result, var_tensor_operand
from ttxform.ir.op import Op
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, ints_prop
from ttxform.ir.traits import Elementwise, Pure, SameElementType, SameShape
from ttxform.ir.types import i8, i64

_BYTES, _FLOATS = tensor_of(exactly(i8)), tensor_of(FLOAT)


class ExtractSliceOp(Op):
    name = "amdg.extract_slice"
    source = tensor_operand()
    static_offsets = ints_prop(i64)
    result = tensor_result()
    traits = traits_def(Pure(), SameElementType())
    syntax = "$source $static_offsets attr-dict `:` type($source) `to` type($result)"


class ConcatOp(Op):
    """The sources tile the result in row-major order."""

    name = "amdg.concat"
    sources = var_tensor_operand(TRITON_TENSOR)
    result = tensor_result()
    traits = traits_def(Pure(), SameElementType())
    syntax = "$sources attr-dict `:` type($sources) `->` type($result)"


class InThreadTransposeOp(Op):
    """The same values, with each thread's registers in the opposite order of dimensions."""

    name = "amdg.in_thread_transpose"
    src = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Pure(), SameShape(), SameElementType())
    syntax = "$src attr-dict `:` type($src) `->` type($result)"


class ScaledCastOp(Op):
    input = tensor_operand(_FLOATS)
    scale = tensor_operand(NUMBER_TENSOR)
    output = tensor_result(_FLOATS)
    traits = traits_def(Pure())
    syntax = "$input `scale` $scale attr-dict `:` type($input) `,` type($scale) `->` type($output)"


class ScaledUpcastFp4Op(ScaledCastOp):
    name = "amdg.scaled_upcast_fp4"
    input = tensor_operand(_BYTES)
    axis = int_prop()


class ScaledUpcastFp8Op(ScaledCastOp):
    name = "amdg.scaled_upcast_fp8"
    traits = traits_def(Elementwise())


class ScaledDowncastFp4Op(ScaledCastOp):
    name = "amdg.scaled_downcast_fp4"
    axis = int_prop()
    output = tensor_result(_BYTES)


class ScaledDowncastFp8Op(ScaledCastOp):
    name = "amdg.scaled_downcast_fp8"
    axis = int_prop()


class UpcastMXFPOp(Op):
    name = "amdg.upcast_mxfp"
    src = tensor_operand(NUMBER_TENSOR)
    scale = tensor_operand(NUMBER_TENSOR)
    fp_type = enum_prop(SCALED_ELEMENT_TYPES)
    fastMath = bool_prop()
    result = tensor_result(_FLOATS)
    traits = traits_def(Pure())
    syntax = """$src `,` $scale `fp_type` `=` $fp_type attr-dict `:`
        type($src) `,` type($scale) `->` type($result)"""
