"""Ops that work on each element alone."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.arith import SameTypeOp
from ttxform.dialects.scf import require_same_types
from ttxform.dialects.tt.types import PTR_LIKE, TRITON_TYPE, PointerType
from ttxform.ir.constraints import FLOAT_LIKE, I64, INT_LIKE, exactly, like
from ttxform.ir.effects import Effect, Effects, MaybeSpeculatable
from ttxform.ir.fields import operand_def, result_def, var_operand_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, numbered, opt_enum_prop, str_prop
from ttxform.ir.traits import Elementwise, Pure, SameShape
from ttxform.ir.types import TensorType, bit_width, element_type, f32

_CAST = "$src attr-dict `:` type($src) `->` type($result)"
_BINARY = "$x `,` $y attr-dict `:` type($x)"


class TritonCastOp(Op):
    src = operand_def(TRITON_TYPE)
    result = result_def(TRITON_TYPE)
    traits = traits_def(Pure(), Elementwise())
    syntax = _CAST


class IntToPtrOp(TritonCastOp):
    name = "tt.int_to_ptr"
    src = operand_def(like(I64))
    result = result_def(PTR_LIKE)


class PtrToIntOp(TritonCastOp):
    name = "tt.ptr_to_int"
    src = operand_def(PTR_LIKE)
    result = result_def(like(I64))


class BitcastOp(TritonCastOp):
    name = "tt.bitcast"

    def verify_(self) -> None:
        old, new = element_type(self.src.type), element_type(self.result.type)
        require(
            isinstance(old, PointerType) == isinstance(new, PointerType), "casts pointers only to pointers"
        )
        require(bit_width(old) == bit_width(new), f"cannot cast {bit_width(old)} bits to {bit_width(new)}")
        if isinstance(old, PointerType) and isinstance(new, PointerType):
            require(old.address_space == new.address_space, "cannot change the address space")


class FpToFpOp(TritonCastOp):
    name = "tt.fp_to_fp"
    src = operand_def(FLOAT_LIKE)
    rounding = opt_enum_prop(numbered("rtz rtne"))
    result = result_def(FLOAT_LIKE)
    syntax = "$src attr-dict (`,` `rounding` `=` $rounding^)? `:` type($src) `->` type($result)"

    def verify_(self) -> None:
        narrows = bit_width(self.result.type) < bit_width(self.src.type)
        require(self.rounding or not narrows, "needs a rounding mode to narrow")


class ClampFOp(SameTypeOp):
    name = "tt.clampf"
    x = operand_def(FLOAT_LIKE)
    min = operand_def(FLOAT_LIKE)
    max = operand_def(FLOAT_LIKE)
    propagateNan = enum_prop({"none": 0, "all": 0xFFFF})
    result = result_def()
    traits = traits_def(Pure())
    syntax = "$x `,` $min `,` $max `,` `propagateNan` `=` $propagateNan attr-dict `:` type($result)"


class PreciseSqrtOp(SameTypeOp):
    name = "tt.precise_sqrt"
    x = operand_def(FLOAT_LIKE)
    result = result_def()
    traits = traits_def(Pure())
    syntax = "$x attr-dict `:` type($x)"


class TritonBinaryOp(SameTypeOp):
    x = operand_def(FLOAT_LIKE)
    y = operand_def()
    result = result_def()
    traits = traits_def(Pure())
    syntax = _BINARY


class PreciseDivFOp(TritonBinaryOp):
    name = "tt.precise_divf"


class ApproxDivFOp(TritonBinaryOp):
    name = "tt.approx_divf"
    x = operand_def(like(exactly(f32)))


class MulhiUIOp(TritonBinaryOp):
    name = "tt.mulhiui"
    x = operand_def(INT_LIKE)


class AddPtrOp(Op):
    name = "tt.addptr"
    ptr = operand_def(PTR_LIKE)
    offset = operand_def(INT_LIKE)
    result = result_def(PTR_LIKE)
    traits = traits_def(Pure(), Elementwise(), SameShape())
    syntax = "$ptr `,` $offset attr-dict `:` type($result) `,` type($offset)"

    def infer_types(self) -> Sequence[Attribute]:
        return [self.ptr.type]

    def verify_(self) -> None:
        require_same_types([self.ptr], "pointers", self.results, "a result")


class ForeignCodeOp(Op):
    """Code that the IR does not show. Unless it is pure, it may read and write any global memory."""

    pure = bool_prop()
    traits = traits_def(Elementwise(), Effects(), MaybeSpeculatable())

    def effects(self) -> int:
        return Effect.NONE if self.pure else Effect.GLOBAL | Effect.OTHER

    def speculatable(self) -> bool:
        return self.pure


class ExternElementwiseOp(ForeignCodeOp):
    name = "tt.extern_elementwise"
    srcs = var_operand_def(TRITON_TYPE)
    libname = str_prop()
    libpath = str_prop()
    symbol = str_prop()
    result = result_def(TRITON_TYPE)
    syntax = "$srcs attr-dict `:` functional-type(operands, results)"


class ElementwiseInlineAsmOp(ForeignCodeOp):
    name = "tt.elementwise_inline_asm"
    asm_string = str_prop()
    constraints = str_prop()
    packed_element = int_prop()
    args = var_operand_def()
    outputs = var_result_def(TRITON_TYPE)
    syntax = "$asm_string attr-dict ($args^ `:` type($args))? `->` type($outputs)"

    @property
    def may_read_special_registers(self) -> bool:
        """Such as `%ctaid`, which holds the id that the hardware gave the program."""
        return "%" in self.asm_string

    def verify_(self) -> None:
        first = self.args[0].type if self.args else None
        size = first.size if isinstance(first, TensorType) else 0
        packed = self.packed_element
        require(packed > 0 and size % packed == 0, f"cannot take {size} elements in packs of {packed}")
