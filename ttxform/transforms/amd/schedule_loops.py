from dataclasses import dataclass
from functools import cache

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.pipelining import stages_of
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class ScheduleLoops(Pass):
    """Gives the loads and dots of each loop their stages, for `tritonamdgpu-pipeline`."""

    name = "tritonamdgpu-schedule-loops"
    num_stages: int = 2

    def run(self, module: ModuleOp) -> None:
        if not (loops := find_all(module, scf.LoopOp)):
            return
        from ttxform.transforms.amd.pipelining import chained, plain
        from ttxform.transforms.amd.pipelining.bypass import bypass_lds
        from ttxform.transforms.amd.pipelining.loads import loads_to_fetch
        from ttxform.transforms.pipelining.candidates import takes_loop
        from ttxform.transforms.pipelining.legality import ordered_throughout
        from ttxform.transforms.pipelining.remarks import decline

        axes, chosen = cache(lambda: AxisAnalysis(module)), []
        for loop in loops:
            if not takes_loop(loop, stages := stages_of(loop, self.num_stages)):
                continue
            if obstacle := ordered_throughout(loop):
                for op in (loop, *find_all(loop, tt.LOADS)):
                    decline(op, obstacle)
            elif loads := loads_to_fetch(loop, stages, axes):
                chosen.append((loop, loads, stages))
        for loop, loads, stages in chosen:
            for load, level in loads.items():
                bypass_lds(load, level.user)
            (chained.sketch(loop, loads, stages) or plain.sketch(loop, loads, stages)).write()
