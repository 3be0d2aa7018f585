"""Which loads of a scheduled loop go through a ring on NVIDIA, with how many slots and in which layout."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.graphs import reachable
from ttxform.analysis.pipelining import LEAST_COPY_BITS
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import SwizzledSharedEncoding, distributed_encoding, equivalent, layout_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.constants import splat_raw
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.types import TensorType, dims_of, element_type
from ttxform.ir.values import users
from ttxform.ir.walk import holder_in
from ttxform.transforms.pipelining.candidates import load_bits, unfit_for_copy
from ttxform.transforms.pipelining.schedule import IN_REGISTERS, Place, Ring, Schedule, body_ops
from ttxform.transforms.pipelining.shared_encodings import (
    allocations_of,
    copy_bits,
    wanted_swizzles,
)
from ttxform.transforms.ttgir.buffer_reuse import can_substitute


class Copy(NamedTuple):
    """A load that becomes an asynchronous copy."""

    ring: Ring
    slot_type: ttg.MemDescType
    replaced: list[ttg.LocalAllocOp]
    """The allocations whose users read the slot instead."""
    contiguity: int
    is_tight: bool
    """A slot is refilled in the trip that last reads it, so a `wgmma` on it must not stay in flight."""


def consumers(schedule: Schedule, values: Iterable[SSAValue]) -> list[tuple[Operation, int]]:
    """The ops of the body that use the values, through views, each with how many iterations later it does."""
    loop, found = schedule.loop, dict[tuple[Operation, int], None]()

    def onward(node: tuple[SSAValue, int]) -> Iterator[tuple[SSAValue, int]]:
        value, distance = node
        for use in value.uses:
            user = use.operation
            if user is loop.yield_op:
                if distance <= len(loop.results):
                    yield loop.iter_args[use.index], distance + 1
            elif isinstance(user, ttg.MemDescViewOp):
                yield user.result, distance
            elif (holder := holder_in(loop.body, user)) in schedule:
                found[holder, distance] = None  # pyright: ignore[reportArgumentType]

    reachable([(value, 0) for value in values], onward)
    return list(found)


def fills_with_zeros(load: Operation) -> bool:
    """Whether masked elements may be zero bits, as a copy leaves them. -0.0 is not."""
    other, mask = getattr(load, "other", None), getattr(load, "mask", None)
    return other is None or mask is None or splat_raw(arith.constant_value(other)) == 0


def _encoding(load: Any) -> Any:
    tensor = load.result.type
    if not isinstance(load, tt.LoadOp):
        from ttxform.transforms.nvidia.tma_copies import buffer_type

        return buffer_type(load, mutable=True).encoding
    if not isinstance(tensor, TensorType):
        return SwizzledSharedEncoding(1, 1, 1, (0,), ((0,),) * (threads_of(load).ctas.bit_length() - 1))
    if allocations := allocations_of(load.result):
        return allocations[0].result.type.encoding
    wanted = set(wanted_swizzles(load.result))
    if len(wanted) == 1 and None not in wanted:
        return wanted.pop()
    return SwizzledSharedEncoding(1, 1, 1, layout_of(tensor).register_order, distributed_encoding(tensor).cga)


def _replaced(load: Any, slot: ttg.MemDescType) -> list[ttg.LocalAllocOp]:
    def fits(allocation: ttg.LocalAllocOp) -> bool:
        own = allocation.result.type
        alike = equivalent(own.encoding, slot.encoding, own.dims)
        return alike and not own.mutable and can_substitute(allocation.result, slot)

    return list(filter(fits, allocations_of(load.result))) if fills_with_zeros(load) else []


def slots_between(filled: Place, read: Place, distance: int) -> int:
    """One for each trip until the read, and one more if that trip's copy comes first."""
    return read.stage + distance - filled.stage + (not read.cluster < filled.cluster)


def _contiguity(load: tt.LoadOp, slot: ttg.MemDescType, axes: AxisAnalysis) -> int:
    """The elements that a thread may copy at once; 0 if a copy would be too narrow."""
    data = load.result.type
    if load.isVolatile or load_bits(load, axes) < LEAST_COPY_BITS or tt.is_pointer(slot.element_type):
        return 0
    if isinstance(data, TensorType) and copy_bits(data, slot.encoding) < LEAST_COPY_BITS:
        return 0
    return axes.vector_width(load.ptr, load.mask, max_bits=1 << 20)


def plan_copy(load: Any, schedule: Schedule, axes: Callable[[], AxisAnalysis]) -> Copy | None:
    """None if the load stays as it is: its value then crosses the stages in registers."""
    filled, data = schedule[load], load.result.type
    direct = [schedule[op] for op, _ in consumers(schedule, [load.result])]
    if not direct or IN_REGISTERS in load.attributes or min(direct).stage <= filled.stage:
        return None
    slot = ttg.MemDescType(element_type(data), dims_of(data) or (1,), _encoding(load), mutable=True)
    is_bulk = not isinstance(load, tt.LoadOp)
    if not (
        contiguity := int(not unfit_for_copy(load, None)) if is_bulk else _contiguity(load, slot, axes())
    ):
        return None
    replaced, first = _replaced(load, slot), min(direct)
    readers = consumers(schedule, [allocation.result for allocation in replaced])
    slots = max(
        slots_between(filled, place, n)
        for place, n in [(first, 0), *((schedule[op], n) for op, n in readers)]
    )
    in_flight = any(op.get_trait(WarpGroupDot) is not None for op, _ in readers)
    spare = in_flight and len(users(load.result)) == 1
    return Copy(Ring(load, slots + spare, filled, first), slot, replaced, contiguity, in_flight and not spare)


def is_read_in_ring(load: Any, schedule: Schedule, axes: Callable[[], AxisAnalysis]) -> bool:
    """Whether slots take the place of all its allocations. With a nonzero `other`, say, they do not."""
    copy = plan_copy(load, schedule, axes)
    return copy is not None and len(copy.replaced) == len(allocations_of(load.result))


def plan_copies(schedule: Schedule, axes: Callable[[], AxisAnalysis]) -> list[Copy]:
    loads = [op for op in body_ops(schedule.loop) if isinstance(op, tt.LOADS)]
    copies = [copy for load in loads if (copy := plan_copy(load, schedule, axes))]
    schedule.rings = [copy.ring for copy in copies]
    return copies
