"""The last of NVIDIA's three pipelining passes: it carries out the schedules."""

from dataclasses import dataclass

from xdsl.ir import SSAValue

from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass

_MARKS = {"loop.stage", "loop.cluster", "tt.scheduled_max_stage", "tt.self_latency", "ttx.in_registers"}


@dataclass(frozen=True)
class Pipeline(Pass):
    """Overlaps the iterations of scheduled loops, with asynchronous copies, dots and stores."""

    name = "tritongpu-pipeline"
    num_stages: int = 3
    dump_intermediate_steps: bool = False
    exact_guards: bool = False

    def run(self, module: ModuleOp) -> None:
        ops = nested_ops(module, parents_first=False)
        kinds = {type(op) for op in ops}
        tight: set[SSAValue] = set()
        if loops := [
            op for op in ops if isinstance(op, scf.ForOp) and "tt.scheduled_max_stage" in op.attributes
        ]:
            from ttxform.transforms.pipelining.lowering import pipeline_loops

            tight = pipeline_loops(module, loops, self.exact_guards, self.dump_intermediate_steps)
        if any(not _MARKS.isdisjoint(op.attributes) for op in ops):
            for op in nested_ops(module):
                for name in _MARKS:
                    op.attributes.pop(name, None)
        if any(kind.get_trait(WarpGroupDot) is not None for kind in kinds):
            from ttxform.transforms.pipelining.warp_group_dots import make_dots_asynchronous

            make_dots_asynchronous(module, self.num_stages, tight)
        if loops or ttg.AsyncWaitOp in kinds:
            from ttxform.transforms.pipelining.wait_counts import count_waits, merge_waits

            count_waits(module)
            merge_waits(module)
        apply_patterns(module)
        if any(issubclass(kind, tt.DescriptorWriteOp | tt.DescriptorScatterOp) for kind in kinds):
            from ttxform.transforms.pipelining.descriptor_stores import pipeline_descriptor_stores
            from ttxform.transforms.pipelining.tensor_maps import take_turns

            for loop in pipeline_descriptor_stores(module, self.num_stages):
                take_turns(loop)
