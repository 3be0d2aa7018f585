"""Pointers to a block of a tensor, `!tt.ptr<tensor<...>>`. Triton had them up to 3.7."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.tt.types import PointerType, block_type
from ttxform.ir.constraints import I32, I64, Constraint
from ttxform.ir.fields import operand_def, result_def, var_operand_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import ints_prop
from ttxform.ir.traits import Pure
from ttxform.ir.types import TensorType

_BLOCK_POINTER = Constraint("a block pointer", lambda given: block_type(given) is not None, kind=PointerType)
_SCALAR_POINTER = Constraint("a pointer", lambda given: isinstance(given, PointerType))


class BlockPointerOp(Op):
    offsets: tuple[SSAValue, ...]
    result = result_def(_BLOCK_POINTER)
    traits = traits_def(Pure())

    @property
    def block_type(self) -> TensorType:
        return self.result.type.pointee  # pyright: ignore[reportAttributeAccessIssue]

    def verify_(self) -> None:
        rank = self.block_type.rank
        require(len(self.offsets) == rank, f"needs {rank} offsets, one for each dimension of its block")


class MakeTensorPtrOp(BlockPointerOp):
    name = "tt.make_tensor_ptr"
    base = operand_def(_SCALAR_POINTER)
    shape = var_operand_def(I64)
    strides = var_operand_def(I64)
    offsets = var_operand_def(I32)
    order = ints_prop()
    equal_operand_groups = True
    syntax = "$base `,` `[` $shape `]` `,` `[` $strides `]` `,` `[` $offsets `]` attr-dict `:` type($result)"

    def verify_(self) -> None:
        super().verify_()
        element = self.block_type.element_type
        require(getattr(self.base.type, "pointee", None) == element, f"needs a base that points to {element}")


class AdvanceOp(BlockPointerOp):
    name = "tt.advance"
    ptr = operand_def(_BLOCK_POINTER)
    offsets = var_operand_def(I32)
    syntax = "$ptr `,` `[` $offsets `]` attr-dict `:` type($result, $ptr)"

    def infer_types(self) -> Sequence[Attribute]:
        return [self.ptr.type]

    def verify_(self) -> None:
        super().verify_()
        require(self.ptr.type == self.result.type, "gives a pointer of its operand's type")
