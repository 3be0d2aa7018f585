"""Replaces a scope by its rings and partitions."""

from typing import Any, NamedTuple

from ttxform.cost.registers import least_registers
from ttxform.dialects import scf, tt
from ttxform.ir.constants import int_attr
from ttxform.ir.walk import find_all
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Target
from ttxform.transforms.nvidia.mma.held_operands import share_invariant_operands
from ttxform.transforms.specialization.cuts import Share
from ttxform.transforms.specialization.dots import schedule_dots
from ttxform.transforms.specialization.offsets import carry_offsets
from ttxform.transforms.specialization.partitions import (
    WARP_GROUP,
    isolate,
    new_partitions,
    region_ends,
    share_registers,
)
from ttxform.transforms.specialization.plan import Plan
from ttxform.transforms.specialization.rings import Ring
from ttxform.transforms.specialization.roles import Consumer, Loader, Role, Storer
from ttxform.transforms.specialization.scopes import Unsuitable
from ttxform.transforms.specialization.slices import Slice
from ttxform.transforms.specialization.transfers import COPYING_WARPS

_FEWEST_REGISTERS = 24


class Schedule(NamedTuple):
    parts: int
    slots: int
    """The most in a ring of loads."""
    store_slots: int
    overlap: int
    spare_registers: int
    """How many of a consumer's registers overlap must leave free."""
    loader_registers: int
    """Where it copies through pointers."""
    turns: int
    """For how many programs one may work."""
    occupancy: int
    """How many programs are to fit an SM."""


class _Helper(NamedTuple):
    """A partition that does not compute."""

    role: type[Loader | Storer]
    needs: Slice
    warps: int = 1
    registers: int = _FEWEST_REGISTERS

    @property
    def reads(self) -> bool:
        """Whether it makes plain loads, which later writes must wait for."""
        return any(isinstance(op, tt.LoadOp) for op in self.needs.ops)


def _helpers(plan: Plan, schedule: Schedule) -> list[_Helper]:
    loader = _Helper(Loader, plan.loader)
    if plan.loader.has_tensors:
        loader = _Helper(Loader, plan.loader, COPYING_WARPS, schedule.loader_registers)
    return [loader] * bool(plan.groups) + [_Helper(Storer, plan.storer)] * bool(plan.stores)


def assemble(plan: Plan, schedule: Schedule, kernel_warps: int, target: Target) -> int:
    """The first consumer is the default region. Returns the registers that each thread starts with."""
    scope, parts, helpers = plan.scope, plan.parts, _helpers(plan, schedule)
    warps = WARP_GROUP if parts > 1 else kernel_warps
    if parts == 1 and not helpers:
        raise Unsuitable("there is nothing for a second partition to do")
    available = target.multiprocessor.registers // target.warp_size // schedule.occupancy
    start, registers = share_registers(available, parts * warps, [(x.warps, x.registers) for x in helpers])
    if min(start, registers) < least_registers(scope.block.parent_op()):  # pyright: ignore[reportArgumentType]
        raise Unsuitable("ptxas wants room for one wgmma in the registers that a thread starts with")
    attending = [helper for helper in helpers if helper.reads]
    meeting = Ring((), parts + len(attending), 0)
    rings = [*dict.fromkeys(plan.rings.values()), *[meeting] * bool(plan.ordering.meetings)]

    end: Any = scope.block.last_op
    rewriter = Rewriter(end)
    for ring in rings:
        ring.allocate(rewriter)
    workers = [(warps, registers)] * parts + [(x.warps, x.registers) for x in helpers]
    op = new_partitions(rewriter, workers[1:])
    for ring in rings:
        ring.free(rewriter)

    ends = region_ends(op)
    roles: list[Role] = [
        Consumer(plan, Share(n, parts, kernel_warps // warps), ends[n]) for n in range(parts)
    ]
    for role in roles:
        role.attend_meetings(meeting)
    for helper, last in zip(helpers, ends[parts:]):
        roles.append(helper.role(plan, Share(fewer_warps=kernel_warps // COPYING_WARPS), last))
        if helper in attending:
            roles[-1].attend_meetings(meeting)
    for role in roles:
        role.copy_all()
    carry_offsets(op)
    share_invariant_operands(op)
    erase_dead_code(op)

    ring_of = {value: ring for ring in rings for value in (*ring.buffers, *ring.barriers)}
    for last in ends[:parts]:
        region: Any = last.parent_region()
        schedule_dots(region, ring_of, schedule.overlap, registers - schedule.spare_registers)
    for loop in find_all(op, scf.ForOp):
        loop.attributes["tt.num_stages"] = int_attr(0)  # keeps the pipeliner out
    isolate(op)
    for old in reversed(scope.body):
        if old not in scope.kept:
            Rewriter(old).erase(old)
    return start
