"""Ops whose result elements each depend on many operand elements, and those with a scalar body."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.arith import RoundingOp
from ttxform.dialects.encodings import inference
from ttxform.dialects.math import FmaOp
from ttxform.dialects.tt.encoded import require_inferred_types, reshaped
from ttxform.dialects.tt.types import INT_TENSOR, TRITON_TENSOR, TRITON_TYPE
from ttxform.ir.constraints import BOOL_LIKE
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.fields import (
    opt_operand_def,
    region_def,
    tensor_operand,
    tensor_result,
    var_operand_def,
    var_result_def,
    var_tensor_operand,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, int_prop, unit_prop
from ttxform.ir.traits import (
    IsTerminator,
    LayoutDependent,
    MovesElements,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
    SameEncoding,
    SameShape,
    SingleBlock,
    Within,
)
from ttxform.ir.types import element_type, i1
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops, nested_ops


class BodyReturnOp(Op):
    values = var_operand_def()
    traits = traits_def(IsTerminator(), Pure())
    syntax = "$values attr-dict `:` type($values)"


class ReduceReturnOp(BodyReturnOp):
    name = "tt.reduce.return"
    traits = traits_def(Within("tt.reduce"))


class ScanReturnOp(BodyReturnOp):
    name = "tt.scan.return"
    traits = traits_def(Within("tt.scan"))


class MapElementwiseReturnOp(BodyReturnOp):
    name = "tt.map_elementwise.return"
    traits = traits_def(Within("tt.map_elementwise"))
    syntax = "attr-dict ($values^ `:` type($values))?"


class CombiningOp(Op):
    """Combines elements along `axis`. With n operands the body takes n combined values, then n new ones."""

    srcs = var_tensor_operand(TRITON_TENSOR)
    axis = int_prop()
    outputs = var_result_def(TRITON_TYPE)
    combineOp = region_def()
    # Triton calls these pure whatever the body holds, and so drops an assertion in there.
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable(), SingleBlock(), LayoutDependent())

    @property
    def body(self) -> Block:
        return self.combineOp.block

    def single_combiner(self) -> Operation | None:
        """The body's only op, if it just applies that to its two arguments."""
        ops = block_ops(self.body)
        if len(ops) != 2 or len(self.body.args) != 2 or list(ops[1].operands) != list(ops[0].results):
            return None
        return ops[0] if tuple(ops[0].operands) in (self.body.args, self.body.args[::-1]) else None

    def depends_on_layout(self) -> bool:
        """Whether the grouping of elements shows in the result, as it does in float sums and products."""
        rounds = any(isinstance(op, (RoundingOp, FmaOp)) for op in nested_ops(self))
        return rounds and self.srcs[0].type.dims[self.axis] > 2

    def verify_(self) -> None:
        require(
            self.srcs and len(self.srcs) == len(self.results), "needs one result for each of its operands"
        )
        first = self.srcs[0].type
        require(0 <= self.axis < first.rank, f"has no axis {self.axis} in rank {first.rank}")
        alike = all(src.type.with_element(first.element_type) == first for src in self.srcs)
        require(alike, "needs operands of one shape and encoding")
        require_inferred_types(self)
        scalars = [src.type.element_type for src in self.srcs]
        last = self.combineOp.first_block and self.body.last_op
        require(
            last and types_of(self.body.args) == scalars * 2,
            "needs a body that takes each element type twice",
        )
        returns = isinstance(last, BodyReturnOp) and types_of(last.operands) == scalars
        require(returns, "needs a body that returns each element type once")


class ReduceOp(CombiningOp):
    name = "tt.reduce"

    def infer_types(self) -> Sequence[Attribute]:
        axis = self.axis
        return [
            reshaped(of, of.dims[:axis] + of.dims[axis + 1 :], lambda old: inference.reduce_result(old, axis))
            if of.rank > 1
            else of.element_type
            for of in (src.type for src in self.srcs)
        ]


class ScanOp(CombiningOp):
    name = "tt.scan"
    reverse = bool_prop()
    traits = traits_def(SameEncoding())

    def infer_types(self) -> Sequence[Attribute]:
        return types_of(self.srcs)


class MapElementwiseOp(Op):
    name = "tt.map_elementwise"
    srcs = var_tensor_operand(TRITON_TENSOR)
    pack = int_prop()
    outputs = var_result_def(TRITON_TENSOR)
    scalarOp = region_def()
    traits = traits_def(RecursiveMemoryEffect(), SameShape(), SameEncoding())

    def verify_(self) -> None:
        require(self.srcs, "needs an operand")
        require(self.pack > 0 and self.pack.bit_count() == 1, "needs a pack size that is a power of two")

        def fits(scalars: Sequence[SSAValue], tensors: Sequence[SSAValue]) -> bool:
            return len(scalars) == len(tensors) * self.pack and all(
                scalar.type == element_type(tensors[index // self.pack].type)
                for index, scalar in enumerate(scalars)
            )

        entry = self.scalarOp.first_block
        require(entry and fits(entry.args, self.srcs), "needs a body that takes one pack of each operand")
        for op in nested_ops(self):
            require(
                not effects_of(op) & Effect.WRITE_GLOBAL or op.name == "tt.call",
                f"cannot hold {op.name}, which writes",
            )
            if isinstance(op, MapElementwiseReturnOp) and op.parent_op() is self:
                require(fits(op.operands, self.results), "needs a body that returns one pack of each result")


class HistogramOp(Op):
    name = "tt.histogram"
    src = tensor_operand(INT_TENSOR)
    mask = opt_operand_def(BOOL_LIKE)
    result = tensor_result(INT_TENSOR)
    traits = traits_def(Pure())
    syntax = "$src (`,` $mask^)? attr-dict `:` type($src) `->` type($result)"

    def verify_(self) -> None:
        fits = self.mask is None or self.mask.type == self.src.type.with_element(i1)
        require(fits, "needs a mask with the shape and encoding of its operand")


class GatherOp(Op):
    name = "tt.gather"
    src = tensor_operand(TRITON_TENSOR)
    indices = tensor_operand(INT_TENSOR)
    axis = int_prop()
    efficient_layout = unit_prop()
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(MovesElements(operands=1), Pure())
    syntax = "$src `[` $indices `]` attr-dict `:` functional-type(operands, results)"

    def infer_types(self) -> Sequence[Attribute]:
        return [self.indices.type.with_element(self.src.type.element_type)]

    def verify_(self) -> None:
        source, indices = self.src.type.dims, self.indices.type.dims
        require(
            self.result.type == self.infer_types()[0],
            "gives source elements in the shape and encoding of the indices",
        )
        require(len(source) == len(indices), "needs indices of the source's rank")
        require(0 <= self.axis < len(source), f"has no axis {self.axis} in rank {len(source)}")
        others = all(a == b for axis, (a, b) in enumerate(zip(source, indices)) if axis != self.axis)
        require(others, "needs indices with the source's extents on all other axes")
