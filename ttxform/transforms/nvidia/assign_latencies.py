"""The first of NVIDIA's three pipelining passes: which ops take long enough to be started early."""

from dataclasses import dataclass
from functools import cache

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.pipelining import stages_of
from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class AssignLatencies(Pass):
    """Marks the loads and `tcgen05` dots of each loop with the stages after which their users run."""

    name = "tritongpu-assign-latencies"
    num_stages: int = 3

    def run(self, module: ModuleOp) -> None:
        if not (loops := find_all(module, scf.LoopOp)):
            return
        from ttxform.transforms.pipelining import candidates, latencies
        from ttxform.transforms.pipelining.schedule import LATENCY, body_ops

        axes = cache(lambda: AxisAnalysis(module))
        for loop in loops:
            stages = stages_of(loop, self.num_stages)
            if candidates.takes_loop(loop, stages) and not any(
                LATENCY in x.attributes for x in body_ops(loop)
            ):
                loads = candidates.find_loads(loop, stages, lambda op: candidates.unfit_for_copy(op, axes()))
                latencies.assign(loop, latencies.load_latencies(loads, stages))
