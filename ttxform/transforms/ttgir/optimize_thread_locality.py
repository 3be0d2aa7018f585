"""Three rewrites that cut communication between threads: in loops, after reshapes, and in gathers."""

from dataclasses import dataclass

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    BlockedEncoding,
    DistributedEncoding,
    distributed_encoding,
    layout_of,
    spread,
)
from ttxform.dialects.encodings.cga import cga_with_dim
from ttxform.dialects.encodings.inference import gather_is_warp_local, relabel_compatible
from ttxform.ir.types import TensorType, is_float
from ttxform.ir.values import users
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.relayout import convert_operand, convert_result, converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.base import Pass
from ttxform.transforms.ttgir.accumulation import Accumulation, accumulations
from ttxform.transforms.ttgir.partial_reduction import Run, defer, reduced, regrouped


@rule
def reshape_for_reduce(op: tt.ReshapeOp, rewriter: Rewriter) -> None:
    """A reshape that may reorder puts the axis that is reduced next into registers."""
    axes = {user.axis for user in users(op.result) if isinstance(user, tt.ReduceOp)}
    result = op.result.type
    if not op.allow_reorder or len(axes) != 1 or not isinstance(old := result.encoding, DistributedEncoding):
        return
    (axis,) = axes
    if isinstance(old, BlockedEncoding):
        spans = old.threads_per_warp[axis] * old.warps_per_cta[axis] > 1 or any(b[axis] for b in old.cga)
        if not spans:
            return
    order = [*(dim for dim in layout_of(result).register_order if dim != axis), axis]
    new = spread(result.dims, [1] * result.rank, order, old.num_warps, old.num_lanes, old.num_ctas)
    if new is not old and relabel_compatible(layout_of(op.src.type), new.linear_layout(result.dims)):
        op.efficient_layout = True
        convert_result(op, 0, new, rewriter)


@rule
def gather_within_warps(op: tt.GatherOp, rewriter: Rewriter) -> None:
    """Each warp gets whole lines along the axis, so that shuffles can replace shared memory."""
    source, indices = op.src.type, op.indices.type
    if op.efficient_layout or source.rank < 2 or not isinstance(source.encoding, DistributedEncoding):
        return
    encoding = _gather_encoding(source, indices, op.axis)
    if gather_is_warp_local(
        encoding.linear_layout(source.dims), encoding.linear_layout(indices.dims), op.axis
    ):
        op.efficient_layout = True
        convert_operand(op, 0, encoding, rewriter)
        convert_operand(op, 1, encoding, rewriter)
        convert_result(op, 0, encoding, rewriter)


def _gather_encoding(source: TensorType, indices: TensorType, axis: int) -> BlockedEncoding:
    layout, dims = layout_of(source), source.dims
    sizes, lanes, warps = ([1] * source.rank for _ in range(3))
    lanes_left, warps_left = layout.size("lane"), layout.size("warp")
    order = (axis, *(dim for dim in layout.lane_order if dim != axis))
    for dim in order:
        lanes[dim] = min(dims[dim], lanes_left)
        lanes_left //= lanes[dim]
    for dim in layout.warp_order:
        warps[dim] = 1 if dim == axis else min(dims[dim] // lanes[dim], warps_left)
        warps_left //= warps[dim]
    sizes[axis] = max(dims[axis], indices.dims[axis]) // lanes[axis]
    # The axis is covered by now, so what is left only replicates.
    lanes[axis] *= lanes_left
    warps[axis] = warps_left
    return BlockedEncoding(tuple(sizes), tuple(lanes), tuple(warps), order, distributed_encoding(source).cga)


def _defer_innermost(found: Accumulation) -> None:
    """Defers a reduction along the last axis, as Triton does; `ttx-defer-reductions` takes the others."""
    source, axis = found.source.type, found.reduce.axis
    encoding = source.encoding
    if not isinstance(encoding, BlockedEncoding) or source.rank < 2 or axis != source.rank - 1:
        return
    loaded = isinstance(found.source.owner, tt.LoadOp) and is_float(source.element_type)
    held = layout_of(source).counts("register")[axis]
    direct = not found.conversions and not found.rescale
    if not loaded or held == 1 or not direct or not isinstance(found.start.owner, arith.ConstantOp):
        return
    adjacent = min(encoding.size_per_thread[axis], held)
    runs = Run(held // adjacent, True), Run(source.dims[axis] // held, False), Run(adjacent, True)
    in_registers = BlockedEncoding(
        (*encoding.size_per_thread[:axis], 1, encoding.size_per_thread[axis]),
        (*encoding.threads_per_warp, 1),
        (*encoding.warps_per_cta, 1),
        (source.rank, *encoding.order),
        cga_with_dim(encoding.cga, source.rank),
    )
    rewriter = Rewriter(found.reduce)
    grouped = converted(rewriter, regrouped(rewriter, found.source, axis, runs), in_registers)
    defer(found, reduced(rewriter, found.reduce, grouped, source.rank))


@dataclass(frozen=True)
class OptimizeThreadLocality(Pass):
    """Keeps reductions in loops, reductions of reshapes and gathers within threads or warps."""

    name = "tritongpu-optimize-thread-locality"

    def run(self, module: ModuleOp) -> None:
        apply_patterns(module, [reshape_for_reduce, gather_within_warps])
        for found in accumulations(module):
            _defer_innermost(found)
