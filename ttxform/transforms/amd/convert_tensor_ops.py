from dataclasses import dataclass
from typing import Any

from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass

_ACCESSES = (tt.DescriptorLoadOp, tt.DescriptorStoreOp, tt.DescriptorRowsOp)


def _convert(access: Any) -> None:
    from ttxform.dialects import amdg
    from ttxform.transforms.amd.tdm import copies

    rewriter, loads = Rewriter(access), bool(access.results)
    if hasattr(access, "x_offsets"):
        if not copies.has_data_mover(access):
            return
        access.x_offsets = copies.row_indices(access, rewriter)
    buffer = rewriter.add(ttg.LocalAllocOp(None if loads else access.src, type=copies.buffer_type(access)))
    (copies.start_load if loads else copies.start_store)(access, buffer, rewriter)
    rewriter.insert(amdg.AsyncTDMWaitOp([], num=0))
    rewriter.replace(access, [ttg.LocalLoadOp(buffer, type=access.data.type)] if loads else [])


@dataclass(frozen=True)
class ConvertTensorOps(Pass):
    """Turns each access through a descriptor into a copy by gfx1250's data mover, and a wait for it."""

    name = "tritonamdgpu-convert-tensor-ops"

    def run(self, module: ModuleOp) -> None:
        for access in find_all(module, _ACCESSES):
            _convert(access)
        apply_patterns(module)
