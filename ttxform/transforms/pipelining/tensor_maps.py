"""Gives each descriptor that a loop makes a ring of tensor maps, so that none is rewritten while in use."""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, scf, tt
from ttxform.ir.concurrency import StartsAsync
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.types import i32
from ttxform.ir.walk import ancestors, find_all, holder_in
from ttxform.rewrite.loops import add_if_result
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tma_copies import TENSOR_MAP_BYTES, allocate_tensor_maps, build_tensor_map
from ttxform.transforms.pipelining.rings import consumers, slots_between
from ttxform.transforms.pipelining.schedule import Schedule, body_ops
from ttxform.transforms.pipelining.staged import StagedRewriter, add_counter, next_in_ring


def descriptors_made_in(loop: scf.ForOp) -> list[tt.MakeTensorDescOp]:
    """Those in the body or under its branches."""
    return [
        op
        for op in find_all(loop, tt.MakeTensorDescOp)
        if next(x for x in ancestors(op) if not isinstance(x, scf.IfOp)) is loop
    ]


def _descriptors(op: Operation) -> list[SSAValue]:
    return [result for result in op.results if isinstance(result.type, tt.TensorDescType)]


def maps_needed(schedule: Schedule, made: Operation) -> int:
    """How many iterations can make a descriptor before the last copy through the first is done."""
    loop = schedule.loop
    holder = holder_in(loop.body, made) or made

    def onward(node: tuple[Operation, int]) -> list[tuple[Operation, int]]:
        using = consumers(schedule, _descriptors(node[0]))
        return [(op, min(node[1] + n, len(loop.results))) for op, n in using if op is not holder]

    awaited = [ring.first_read for ring in schedule.rings if not isinstance(ring.load, tt.LoadOp)]
    needed = max(1, schedule.last_stage + _holds_wgmma(loop))
    for op, distance in reachable([(holder, 0)], onward):
        is_copy = op.get_trait(StartsAsync) is not None
        for end in (schedule[op], *(awaited if is_copy else ())):
            needed = max(needed, slots_between(schedule[holder], end, distance))
    return needed


def _holds_wgmma(loop: scf.ForOp) -> bool:
    """Such a dot stays in flight, which makes the pipeline a stage longer."""
    return any(op.get_trait(WarpGroupDot) is not None for op in body_ops(loop))


def rotate_for_stages(schedule: Schedule) -> None:
    _rotate(schedule, {op: maps_needed(schedule, op) for op in descriptors_made_in(schedule.loop)})


def take_turns(loop: scf.ForOp) -> None:
    """For a loop without stages whose stores are still in flight when the next iteration begins."""
    _rotate(Schedule(loop), dict.fromkeys(descriptors_made_in(loop), 2 + _holds_wgmma(loop)))


def _rotate(schedule: Schedule, counts: dict[tt.MakeTensorDescOp, int]) -> None:
    """The counter of a descriptor advances only in the iterations that make it."""
    loop, outside = schedule.loop, Rewriter(schedule.loop)
    for made, count in counts.items():
        maps, counter = allocate_tensor_maps(count, outside), add_counter(loop, 0)
        rewriter = StagedRewriter(schedule, made)
        offset = rewriter.add(arith.MulIOp(rewriter.constant(i32, TENSOR_MAP_BYTES), counter))
        descriptor = build_tensor_map(made, rewriter.add(tt.AddPtrOp(maps, offset)), rewriter)
        value: SSAValue = next_in_ring(counter, outside.constant(i32, count), rewriter, outside).slot
        inner: Operation = made
        while isinstance(branch := inner.parent_op(), scf.IfOp):
            arms = (value, counter) if inner.parent_region() is branch.thenRegion else (counter, value)
            value, inner = add_if_result(branch, *arms), branch
        loop.set_next(counter, value)
        rewriter.replace_with(made, descriptor)
