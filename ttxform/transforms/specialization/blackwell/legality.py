"""What keeps a marked loop from being split. Each function raises Unsuitable with the reason."""

from collections.abc import Iterable

from xdsl.ir import Operation

from ttxform.analysis.memory import Overlaps, Separation, accesses_global, is_write
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import TensorType
from ttxform.ir.walk import find_all, nested_ops
from ttxform.transforms.pipelining.remarks import mention
from ttxform.transforms.pipelining.schedule import LAST_STAGE, STAGE, number_on
from ttxform.transforms.specialization.partitions import WARP_GROUP
from ttxform.transforms.specialization.scopes import Unsuitable

_KNOWN = (
    *(scf.ForOp, scf.IfOp, AssumeOp, tt.MakeTensorDescOp, tt.DescriptorAccessOp),
    *(tt.LoadOp, tt.StoreOp, tt.AtomicRMWOp, ttg.LocalAllocOp, ttg.LocalLoadOp, ttg.LocalStoreOp),
    *(ttng.TMEMAllocOp, ttng.TMEMLoadOp, ttng.TMEMStoreOp, ttng.MMAv5Op),
)
"""The ops with effects whose order the partitions know how to keep."""


def check_loop(loop: scf.LoopOp) -> None:
    target, threads = target_of(loop), threads_of(loop)
    if target is None or target.capability < 100:
        raise Unsuitable("its target is not sm_100 or later")
    if threads.ctas > 1:
        raise Unsuitable("it has several CTAs")
    if threads.warps not in (WARP_GROUP, 2 * WARP_GROUP):
        raise Unsuitable(f"it has {threads.warps} warps")
    if not isinstance(loop, scf.ForOp):
        raise Unsuitable("it is a while loop")
    for op in loop, *nested_ops(loop):
        if not (isinstance(op, _KNOWN) or is_effect_free(op)):
            raise Unsuitable(f"it has '{op.name}'")
        if getattr(op, "isVolatile", False) or getattr(op, "sem", "relaxed") != "relaxed":
            raise Unsuitable(f"{mention(op)} may synchronize with another program")
        if isinstance(op, ttng.MMAv5Op) and op.is_async:
            raise Unsuitable("a dot is asynchronous already")
        if op.regions and any(isinstance(result.type, ttg.MemDescType) for result in op.results):
            raise Unsuitable("a loop or branch passes on a buffer")
    for load in find_all(loop, tt.LoadOp):
        if isinstance(load.result.type, TensorType) and _is_fetched_ahead(load):
            raise Unsuitable(f"{mention(load)} goes through pointers, and would no longer be pipelined")


def _is_fetched_ahead(load: Operation) -> bool:
    stage, holder = number_on(load, STAGE), load.parent_op()
    return stage is not None and holder is not None and stage < (number_on(holder, LAST_STAGE) or 0)


def check_reads(loop: scf.ForOp, reads: Iterable[Operation]) -> None:
    """For the loads of the workers, which run any number of trips apart from the stores.

    As in the pipeliner, pointers with different origins are assumed not to overlap.
    """
    overlaps, writes = Overlaps(), [op for op in nested_ops(loop) if accesses_global(op) and is_write(op)]
    for read in reads:
        for write in writes:
            if overlaps.separation(write, read, loop, 1) is not Separation.BY_BASE:
                raise Unsuitable(f"{mention(write)} may write what {mention(read)} reads")
