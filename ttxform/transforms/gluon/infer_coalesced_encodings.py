"""--gluon-infer-coalesced-encodings"""

from dataclasses import dataclass

from ttxform.analysis.axis import AxisAnalysis
from ttxform.cost.coalescing import coalesce
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import CoalescedEncoding, spread
from ttxform.dialects.threads import threads_of
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import encoding_of
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass
from ttxform.transforms.gluon.inference import Seeds, resolve


@dataclass(frozen=True)
class InferCoalescedEncodings(Pass):
    """Gives a Gluon kernel's coalesced layouts what `tritongpu-coalesce` would choose for their accesses."""

    name = "gluon-infer-coalesced-encodings"

    def run(self, module: ModuleOp) -> None:
        found = find_all(module, (tt.PointerAccessOp, ttg.AsyncCopyGlobalToLocalOp))
        accesses = [op for op in found if isinstance(encoding_of(op.operands[0].type), CoalescedEncoding)]
        seeds: Seeds = []
        for op, chosen in coalesce(accesses, AxisAnalysis(module)).items() if accesses else ():
            threads = threads_of(op)
            if threads.ctas > 1:
                raise error_at(op, "a coalesced layout is for kernels of one CTA: name this one")
            dims, order, width = chosen.within(threads.per_cta)
            sizes = [width if dim == order[0] else 1 for dim in range(len(dims))]
            encoding = spread(dims, sizes, order, threads.warps, threads.lanes, ())
            seeds += [(operand, encoding) for operand in op.operands]
        resolve(module, CoalescedEncoding, seeds, "a coalesced layout must lead to a load, store or atomic")
