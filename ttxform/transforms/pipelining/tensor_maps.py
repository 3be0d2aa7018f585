"""Gives each descriptor that a loop makes a ring of tensor maps, so that none is rewritten while in use."""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, scf, tt
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.types import i32
from ttxform.ir.walk import ancestors, find_all, holder_in
from ttxform.rewrite.loops import add_if_result
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tma_copies import TENSOR_MAP_BYTES, allocate_tensor_maps, build_tensor_map
from ttxform.transforms.pipelining.schedule import Schedule, body_ops
from ttxform.transforms.pipelining.scheduler import users_in_body
from ttxform.transforms.pipelining.staged import StagedRewriter, add_counter, next_in_ring, set_next


def descriptors_made_in(loop: scf.ForOp) -> list[tt.MakeTensorDescOp]:
    """Those in the body or under its branches."""
    return [
        op
        for op in find_all(loop, tt.MakeTensorDescOp)
        if next(x for x in ancestors(op) if not isinstance(x, scf.IfOp)) is loop
    ]


def maps_needed(schedule: Schedule, made: Operation) -> int:
    """How many iterations can be between the making of a descriptor and the end of a copy through it."""
    ops, holder = body_ops(schedule.loop), holder_in(schedule.loop.body, made) or made
    usual = schedule.last_stage + any(op.get_trait(WarpGroupDot) is not None for op in ops)
    stage, cluster = schedule[holder]
    following = reachable([holder], lambda op: users_in_body(schedule, op) if op in schedule else ())
    ends = [schedule[op] for op in following if op in schedule and op is not holder]
    lives = max((x.stage - stage + (not x.cluster < cluster) for x in ends), default=1)
    return max(1, usual, lives if holder is made else 0)


def rotate_for_stages(schedule: Schedule) -> None:
    _rotate(schedule, {op: maps_needed(schedule, op) for op in descriptors_made_in(schedule.loop)})


def take_turns(loop: scf.ForOp) -> None:
    """For a loop without stages whose stores are still in flight when the next iteration begins."""
    count = 2 + any(op.get_trait(WarpGroupDot) is not None for op in body_ops(loop))
    _rotate(Schedule(loop), dict.fromkeys(descriptors_made_in(loop), count))


def _rotate(schedule: Schedule, counts: dict[tt.MakeTensorDescOp, int]) -> None:
    """The counter of a descriptor advances only in the iterations that make it."""
    loop, outside = schedule.loop, Rewriter(schedule.loop)
    for made, count in counts.items():
        maps, counter = allocate_tensor_maps(count, outside), add_counter(loop, 0)
        rewriter = StagedRewriter(schedule, made)
        offset = rewriter.add(arith.MulIOp(rewriter.constant(i32, TENSOR_MAP_BYTES), counter))
        descriptor = build_tensor_map(made, rewriter.add(tt.AddPtrOp(maps, offset)), rewriter)
        value: SSAValue = next_in_ring(counter, outside.constant(i32, count), rewriter, outside).index
        inner: Operation = made
        while isinstance(branch := inner.parent_op(), scf.IfOp):
            arms = (value, counter) if inner.parent_region() is branch.thenRegion else (counter, value)
            value, inner = add_if_result(branch, *arms), branch
        set_next(loop, counter, value)
        rewriter.replace_with(made, descriptor)
