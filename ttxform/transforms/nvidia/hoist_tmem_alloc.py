"""`--tritongpu-hoist-tmem-alloc`. Its rules are in `tmem/loops.py` and `tmem/forwarding.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.history import release_of
from ttxform.ir.walk import find_all
from ttxform.releases import Pipeline
from ttxform.rewrite.canonical import carried
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import Rule
from ttxform.transforms.base import Pass

_LOOP_FORMS = [Rule(rule.rewrite, (scf.ForOp,)) for rule in carried.RULES]


@dataclass(frozen=True)
class HoistTMEMAlloc(Pass):
    """Keeps an accumulator in tensor memory from one iteration, or one dot, to the next."""

    name = "tritongpu-hoist-tmem-alloc"

    post_pipeline: bool = False

    def run(self, module: ModuleOp) -> None:
        if not uses_tensor_memory(module):
            apply_patterns(module, _LOOP_FORMS)
            return
        from ttxform.dialects import ttng
        from ttxform.transforms.nvidia.tmem import forwarding, loops

        rules = [*loops.RULES, *forwarding.RULES, *_LOOP_FORMS]
        if self.post_pipeline:
            rules += forwarding.AFTER_PIPELINING
        else:
            for alloc in find_all(module, ttng.TMEMAllocOp):
                forwarding.reuse_buffer.rewrite(alloc, Rewriter(alloc))
            for mma in find_all(module, ttng.MMAv5Op):
                loops.hoist_buffers(mma)
        apply_patterns(module, rules)
        allocs = find_all(module, ttng.TMEMAllocOp)
        sinks = self.post_pipeline and release_of(module).has(Pipeline.TMEM_ALLOC_SINKING)
        if sinks and any([loops.sink_into_loop(alloc) for alloc in allocs]):
            apply_patterns(module)
        for alloc in allocs:
            if alloc.parent is not None and alloc.src is not None and alloc.result.type.mutable:
                loops.split_initial_value(alloc)
