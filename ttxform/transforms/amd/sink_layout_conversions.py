from dataclasses import dataclass

from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.sinking import sink_conversions_past_deallocs
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class SinkLayoutConversions(Pass):
    """Moves conversions below the freeing of buffers, whose memory they can then reuse."""

    name = "tritonamdgpu-sink-layout-conversions"

    def run(self, module: ModuleOp) -> None:
        for block, dealloc in {op.parent: op for op in find_all(module, ttg.LocalDeallocOp)}.items():
            if block is not None:
                sink_conversions_past_deallocs(block, Rewriter(dealloc))
