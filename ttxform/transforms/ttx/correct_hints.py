from dataclasses import dataclass

from ttxform.analysis.axis import AxisAnalysis, write_hints
from ttxform.analysis.axis.analysis import may_be_overclaimed
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class CorrectHints(Pass):
    """Cancels, with hints, what Triton's lowering would wrongly infer about an index."""

    name = "ttx-correct-hints"

    def run(self, module: ModuleOp) -> None:
        if any(map(may_be_overclaimed, nested_ops(module))):
            axes = AxisAnalysis(module)
            for op in axes.corrected:
                write_hints(op, axes[op.results[0]])
