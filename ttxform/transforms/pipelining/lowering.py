"""Carries out NVIDIA's schedules: plans the rings, makes the ops asynchronous, and expands the loops."""

import sys
from functools import cache, partial

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.traits import TensorMemoryDot
from ttxform.ir.walk import enclosing, find_all
from ttxform.transforms.pipelining.copies import lower_copies
from ttxform.transforms.pipelining.expander import Drain, expand
from ttxform.transforms.pipelining.remarks import Reason, decline, mention, remark
from ttxform.transforms.pipelining.rings import is_read_in_ring, plan_copies
from ttxform.transforms.pipelining.schedule import Schedule, body_ops
from ttxform.transforms.pipelining.scheduler import broken_dependence


def pipeline_loops(module: ModuleOp, loops: list[scf.ForOp], exact: bool, dump: bool) -> set[SSAValue]:
    """Returns the rings that have no slot to spare for a `wgmma` in flight."""
    axes, tight = cache(lambda: AxisAnalysis(module)), set[SSAValue]()
    schedules = [x for loop in loops if (x := Schedule.read(loop)) and _is_possible(x)]
    for schedule in schedules:
        if _dots(schedule.loop):
            from ttxform.transforms.pipelining.tensor_memory_dots import lower_dots

            lower_dots(schedule, partial(is_read_in_ring, schedule=schedule, axes=axes))
    # All are planned first, while the analysis still knows their values.
    for schedule, copies in [(x, plan_copies(x, axes)) for x in schedules]:
        loop = schedule.loop
        if dump:
            print(schedule, file=sys.stderr)
        for copy in copies:
            stages = copy.ring.first_read.stage - copy.ring.filled.stage + 1
            remark(copy.ring.load, stages, Reason(f"it is copied to a ring of {copy.ring.slots} buffers"))
        rings = lower_copies(schedule, copies) if copies else {}
        tight.update(rings[copy.ring.load] for copy in copies if copy.is_tight)
        if find_all(loop, tt.MakeTensorDescOp):
            from ttxform.transforms.pipelining.tensor_maps import rotate_for_stages

            rotate_for_stages(schedule)
        remark(
            loop, 1 + max((x.stage for x in schedule.places.values()), default=0), Reason("it is pipelined")
        )
        expand(schedule, _drain(schedule), exact=exact)
    return tight


def _dots(loop: scf.ForOp) -> list[Operation]:
    return [op for op in body_ops(loop) if op.get_trait(TensorMemoryDot) is not None]


def _is_possible(schedule: Schedule) -> bool:
    loop, slots = schedule.loop, list[int | None]()
    if not all(op in schedule for op in body_ops(loop)):
        return False
    if dots := _dots(loop):
        from ttxform.transforms.pipelining.tensor_memory_dots import accumulator_slots

        slots = [accumulator_slots(dot, schedule) for dot in dots]
    # An accumulator with a ring no longer orders its users by tokens.
    if broken := broken_dependence(schedule, tokens=all(n is None or n <= 1 for n in slots)):
        cause = f"{mention(broken[1])} would run ahead of {mention(broken[0])}, whose result it needs"
        reason = Reason(cause, "compute addresses from the loop counter", broken[0])
    elif None in slots:
        reason = Reason("its accumulator would need several buffers, and cannot have them")
    else:
        return True
    for op in loop, *(op for op in body_ops(loop) if isinstance(op, tt.LOADS)):
        decline(op, reason)
    return False


def _drain(schedule: Schedule) -> Drain:
    """The last trip would only wait for a `tcgen05` dot, so the loop need not guard that dot."""
    loop = schedule.loop
    if not _dots(loop) or enclosing(loop, ttg.WarpSpecializeOp):
        return Drain.GUARDS
    from ttxform.dialects import ttng

    stages = {op: schedule[op].stage for op in schedule.in_order()}
    waits = {stage for op, stage in stages.items() if isinstance(op, ttng.WaitBarrierOp)}
    return Drain.LAST_TRIP if max(stages.values()) in waits else Drain.GUARDS
