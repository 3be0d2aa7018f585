"""Pipelines the loads that `tritongpu-assign-latencies` leaves behind, and indirect loads at full depth.

A small load needs no ring. It opens the body, one trip ahead of its user, and its value waits in registers.
An index that is fetched in this way takes no stage from the load that it feeds.
"""

from dataclasses import dataclass
from functools import cache

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.pipelining import may_be_pipelined, stages_of
from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class FetchAhead(Pass):
    """Also pipelines a loop's small loads, in registers, and its indirect loads at full depth."""

    name = "ttx-fetch-ahead"
    num_stages: int = 3

    def run(self, module: ModuleOp) -> None:
        axes = cache(lambda: AxisAnalysis(module))
        for loop in filter(may_be_pipelined, find_all(module, scf.ForOp)):
            from ttxform.transforms.pipelining.candidates import takes_loop
            from ttxform.transforms.pipelining.register_loads import fetch_ahead

            stages = stages_of(loop, self.num_stages)
            # Blackwell's specialization takes a latency for the mark of a load that gets a partition.
            planned = any("tt.latency" in op.attributes for op in loop.body.ops)
            if not planned and "tt.warp_specialize" not in loop.attributes and takes_loop(loop, stages):
                fetch_ahead(loop, stages, axes())
