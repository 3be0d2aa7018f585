"""Ops that make tensors, or rearrange their elements."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.encodings import distributed_encoding, inference
from ttxform.dialects.scf import require_same_types
from ttxform.dialects.tt.encoded import layouts_of, require_inferred_types, reshaped
from ttxform.dialects.tt.types import TRITON_TENSOR, TRITON_TYPE
from ttxform.ir.constraints import I32, tensor_of
from ttxform.ir.fields import operand_def, result_def, tensor_operand, tensor_result
from ttxform.ir.op import Op, require
from ttxform.ir.properties import int_prop, ints_prop, unit_prop
from ttxform.ir.traits import (
    LayoutDependent,
    MovesElements,
    NoMemoryEffect,
    Pure,
    Rearranges,
    SameElementType,
    Spreads,
    View,
)
from ttxform.ir.types import TensorType, dims_of, element_type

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
    traits = traits_def(Spreads(), Pure(), SameElementType())
    syntax = _UNARY

    def verify_(self) -> None:
        require(not dims_of(self.src.type), "takes a scalar")


class UnsplatOp(Op):
    name = "tt.unsplat"
    src = tensor_operand(TRITON_TENSOR)
    result = result_def(TRITON_TYPE)
    traits = traits_def(MovesElements(), Pure())
    syntax = "$src attr-dict `:` type($src)"

    def infer_types(self) -> Sequence[Attribute]:
        return [element_type(self.src.type)]

    def verify_(self) -> None:
        require(self.src.type.size == 1, "takes a tensor of one element")
        require(self.result.type == self.src.type.element_type, "gives its operand's element type")


class UnaryViewOp(Op):
    src = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Rearranges(), Pure(), View(), SameElementType())
    syntax = _UNARY


class ExpandDimsOp(UnaryViewOp):
    name = "tt.expand_dims"
    axis = int_prop()
    traits = traits_def(Spreads())

    def infer_types(self) -> Sequence[Attribute]:
        dims = self.src.type.dims
        require(0 <= self.axis <= len(dims), f"cannot insert axis {self.axis} into rank {len(dims)}")
        dims = (*dims[: self.axis], 1, *dims[self.axis :])
        return [reshaped(self.src.type, dims, lambda old: inference.expand_dims_result(old, self.axis))]

    def verify_(self) -> None:
        require_inferred_types(self)


class BroadcastOp(UnaryViewOp):
    name = "tt.broadcast"
    traits = traits_def(Spreads())

    def verify_(self) -> None:
        old, new = self.src.type.dims, self.result.type.dims
        grows = len(old) == len(new) and all(before in (1, after) for before, after in zip(old, new))
        require(grows, f"cannot broadcast {list(old)} to {list(new)}: only extents of 1 grow")
        if layouts := layouts_of(self.src.type, self.result.type):
            require(
                inference.broadcast_compatible(layouts[0], distributed_encoding(self.result.type)),
                "needs a result whose encoding, on the operand's shape, is the operand's",
            )


class ReshapeOp(UnaryViewOp):
    name = "tt.reshape"
    allow_reorder = unit_prop()
    efficient_layout = unit_prop()
    traits = traits_def(LayoutDependent())
    syntax = """$src (`allow_reorder` $allow_reorder^)? (`efficient_layout` $efficient_layout^)? attr-dict `:`
        type($src) `->` type($result)"""

    def depends_on_layout(self) -> bool:
        return self.allow_reorder

    @staticmethod
    def result_type(source: TensorType, dims: tuple[int, ...]) -> TensorType:
        """The type with which no data moves and the elements keep their order."""
        return reshaped(source, dims, lambda old: inference.reshape_result(old, source.dims, dims))

    def verify_(self) -> None:
        old, new = self.src.type.size, self.result.type.size
        require(old == new, f"cannot reshape {old} elements to {new}")
        if layouts := layouts_of(self.src.type, self.result.type):
            source, result = layouts
            if self.allow_reorder:
                require(
                    inference.relabel_compatible(source, result),
                    "needs encodings with the same registers and copies",
                )
            # Up to 3.8 a blocked encoding also counted the registers that reach past the tensor.
            elif source.reshape(result.shape).without_zero_registers() != result.without_zero_registers():
                inferred = self.result_type(self.src.type, result.shape)
                require(False, f"gives {inferred}, not {self.result.type}")


class TransOp(UnaryViewOp):
    name = "tt.trans"
    order = ints_prop()

    def infer_types(self) -> Sequence[Attribute]:
        dims = self.src.type.dims
        require(
            sorted(self.order) == list(range(len(dims))),
            f"needs an order that permutes {len(dims)} dimensions",
        )
        order, new = tuple(self.order), tuple(dims[axis] for axis in self.order)
        return [reshaped(self.src.type, new, lambda old: inference.trans_result(old, dims, order))]

    def verify_(self) -> None:
        require_inferred_types(self, exact=False)


class BinaryViewOp(Op):
    lhs = tensor_operand(TRITON_TENSOR)
    rhs = tensor_operand(TRITON_TENSOR)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(View(), SameElementType())
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"

    def verify_(self) -> None:
        require_same_types([self.lhs], "a left operand", [self.rhs], "a right one")


class CatOp(BinaryViewOp):
    """The elements of both operands, in any order."""

    name = "tt.cat"
    traits = traits_def(NoMemoryEffect(), LayoutDependent())

    def depends_on_layout(self) -> bool:
        return True

    def verify_(self) -> None:
        super().verify_()
        if layouts := layouts_of(self.lhs.type, self.result.type):
            require(
                inference.cat_compatible(*layouts),
                "needs a result with twice an operand's distinct registers",
            )


class JoinOp(BinaryViewOp):
    name = "tt.join"
    traits = traits_def(Pure())

    def infer_types(self) -> Sequence[Attribute]:
        dims = self.lhs.type.dims
        return [reshaped(self.lhs.type, (*dims, 2), lambda old: inference.join_result(old, dims))]

    def verify_(self) -> None:
        super().verify_()
        dims = self.lhs.type.dims
        require(
            self.result.type.dims == (*dims, 2), f"gives the shape {[*dims, 2]}, unlike {self.result.type}"
        )
        if layouts := layouts_of(self.lhs.type, self.result.type):
            require(
                inference.splits_into(layouts[1], layouts[0]),
                "has a result layout that does not split into the operands'",
            )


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
        return [reshaped(self.src.type, dims[:-1], lambda old: inference.split_result(old, dims))] * 2

    def verify_(self) -> None:
        require_same_types([self.outLHS], "a left result", [self.outRHS], "a right one")
        source, half = self.src.type, self.outLHS.type
        require(source.dims == (*half.dims, 2), "needs a last dimension of 2, which the results lack")
        if layouts := layouts_of(source, half):
            require(
                inference.splits_into(*layouts),
                "needs both halves in the same threads, laid out as its results",
            )
