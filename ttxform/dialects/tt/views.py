"""Ops that make tensors, or rearrange their elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.scf import require_same_types
from ttxform.dialects.tt.types import (
    TRITON_TENSOR,
    TRITON_TYPE,
)
from ttxform.ir.constraints import (
    I32,
    tensor_of,
)
from ttxform.ir.fields import (
    operand_def,
    result_def,
    tensor_operand,
    tensor_result,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import (
    int_prop,
    ints_prop,
    unit_prop,
)
from ttxform.ir.traits import (
    LayoutDependent,
    NoMemoryEffect,
    Pure,
    SameElementType,
    View,
)
from ttxform.ir.types import (
    TensorType,
    dims_of,
    element_type,
)

if TYPE_CHECKING:
    pass

_UNARY = "$src attr-dict `:` type($src) `->` type($result)"


class MakeRangeOp(Op):
    name = "tt.make_range"
    start = int_prop()
    end = int_prop()
    result = tensor_result(tensor_of(I32))
    traits = traits_def(Pure())
    syntax = "attr-dict `:` type($result)"

    def verify_(self) -> None:
        require(self.start < self.end, "needs a start below its end")
        size = self.end - self.start
        require(
            self.result.type.dims == (size,),
            f"gives {size} elements in one dimension, not {self.result.type}",
        )


class SplatOp(Op):
    name = "tt.splat"
    src = operand_def(TRITON_TYPE)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Pure(), SameElementType())
    syntax = _UNARY

    def verify_(self) -> None:
        require(not isinstance(self.src.type, TensorType), "takes a scalar")


class UnsplatOp(Op):
    name = "tt.unsplat"
    src = tensor_operand(TRITON_TENSOR)
    result = result_def(TRITON_TYPE)
    traits = traits_def(Pure())
    syntax = "$src attr-dict `:` type($src)"

    def infer_types(self) -> Sequence[Attribute]:
        return [element_type(self.src.type)]

    def verify_(self) -> None:
        require(self.src.type.size == 1, "takes a tensor of one element")
        require(self.result.type == self.src.type.element_type, "gives its operand's element type")


class UnaryViewOp(Op):
    src = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Pure(), View(), SameElementType())
    syntax = _UNARY


def require_inferred_shapes(op: Op) -> None:
    for inferred, result in zip(op.infer_types() or (), op.results):
        if dims_of(inferred) != dims_of(result.type) or element_type(inferred) != element_type(result.type):
            require(False, f"gives {inferred}, not {result.type}")


class ExpandDimsOp(UnaryViewOp):
    name = "tt.expand_dims"
    axis = int_prop()

    def infer_types(self) -> Sequence[Attribute]:
        dims = self.src.type.dims
        require(0 <= self.axis <= len(dims), f"cannot insert axis {self.axis} into rank {len(dims)}")
        return [self.src.type.with_dims((*dims[: self.axis], 1, *dims[self.axis :]))]

    def verify_(self) -> None:
        require_inferred_shapes(self)


class BroadcastOp(UnaryViewOp):
    name = "tt.broadcast"

    def verify_(self) -> None:
        old, new = self.src.type.dims, self.result.type.dims
        grows = len(old) == len(new) and all(before in (1, after) for before, after in zip(old, new))
        require(grows, f"cannot broadcast {list(old)} to {list(new)}: only extents of 1 grow")


class ReshapeOp(UnaryViewOp):
    name = "tt.reshape"
    allow_reorder = unit_prop()
    efficient_layout = unit_prop()
    traits = traits_def(LayoutDependent())
    syntax = """$src (`allow_reorder` $allow_reorder^)? (`efficient_layout` $efficient_layout^)? attr-dict `:`
        type($src) `->` type($result)"""

    def depends_on_layout(self) -> bool:
        return self.allow_reorder

    def verify_(self) -> None:
        old, new = self.src.type.size, self.result.type.size
        require(old == new, f"cannot reshape {old} elements to {new}")


class TransOp(UnaryViewOp):
    name = "tt.trans"
    order = ints_prop()

    def infer_types(self) -> Sequence[Attribute]:
        dims = self.src.type.dims
        require(
            sorted(self.order) == list(range(len(dims))),
            f"needs an order that permutes {len(dims)} dimensions",
        )
        return [self.src.type.with_dims(dims[axis] for axis in self.order)]

    def verify_(self) -> None:
        require_inferred_shapes(self)


class BinaryViewOp(Op):
    lhs = tensor_operand(TRITON_TENSOR)
    rhs = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(View(), SameElementType())
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"

    def verify_(self) -> None:
        require_same_types([self.lhs], "a left operand", [self.rhs], "a right one")
        require_inferred_shapes(self)


class CatOp(BinaryViewOp):
    """The elements of both operands, in any order."""

    name = "tt.cat"
    traits = traits_def(NoMemoryEffect(), LayoutDependent())

    def depends_on_layout(self) -> bool:
        return True


class JoinOp(BinaryViewOp):
    name = "tt.join"
    traits = traits_def(Pure())

    def infer_types(self) -> Sequence[Attribute]:
        return [self.lhs.type.with_dims((*self.lhs.type.dims, 2))]


class SplitOp(Op):
    name = "tt.split"
    src = tensor_operand(TRITON_TENSOR)
    outLHS = tensor_result(TRITON_TENSOR)
    outRHS = tensor_result(TRITON_TENSOR)
    traits = traits_def(Pure(), View(), SameElementType())
    syntax = "$src attr-dict `:` type($src) `->` type($outLHS, $outRHS)"

    def infer_types(self) -> Sequence[Attribute]:
        dims = self.src.type.dims
        require(dims[-1:] == (2,), "needs a last dimension of 2")
        return [self.src.type.with_dims(dims[:-1])] * 2

    def verify_(self) -> None:
        require_same_types([self.outLHS], "a left result", [self.outRHS], "a right one")
        require_inferred_shapes(self)
