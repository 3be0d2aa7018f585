"""Carries out AMD's schedules: gives the loads their rings, and expands each loop with a peeled epilogue."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis
from ttxform.dialects import amdg, scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.history import release_of
from ttxform.ir.walk import find_all
from ttxform.releases import Pipeline
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.pipelining import chained, plain
from ttxform.transforms.amd.pipelining.bypass import BYPASS
from ttxform.transforms.amd.pipelining.guards import defer_guard, resolve_guards
from ttxform.transforms.amd.pipelining.plan import Plan, is_read_in_time
from ttxform.transforms.amd.pipelining.rings import Filling, add_index, filling_of, send_through_ring
from ttxform.transforms.amd.tdm.copies import has_data_mover
from ttxform.transforms.amd.waits import settle_waits
from ttxform.transforms.pipelining.candidates import find_loads
from ttxform.transforms.pipelining.expander import Drain, can_expand, expand
from ttxform.transforms.pipelining.legality import Legality, unsuitable
from ttxform.transforms.pipelining.remarks import Reason, collecting, decline, remark
from ttxform.transforms.pipelining.schedule import Place, Ring, Schedule, erase_marks
from ttxform.transforms.pipelining.scheduler import complete
from ttxform.transforms.pipelining.wait_counts import merge_waits

_PINGPONG_STAGES = 3
_TANGLED = Reason("an address depends on what an earlier iteration computes from its loads")


class _Work(NamedTuple):
    plan: Plan
    fillings: dict[Operation, Filling]


def _plan(given: Schedule, copies: bool, pingpong: bool, axes: Callable[[], AxisAnalysis]) -> _Work | Reason:
    """Decides everything before the loop is touched."""
    loop, stages = given.loop, given.last_stage + 1
    if obstacle := unsuitable(loop):
        return obstacle
    # Why the others have no stage has been remarked already.
    with collecting():
        loads = find_loads(loop, stages, lambda load: None if load in given else _TANGLED)
    if not loads:
        return Reason("none of its loads can be fetched ahead")
    lead = plain.Lead.WAITS if copies and pingpong and stages == _PINGPONG_STAGES else plain.Lead.NOTHING
    moved = any(not isinstance(load, tt.LoadOp) and has_data_mover(load) for load in loads)
    if moved and release_of(loop).has(Pipeline.TDM_OVERLAP):
        lead = plain.Lead.READS
    possible = {load: filling_of(load, copies, axes) for load in loads}
    spare = copies or moved
    plan = chained.plan(given, loads, spare, possible.get) or plain.plan(given, loads, spare, lead)
    draft = plan.completed()
    if obstacle := _TANGLED if not can_expand(draft) else Legality(loop).of_schedule(draft).obstacle:
        return obstacle
    fillings: dict[Operation, Filling] = {}
    for load, route in plan.routes.items():
        stays = draft[load].stage == plan.schedule[load].stage
        if stays and is_read_in_time(load, route, draft) and (filling := possible[load]):
            fillings[load] = filling
    return _Work(plan, fillings)


def _is_direct(load: Operation, filling: Filling) -> bool:
    return bool(filling.vector) or not isinstance(load, tt.LoadOp)


def _protect_reads(work: _Work) -> None:
    """Puts a barrier between a slot's read and its refill, where no wait and no other ring brings one.

    The lowering adds none before a direct copy. That leaves the chained schedule with rings for one dot only.
    """
    schedule, routes = work.plan.schedule, {work.plan.routes[load] for load in work.fillings}
    direct = [op for op in schedule.in_order() if op in work.fillings and _is_direct(op, work.fillings[op])]
    if not direct or len(routes) > 1 or (route := routes.pop()).read is None:
        return
    read, waited, filled = (place.cluster for place in (route.read, route.waited, schedule[direct[0]]))
    if not waited < filled < read:
        barrier = ttg.BarrierOp(addrSpace=ttg.BARRIER_SPACES["local"])
        Rewriter(direct[0]).insert(schedule.place(barrier, schedule[direct[0]]))


def _carry_out(work: _Work, exact: bool) -> None:
    (schedule, rest, slots, routes), loop = work.plan, work.plan.schedule.loop
    stages, index = schedule.last_stage + 1, add_index(loop, slots)
    for load in (op for op in schedule.places if isinstance(op, tt.LOADS) and op not in work.fillings):
        remark(load, stages, Reason("it is fetched ahead into registers"))
    _protect_reads(work)
    for load, filling in work.fillings.items():
        route, direct = routes[load], _is_direct(load, filling)
        way = "copied" if direct else "stored through registers"
        remark(load, stages, Reason(f"it is {way} to a ring of {slots} in LDS"))
        read = route.read or Place(schedule.last_stage, rest)
        schedule.rings.append(Ring(load, slots, schedule[load] if direct else route.written, read))
        send_through_ring(schedule, load, filling, route, slots, index)
        if route.read or not isinstance(load, tt.LoadOp):
            Rewriter(load).erase(load)
    complete(schedule, rest)
    remark(loop, stages, Reason("it is pipelined"))
    expand(schedule, Drain.EPILOGUE, defer_guard, exact)


def pipeline_loops(
    module: ModuleOp, loops: list[scf.ForOp], copies: bool, pingpong: bool, exact: bool
) -> None:
    axes = cache(lambda: AxisAnalysis(module))
    # All are planned first, while the analysis still knows their values.
    planned = {loop: _plan(given, copies, pingpong, axes) for loop in loops if (given := Schedule.read(loop))}
    for load in find_all(module, tt.LoadOp):
        load.attributes.pop(BYPASS, None)
    for loop, work in planned.items():
        if isinstance(work, Reason):
            for op in (loop, *find_all(loop, tt.LOADS)):
                decline(op, work)
        else:
            _carry_out(work, exact)
    erase_marks(module)
    apply_patterns(module)
    resolve_guards(module)
    if copies:
        settle_waits(module)
    merge_waits(module, amdg.AsyncTDMWaitOp, (amdg.TDMCopyOp, amdg.AsyncTDMGatherOp, amdg.AsyncTDMScatterOp))
