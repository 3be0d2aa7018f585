from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.axis import HINTS, AxisAnalysis, write_hints
from ttxform.analysis.axis.analysis import may_be_overclaimed
from ttxform.analysis.axis.hints import hint_vector
from ttxform.analysis.axis.info import extents
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass


def _drop_senseless_hints(op: Operation) -> None:
    """Triton aborts on a hint that is not positive, or that has the wrong number of dimensions."""
    for name in HINTS if op.results and op.attributes else ():
        if not hint_vector(op.attributes.get(name), len(extents(op.results[0].type))):
            op.attributes.pop(name, None)


@dataclass(frozen=True)
class CorrectHints(Pass):
    """Cancels, with hints, what the lowering of the module's release would wrongly infer about an index."""

    name = "ttx-correct-hints"

    def run(self, module: ModuleOp) -> None:
        ops = nested_ops(module)
        if not any(may_be_overclaimed(op, module.release) for op in ops):
            return
        for op in ops:
            _drop_senseless_hints(op)
        axes = AxisAnalysis(module)
        for op in axes.corrected:
            write_hints(op, axes[op.results[0]])
