"""Matrix instructions read shared memory through another proxy than threads write it through."""

from dataclasses import dataclass

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.memory import bases, is_allocation
from ttxform.dialects import scf, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.traits import SharedMemoryDot
from ttxform.ir.walk import enclosing, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def _writes_by_threads(ops: list[Operation]) -> dict[SSAValue, list[Operation]]:
    """For each origin of a buffer, the ops by which threads write to it. `cp.async` is one; TMA is not."""
    writes: dict[SSAValue, list[Operation]] = {}
    for op in ops:
        if isinstance(op, ttg.LocalAllocOp) and op.src is not None:
            writes.setdefault(op.result, []).append(op)
        elif isinstance(op, (ttg.LocalStoreOp, ttg.ScatteringOp)):
            for origin in bases(op.dst):
                writes.setdefault(origin, []).append(op)
        elif isinstance(op, ttg.AsyncCopyGlobalToLocalOp):
            for origin in bases(op.result):
                writes.setdefault(origin, []).append(op)
    return writes


def _writers(dot: Operation, writes: dict[SSAValue, list[Operation]]) -> list[Operation]:
    found: list[Operation] = []
    for operand in dot.operands[:2]:
        if isinstance(operand.type, ttg.MemDescType) and operand.type.is_shared:
            for origin in bases(operand):
                found += writes.get(origin, ())
                if not is_allocation(origin):
                    # Whoever handed the buffer over may have written it.
                    source = origin.owner
                    found.append((source.parent_op() or dot) if isinstance(source, Block) else source)
    return found


def _fence_before(dot: Operation, writers: list[Operation]) -> None:
    from ttxform.dialects.ttng import FenceAsyncSharedOp

    anchor = dot
    while (loop := enclosing(anchor, scf.LoopOp)) and not any(map(loop.is_ancestor, writers)):
        anchor = loop
    if not (isinstance(previous := anchor.prev_op, FenceAsyncSharedOp) and not previous.bCluster):
        rewriter = Rewriter(anchor)
        rewriter.location = dot.location
        rewriter.insert(FenceAsyncSharedOp(bCluster=False))


@dataclass(frozen=True)
class FenceInsertion(Pass):
    """Puts a proxy fence before each dot that reads a buffer which threads wrote."""

    name = "triton-nvidia-gpu-fence-insertion"

    compute_capability: int = 90

    def run(self, module: ModuleOp) -> None:
        ops = nested_ops(module) if self.compute_capability >= 90 else []
        dots = [op for op in ops if op.has_trait(SharedMemoryDot)]
        writes = _writes_by_threads(ops) if dots else {}
        for dot in dots:
            if writers := _writers(dot, writes):
                _fence_before(dot, writers)
