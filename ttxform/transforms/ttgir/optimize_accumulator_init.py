"""A matrix instruction can be told to ignore its accumulator, which is cheaper than zeroing it."""

from dataclasses import dataclass

from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.traits import SharedMemoryDot
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class OptimizeAccumulatorInit(Pass):
    """Replaces the zeroing of accumulators in loops by the dot's use-accumulator flag."""

    name = "tritongpu-optimize-accumulator-init"

    def run(self, module: ModuleOp) -> None:
        dots = [op for op in nested_ops(module) if op.has_trait(SharedMemoryDot)]
        if not dots:
            apply_patterns(module)
            return
        from ttxform.transforms.ttgir.accumulator_flags import drop_unused_initial_value, use_flag_for_zeroing

        for dot in dots:
            if isinstance(loop := dot.parent_op(), scf.ForOp):
                use_flag_for_zeroing(dot, loop)
        apply_patterns(module, [drop_unused_initial_value])
