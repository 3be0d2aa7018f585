"""The second of NVIDIA's three pipelining passes: from latencies to a stage and a cluster for every op."""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass


def _schedule(loop: scf.ForOp, latencies: dict[Operation, int]) -> None:
    from ttxform.transforms.pipelining.by_latency import reschedule, schedule_by_latency
    from ttxform.transforms.pipelining.legality import Legality, ordered_throughout, unsuitable
    from ttxform.transforms.pipelining.remarks import decline
    from ttxform.transforms.pipelining.schedule import Schedule

    obstacle = unsuitable(loop) or ordered_throughout(loop)
    if not obstacle and not latencies and (given := Schedule.read(loop)):
        reschedule(given).write()
    elif not obstacle and latencies:
        legality = Legality(loop)
        for branches_last in True, False:
            schedule = schedule_by_latency(loop, latencies, branches_last)
            if not (obstacle := legality.of_schedule(schedule).obstacle):
                schedule.write()
                break
    if obstacle:
        for op in loop, *(op for op in latencies if isinstance(op, tt.LOADS)):
            decline(op, obstacle)


@dataclass(frozen=True)
class ScheduleLoops(Pass):
    """Gives each op of a loop with latencies its stage, and its place in the pipelined body."""

    name = "tritongpu-schedule-loops"

    def run(self, module: ModuleOp) -> None:
        loops: dict[scf.ForOp, dict[Operation, int]] = {}
        for op in nested_ops(module):
            if not op.attributes:
                continue
            if isinstance(op, scf.ForOp) and "tt.warp_specialize" in op.attributes:
                loops[op] = {}
            latency = getattr(getattr(op.attributes.pop("tt.latency", None), "value", None), "data", None)
            if isinstance(latency, int) and isinstance(loop := op.parent_op(), scf.ForOp):
                loops.setdefault(loop, {})[op] = max(0, latency)
        for loop, latencies in loops.items():
            _schedule(loop, latencies)
