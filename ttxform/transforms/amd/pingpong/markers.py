"""The ops that cut a loop's body into segments, and that put half of the warps one segment behind."""

from xdsl.ir import Operation

from ttxform.analysis.barriers import holds_barrier
from ttxform.dialects import amdg, arith, rocdl, scf, ttg
from ttxform.dialects.history import release_of
from ttxform.dialects.intrinsics import FenceOp, GpuBarrierOp, LLVMAttr
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import i32
from ttxform.ir.walk import nested_ops
from ttxform.releases import Lowering, Spelling
from ttxform.rewrite.rewriter import Rewriter

_HALF = 256
"""The threads that take one warp of each of the four SIMDs."""
_ONLY_LDS = LLVMAttr(("#llvm.mmra_tag", '<"amdgpu-synchronize-as":"local">'))


def cut(passing: str = "") -> Operation:
    """No instruction is scheduled across it, except those of one group."""
    return rocdl.SchedBarrierOp(mask=rocdl.SchedGroupMask(rocdl.INSTRUCTION_GROUPS.get(passing, 0)))


def group(kind: str, size: int) -> Operation:
    mask = rocdl.SchedGroupMask(rocdl.INSTRUCTION_GROUPS[kind])
    return rocdl.SchedGroupBarrierOp(mask=mask, size=size, groupId=0)


def priority(level: int) -> Operation:
    return rocdl.SetPrioOp(priority=level)


def barrier(loop: scf.ForOp) -> Operation:
    """The warps meet once their LDS accesses are complete."""
    if not release_of(loop).has(Spelling.BARRIER_SPACES):
        return GpuBarrierOp()
    return ttg.BarrierOp(addrSpace=ttg.BARRIER_SPACES["local"])


def meeting() -> Operation:
    """The warps only meet."""
    return rocdl.SBarrierOp()


def fenced_meeting(loop: scf.ForOp) -> tuple[Operation, list[Operation]]:
    """What completes a warp's LDS accesses, and what then makes it meet the others and see theirs."""
    if not release_of(loop).has(Lowering.LDS_FENCES):
        return amdg.MemoryCounterWaitOp(ds=0), [meeting()]
    release, acquire = (FenceOp(ordering=kind, syncscope="workgroup") for kind in ("release", "acquire"))
    release.attributes["llvm.mmra"] = acquire.attributes["llvm.mmra"] = _ONLY_LDS
    return release, [meeting(), acquire]


def can_stagger(loop: scf.ForOp) -> bool:
    """Whether the body exchanges no data between warps of its own accord.

    The lowering puts one barrier between such a write and its read. The late half has then not yet written.
    """
    if threads_of(loop).per_cta <= _HALF:
        return True
    ops = nested_ops(loop)
    return not holds_barrier(loop) and not any(isinstance(op, ttg.LocalAllocOp) for op in ops)


def stagger(loop: scf.ForOp) -> None:
    """The second half of the warps takes one barrier more before the loop, and the first half after it."""
    rewriter = Rewriter(loop)
    rewriter.insert(barrier(loop))
    thread, zero = rewriter.add(rocdl.ThreadIdXOp(type=i32)), rewriter.constant(i32, 0)
    half = rewriter.add(arith.DivSIOp(thread, rewriter.constant(i32, _HALF)))
    first, second = (rewriter.add(arith.CmpIOp(half, zero, predicate=test)) for test in ("eq", "ne"))
    rewriter.insert(amdg.CondBarrierOp(second))
    rewriter.after(loop).insert(amdg.CondBarrierOp(first))
