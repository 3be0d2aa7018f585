from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.dialects import amdg, scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import SwizzledSharedEncoding, distributed_encoding, layout_of
from ttxform.ir.types import TensorType
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.canonical import layouts
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Family
from ttxform.transforms.amd.architecture import amd_target
from ttxform.transforms.base import Pass


def _reads_behind(value: SSAValue) -> list[Operation]:
    """The loads, from global or shared memory, that `value` is computed from."""
    parts = inputs_first([value], lambda x: x.owner.operands if isinstance(x.owner, Operation) else ())
    return [x.owner for x in parts if isinstance(x.owner, (tt.LoadOp, ttg.LocalLoadOp))]


def _pass_through_shared_memory(load: tt.LoadOp) -> None:
    """Gives the pipeliner a buffer for the scales, from which each lane reads just those it needs."""
    tensor: Any = load.result.type
    shared = SwizzledSharedEncoding(1, 1, 1, layout_of(tensor).memory_order, distributed_encoding(tensor).cga)
    rewriter = Rewriter(load).after(load)
    buffer = rewriter.add(
        ttg.LocalAllocOp(load.result, type=ttg.MemDescType(tensor.element_type, tensor.dims, shared))
    )
    read = rewriter.add(ttg.LocalLoadOp(buffer, type=tensor))
    load.result.replace_uses_with_if(read, lambda use: use.operation is not buffer.op)


@dataclass(frozen=True)
class OptimizeDotOperands(Pass):
    """On gfx950, sends the scales that a loop loads for an upcast through shared memory."""

    name = "tritonamdgpu-optimize-dot-operands"
    gfx_arch: str = ""

    def run(self, module: ModuleOp) -> None:
        if amd_target(module, self.gfx_arch, self.name).family is Family.CDNA4:
            for op in find_all(module, (amdg.ScaledUpcastFp4Op, amdg.ScaledUpcastFp8Op)):
                if enclosing(op, scf.ForOp):
                    match _reads_behind(op.operands[1]):
                        case [tt.LoadOp() as load] if isinstance(load.result.type, TensorType):
                            _pass_through_shared_memory(load)
        apply_patterns(module, layouts.RULES)
