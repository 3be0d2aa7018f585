"""Sends the loads of a scheduled loop through rings in LDS: by a direct copy, or through registers."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.pipelining import LEAST_COPY_BITS
from ttxform.dialects import amdg, arith, scf, tt, ttg
from ttxform.dialects.threads import target_of
from ttxform.ir.clone import clone
from ttxform.ir.types import TensorType, bit_width, i32
from ttxform.ir.values import users
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Target
from ttxform.transforms.amd.lds.direct import common_run, legal_vector
from ttxform.transforms.amd.pipelining.bypass import BYPASS
from ttxform.transforms.amd.pipelining.plan import Route
from ttxform.transforms.amd.pipelining.ring_encodings import ring_encoding, ring_order
from ttxform.transforms.amd.tdm.copies import buffer_type, has_data_mover, start_load
from ttxform.transforms.pipelining.schedule import Schedule
from ttxform.transforms.pipelining.shared_encodings import allocations_of
from ttxform.transforms.pipelining.staged import StagedRewriter, add_counter, allocate_ring, slot_of
from ttxform.transforms.ttgir.buffer_reuse import can_substitute, substitute


class Filling(NamedTuple):
    """How a load fills its ring."""

    slot: ttg.MemDescType
    vector: int
    """The elements that a lane copies at once; 0 unless the tile is copied directly through pointers."""


def _can_copy(tensor: TensorType, vector: int, target: Target) -> bool:
    """Whether the pointers allow a direct copy, and the tile has a word for each lane of a warp."""
    bits, tile = bit_width(tensor), tensor.encoding.shape_per_cta(tensor.dims)  # pyright: ignore
    return vector * bits >= LEAST_COPY_BITS and prod(tile) * bits >= LEAST_COPY_BITS * target.warp_size


def filling_of(load: Any, copies: bool, axes: Callable[[], AxisAnalysis]) -> Filling | None:
    """None if the load gets no ring: its value then crosses the stages in registers."""
    tensor, target = load.result.type, target_of(load)
    if not isinstance(load, tt.LoadOp):
        return Filling(buffer_type(load), 0) if has_data_mover(load) else None
    if not isinstance(tensor, TensorType) or BYPASS in load.attributes:
        return None
    if tt.is_pointer(tensor.element_type) or bit_width(tensor) % 8:
        return None
    vector = axes().vector_width(load.ptr, load.mask, max_bits=1 << 20) if copies else None
    copied = bool(vector and target and _can_copy(tensor, vector, target))
    if (encoding := ring_encoding(load, ring_order(tensor, vector), target, copied)) is None:
        return None
    slot = ttg.MemDescType(tensor.element_type, tensor.dims, encoding, mutable=True)
    if vector and target and copied and legal_vector(common_run(tensor, slot), bit_width(tensor), target):
        return Filling(slot, vector)
    return Filling(slot, 0)


def add_index(loop: scf.ForOp, slots: int) -> SSAValue:
    """The slot that an iteration has in every ring."""
    counter, outside, inside = add_counter(loop, -1), Rewriter(loop), Rewriter(loop).at_start(loop.body)
    following = inside.add(arith.AddIOp(counter, outside.constant(i32, 1)))
    fits = inside.add(arith.CmpIOp(following, outside.constant(i32, slots), predicate="slt"))
    index = inside.add(arith.SelectOp(fits, following, outside.constant(i32, 0)))
    loop.set_next(counter, index)
    return index


def _fill(schedule: Schedule, load: Any, slot: Any, filling: Filling, route: Route) -> SSAValue | None:
    """Returns the token of the wait, if there is one."""
    rewriter, fetched = Rewriter(load), schedule[load]
    if not isinstance(load, tt.LoadOp):
        token = start_load(load, slot, StagedRewriter(schedule, load))
        return rewriter.add(schedule.place(amdg.AsyncTDMWaitOp([token], num=0), route.waited))
    if not filling.vector:
        value = rewriter.add(schedule.place(clone(load), fetched))
        schedule.place(slot.owner, route.written)
        rewriter.insert(schedule.place(ttg.LocalStoreOp(value, slot), route.written))
        return None
    copy = ttg.AsyncCopyGlobalToLocalOp(
        load.ptr, slot, load.mask, load.other, cachePolicy=load.cachePolicy, contiguity=filling.vector
    )
    group = ttg.AsyncCommitGroupOp([rewriter.add(schedule.place(copy, fetched))])
    wait = ttg.AsyncWaitOp([rewriter.add(schedule.place(group, fetched))], num=0)
    return rewriter.add(schedule.place(wait, route.waited))


def reusable_allocations(load: Operation, slot: ttg.MemDescType) -> list[ttg.LocalAllocOp]:
    """The allocations of the loaded value whose users can read the slot instead."""
    return [
        allocation
        for allocation in allocations_of(load.results[0])
        if allocation.result.type.encoding == slot.encoding
        and not any(isinstance(user, ttg.LocalStoreOp) for user in users(allocation.result))
        and can_substitute(allocation.result, slot)
    ]


def send_through_ring(
    schedule: Schedule, load: Any, filling: Filling, route: Route, slots: int, index: SSAValue
) -> None:
    """The load itself stays, unused."""
    of, rewriter = filling.slot, Rewriter(load)
    ring = allocate_ring(schedule.loop, slots, load, of.element_type, of.dims, of.encoding)
    slot = slot_of(ring, index, rewriter)
    token = _fill(schedule, load, slot, filling, route)
    for allocation in reusable_allocations(load, of) if route.read is None else ():
        substitute(allocation, slot, rewriter)
    if load.result.first_use is None:
        return
    value = rewriter.add(ttg.LocalLoadOp(slot, token, type=load.result.type))
    rewriter.replace_all_uses_with(load.result, value)
    if route.read:
        schedule.place(value.op, route.read)
        # The two fold into one read in the operand's layout.
        if len(using := users(value)) == 1 and isinstance(using[0], ttg.ConvertLayoutOp):
            schedule.place(using[0], route.read)
