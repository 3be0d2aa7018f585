"""The descriptor loads that move to the loader, and the rings through which their tiles pass."""

from collections import defaultdict
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.encodings import equivalent
from ttxform.ir.control_flow import sources
from ttxform.ir.traits import Dot
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all, holder_in, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tma_copies import buffer_type
from ttxform.transforms.pipelining.shared_encodings import allocations_of
from ttxform.transforms.specialization.rings import Ring
from ttxform.transforms.ttgir.buffer_reuse import can_substitute, substitute


class Tile(NamedTuple):
    load: Any
    buffers: list[SSAValue]
    """The allocations that only dots read. The slot takes their place."""
    dots: list[Operation]
    readers: list[Operation]
    """Those that want it in registers. Both lists hold ops of the load's block, in order."""


class Tiles(NamedTuple):
    """Loads of one block that are first needed by the same op. They share a slot and its barriers."""

    ring: Ring
    tiles: list[Tile]


def in_order(beside: Operation, ops: list[Operation]) -> list[Operation]:
    """The ops of the block of `beside` that are among `ops`, or hold one."""
    holders = {holder_in(beside.parent, op) for op in ops}
    return [op for op in block_ops(beside.parent_block()) if op in holders]  # pyright: ignore[reportArgumentType]


def accessors(buffer: SSAValue) -> list[Operation]:
    """The users of a buffer and of its views, without those views."""

    def views(value: SSAValue) -> list[SSAValue]:
        return [op.result for op in users(value) if isinstance(op, ttg.MemDescViewOp)]

    found = (op for view in reachable([buffer], views) for op in users(view))
    return [op for op in found if not isinstance(op, ttg.MemDescViewOp)]


def _loads_for_dots(loop: scf.ForOp) -> list[Operation]:
    def inputs(value: SSAValue) -> list[SSAValue]:
        return sources(value) or list(getattr(value.owner, "operands", ()))

    operands = [x for op in nested_ops(loop) if op.has_trait(Dot) for x in op.operands]
    needed = reachable([x for x in operands if x.type != ttg.ASYNC_TOKEN], inputs)
    return [op for op in find_all(loop, (tt.DescriptorLoadOp, tt.DescriptorGatherOp)) if op.result in needed]


def _tile(load: Any) -> Tile:
    """Gives the allocations that a slot will replace its type."""
    slot, buffers = buffer_type(load, mutable=True), list[SSAValue]()
    for allocation in allocations_of(load.result):
        old = allocation.result
        only_dots = all(isinstance(op, ttng.MMAv5Op) for op in accessors(old))
        if (
            only_dots
            and equivalent(old.type.encoding, slot.encoding, slot.dims)
            and can_substitute(old, slot)
        ):
            rewriter = Rewriter(allocation)
            buffers.append(rewriter.add(ttg.LocalAllocOp(load.result, type=slot)))
            substitute(allocation, buffers[-1], rewriter)
    readers = [op for op in users(load.result) if not any(x in buffers for x in op.results)]
    dots = [op for buffer in buffers for op in accessors(buffer)]
    return Tile(load, buffers, in_order(load, dots), in_order(load, readers))


def plan_tiles(loop: scf.ForOp, slots: int) -> list[Tiles]:
    groups: dict[object, list[Tile]] = defaultdict(list)
    for tile in map(_tile, _loads_for_dots(loop)):
        groups[tuple(tile.dots[:1]), tuple(tile.readers[:1])].append(tile)
    planned: list[Tiles] = []
    for tiles in groups.values():
        types = [buffer_type(tile.load, mutable=True) for tile in tiles]
        planned.append(Tiles(Ring(types, 1, bool(tiles[0].dots) + bool(tiles[0].readers), slots), tiles))
    return planned
