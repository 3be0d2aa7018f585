from dataclasses import dataclass

from ttxform import releases
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass

_STORES = (tt.DescriptorStoreOp, tt.DescriptorScatterOp)


@dataclass(frozen=True)
class Pipeline(Pass):
    """Overlaps the iterations of scheduled loops, through rings of buffers in LDS."""

    name = "tritonamdgpu-pipeline"
    use_async_copy: bool = False
    use_pingpong: bool = False
    exact_guards: bool = False

    def run(self, module: ModuleOp) -> None:
        loops = find_all(module, scf.ForOp)
        if scheduled := [loop for loop in loops if "tt.scheduled_max_stage" in loop.attributes]:
            from ttxform.transforms.amd.pipelining.lowering import pipeline_loops

            pipeline_loops(module, scheduled, self.use_async_copy, self.use_pingpong, self.exact_guards)
        else:
            apply_patterns(module)
        if loops and module.release.has(releases.Pipeline.TDM_OVERLAP) and find_all(module, _STORES):
            from ttxform.transforms.amd.tdm.stores import overlap_stores

            overlap_stores(module)
