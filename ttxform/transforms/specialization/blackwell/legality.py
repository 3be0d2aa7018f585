"""What keeps a marked loop from being split. Each function raises Unsuitable with the reason."""

from collections.abc import Iterable
from typing import Any

from xdsl.ir import Attribute, Operation

from ttxform.analysis.memory import Overlaps, Separation, accesses_global, is_write
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.dialects.threads import target_of, threads_of
from ttxform.dialects.tt.types import pointee_type
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import TensorType, element_type
from ttxform.ir.walk import find_all, follows, nested_ops
from ttxform.transforms.pipelining.remarks import mention
from ttxform.transforms.pipelining.schedule import LAST_STAGE, STAGE, number_on
from ttxform.transforms.specialization.blackwell.tiles import Tile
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


def _has_landed(tile: Tile, write: Operation, loans: list[Operation], order: dict[Operation, int]) -> bool:
    """Whether the default partition, when at `write`, has waited for each earlier load of the tile."""

    def is_passed(wait: Operation) -> bool:
        return wait.is_ancestor(write) or follows(write, wait)

    behind_dot = [x for x in loans if tile.dots and order[x] > order[tile.dots[0]]]
    if order[tile.load] < order[write]:
        return any(map(is_passed, [*tile.readers[:1], *behind_dot]))
    # Only the loads of earlier trips are at stake.
    in_same_trip = any(x.parent is tile.load.parent for x in behind_dot)
    return bool(tile.readers) or in_same_trip or any(map(is_passed, loans))


def check_reads(
    loop: scf.ForOp, reads: Iterable[Operation], tiles: list[Tile], loans: list[Operation]
) -> None:
    """For the loads of the workers, which run any number of trips apart from the stores.

    As in the pipeliner, a load may pass a store through a pointer of another origin. But in a call in place,
    no store may pass the load. `loans` are the ops before which the default partition waits for the dots.
    """
    order, by_load = {op: n for n, op in enumerate(nested_ops(loop))}, {tile.load: tile for tile in tiles}
    overlaps, writes = Overlaps(), [op for op in order if accesses_global(op) and is_write(op)]
    for read in reads:
        for write in writes:
            if overlaps.separation(write, read, loop, 1) is not Separation.BY_BASE:
                raise Unsuitable(f"{mention(write)} may write what {mention(read)} reads")
            is_awaited = read in by_load and _has_landed(by_load[read], write, loans, order)
            if not is_awaited and _element(read) == _element(write):
                raise Unsuitable(f"in a call in place, {mention(write)} could overtake {mention(read)}")


def _element(access: Any) -> Attribute:
    """The type in memory."""
    is_tiled = isinstance(access, tt.DescriptorAccessOp)
    return element_type(access.data.type if is_tiled else pointee_type(access.ptr.type))
