from dataclasses import dataclass
from typing import Any, NamedTuple

from xdsl.ir import BlockArgument, SSAValue

from ttxform.analysis.ranges import RangeAnalysis
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.traits import BufferAccess
from ttxform.ir.types import bit_width, i32
from ttxform.ir.values import producer
from ttxform.ir.walk import block_ops, find_all, is_defined_inside
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.pointers.tracking import WINDOW_BYTES
from ttxform.transforms.amd.ranges import TritonRanges
from ttxform.transforms.base import Pass


class _Stepping(NamedTuple):
    """Offsets that a loop carries, and to which each trip adds one number."""

    carried: BlockArgument
    advanced: arith.AddIOp
    step: SSAValue


def _stepping(offsets: SSAValue, loop: scf.ForOp) -> _Stepping | None:
    for carried in loop.iter_args:
        advanced = producer(loop.next_value(carried), arith.AddIOp)
        if advanced and carried in advanced.operands and offsets in (carried, advanced.result):
            step = advanced.rhs if advanced.lhs is carried else advanced.lhs
            if producer(step, tt.SplatOp) or arith.constant_int(step) is not None:
                return _Stepping(carried, advanced, step)
    return None


def _stays_in_window(op: Any, stepping: _Stepping, ranges: RangeAnalysis) -> bool:
    """Outside the window an access does nothing, so moving the base must not move a lane in or out."""
    reached, bits = (
        ranges[stepping.carried].union(ranges[op.offsets]),
        bit_width(tt.pointee_type(op.ptr.type)),
    )
    return reached.low >= 0 and (reached.high + 1) * bits <= 8 * WINDOW_BYTES


def _step_base(op: Any, loop: scf.ForOp, stepping: _Stepping) -> None:
    base, _ = add_carried(loop, op.ptr)
    is_advanced, splat = op.offsets is not stepping.carried, producer(stepping.step, tt.SplatOp)
    step = splat.src if splat else Rewriter(loop).constant(i32, arith.constant_int(stepping.step) or 0)
    following = Rewriter(stepping.advanced if is_advanced else loop.yield_op).add(tt.AddPtrOp(base, step))
    loop.set_next(base, following)
    op.ptr, op.offsets = following if is_advanced else base, loop.initial_value(stepping.carried)


@dataclass(frozen=True)
class OptimizeBufferOpPtr(Pass):
    """Lets a loop advance a buffer op's scalar base, where it advanced every lane's offset alike."""

    name = "tritonamdgpu-optimize-buffer-op-ptr"

    def run(self, module: ModuleOp) -> None:
        accesses: list[tuple[Any, scf.ForOp]] = [
            (op, loop)
            for loop in find_all(module, scf.ForOp)
            for op in block_ops(loop.body)
            if op.get_trait(BufferAccess) is not None
        ]
        found = [
            (op, loop, stepping)
            for op, loop in accesses
            if not is_defined_inside(op.ptr, loop) and (stepping := _stepping(op.offsets, loop))
        ]
        if found:
            ranges = TritonRanges(module, branches=False)
            for op, loop, stepping in [x for x in found if _stays_in_window(x[0], x[2], ranges)]:
                _step_base(op, loop, stepping)
