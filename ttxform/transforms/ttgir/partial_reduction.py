"""Keeps one partial result per thread through a loop, and communicates once, after it.

    for ...:                              for ...:
        acc = acc + reduce(x, axis)   ->      partial = partial + (what each thread holds of x)
                                          acc = start + reduce(partial, axis)

The axis is cut into runs of bits that are in registers and runs that are not. With x of 64x128 and
axis 0 held as [4 registers, 8 threads, 2 registers]: reshape to 4x8x2x128, transpose to 8x128x4x2,
reshape to 8x128x8, and reduce the last dimension. No step depends on where data lies, so the
result is right for any cut; the cut that follows the layout is the one that moves no data.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from xdsl.ir import Operation, OpResult, SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.encodings import SliceEncoding, distributed_encoding, layout_of
from ttxform.ir.clone import OpT, clone
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import TensorType, bf16, element_type, encoding_of, f16, f32, with_element
from ttxform.ir.values import set_type
from ttxform.ir.walk import nested_ops
from ttxform.linear import bits_of
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttgir.accumulation import Accumulation


class Run(NamedTuple):
    """Neighbouring bits of the axis."""

    size: int
    in_registers: bool


def runs_of(source: TensorType, axis: int) -> list[Run]:
    """The cut of the axis that follows the layout, slowest run first."""
    layout = layout_of(source)
    held = [bit * layout.stride(axis) in layout.register for bit in reversed(bits_of(source.dims[axis]))]
    return [Run(1 << len(list(bits)), in_registers) for in_registers, bits in groupby(held)]


def regrouped(
    rewriter: Rewriter, source: SSAValue[TensorType], axis: int, runs: Sequence[Run]
) -> SSAValue[TensorType]:
    """The register runs become a new last dimension, and the others stay in place of the axis."""

    def reshape(
        value: SSAValue[TensorType], dims: tuple[int, ...], last: bool = False
    ) -> SSAValue[TensorType]:
        if dims == value.type.dims:
            return value
        return rewriter.add(
            tt.ReshapeOp(value, type=tt.ReshapeOp.result_type(value.type, dims), efficient_layout=last)
        )

    before, after = source.type.dims[:axis], source.type.dims[axis + 1 :]
    cut = reshape(source, (*before, *(run.size for run in runs), *after))
    local = [axis + i for i, run in enumerate(runs) if run.in_registers]
    order = (*(dim for dim in range(cut.type.rank) if dim not in local), *local)
    if order != tuple(range(len(order))):
        cut = rewriter.add(tt.TransOp(cut, order=order))
    per_thread = math.prod(run.size for run in runs if run.in_registers)
    return reshape(cut, (*before, source.type.dims[axis] // per_thread, *after, per_thread), last=True)


def reduced(rewriter: Rewriter, like: tt.ReduceOp, source: SSAValue, axis: int) -> OpResult[Any]:
    """A reduction with the combiner of `like`, in the element type of `source`."""
    reduce = _regroupable_copy(like, [source])
    reduce.axis = axis
    body = reduce.regions[0].block
    for value in (*body.args, *(result for op in body.ops for result in op.results)):
        set_type(value, element_type(source.type))
    set_type(reduce.results[0], reduce.infer_types()[0])
    return rewriter.add(reduce)


def defer(found: Accumulation, local: SSAValue[TensorType]) -> None:
    """Accumulates `local`, the source with its axis only partly reduced. Half floats add up in f32."""
    loop, slot, start, axis = found.loop, found.slot, found.start, found.reduce.axis
    partial, result, identity = loop.iter_args[slot], loop.results[slot], found.identity
    old_type, uses = result.type, list(result.uses)
    rewriter = Rewriter(found.update)
    # A column's total may overflow, or round away its terms, where those of the rows cancelled.
    in_f32 = local.type.element_type in (f16, bf16) and isinstance(found.update, arith.RoundingOp)

    def widened(value: SSAValue[Any]) -> SSAValue[Any]:
        return rewriter.add(arith.ExtFOp(value, type=with_element(value.type, f32))) if in_f32 else value

    local = widened(local)
    set_type(partial, local.type)
    set_type(result, local.type)

    def like(op: Operation, a: SSAValue, b: SSAValue) -> SSAValue:
        copy = _regroupable_copy(op, [a, b])
        set_type(copy.results[0], a.type)
        return rewriter.add(copy)

    if isinstance(start.owner, Operation) and start.owner.has_trait(ConstantLike):
        rewriter.after(start.owner)
    else:
        rewriter.before(loop)
    loop.set_initial(slot, rewriter.constant(local.type, identity))

    rewriter.before(found.update)
    if found.rescale and (factor := found.factor):
        partial = like(found.rescale, partial, repeated(rewriter, widened(factor), local.type, axis))
        if arith.constant_float(start) != 0:
            # The start value decays too, so it is carried beside the partial sums.
            decaying, start = add_carried(loop, start)
            loop.yield_op.operands[-1] = like(found.rescale, decaying, factor)
    loop.yield_op.operands[slot] = like(found.update, partial, local)

    rewriter.after(loop)
    total = reduced(rewriter, found.reduce, result, axis)
    if isinstance(old_type, TensorType):
        total = converted(rewriter, total, encoding_of(old_type))
    total = like(found.update, widened(start), total)
    if in_f32:
        total = rewriter.add(arith.TruncFOp(total, type=old_type))
    for use in uses:
        use.operation.operands[use.index] = total

    old = [found.update, found.reduce, *found.conversions, *filter(None, [found.rescale])]
    for op in old:
        op.operands = []
    for op in old:
        rewriter.erase(op)


def repeated(rewriter: Rewriter, value: SSAValue, full: TensorType, axis: int) -> SSAValue:
    """`value`, which lacks the axis, once for each position along it."""
    if not isinstance(value.type, TensorType):
        return rewriter.add(tt.SplatOp(value, type=full))
    if full.encoding:
        value = converted(rewriter, value, SliceEncoding(axis, distributed_encoding(full)))
    return rewriter.add(tt.BroadcastOp(rewriter.add(tt.ExpandDimsOp(value, axis=axis)), type=full))


def _regroupable_copy(op: OpT, operands: list[SSAValue]) -> OpT:
    """Copies an op without what held only for the old grouping: hints, and the promise not to overflow."""
    copy = clone(op)
    copy.operands = operands
    copy.attributes = {name: value for name, value in op.attributes.items() if not name.startswith("tt.")}
    for part in (copy, *nested_ops(copy)):
        part.properties.pop("overflowFlags", None)
    return copy
