"""What an access to global memory costs in a given layout: its instructions, sectors and cache lines."""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisInfo, pointee_bits
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.cost.work import INSTRUCTION, SLOW_INSTRUCTION
from ttxform.dialects import tt
from ttxform.dialects.threads import target_of
from ttxform.ir.types import TensorType, element_type, f16, is_float
from ttxform.linear import LinearLayout, log2
from ttxform.targets import Target

SECTOR_BYTES = 32
LINE_BYTES = 128


def widest_access(op: Operation, pointers: TensorType, target: Target | None = None) -> int:
    """The most elements that one instruction of this kind moves. Most atomics have no vector form."""
    bits = pointee_bits(pointers)
    if isinstance(op, tt.AtomicCASOp):
        return 1
    if isinstance(op, tt.AtomicRMWOp):
        element, target = element_type(op.val.type), target or target_of(op)
        if not is_float(element) or bits == 64:
            return 1
        if target and target.is_amd:
            return max(1, 32 // bits)
        if op.atomic_rmw_op == "fadd" and target and target.is_nvidia and target.capability < 90:
            return 2 if element == f16 else 1
    return max(1, WIDEST_ACCESS_BITS // bits)


@dataclass(frozen=True)
class Access:
    """What is known of an access before its layout is chosen."""

    addresses: AxisInfo
    element_bytes: int
    widest: tuple[int, ...]
    """Along each dimension, the most elements that one instruction can move."""
    likely_contiguous: int
    """The dimension along which addresses are taken to be near where nothing is proved."""
    writes: bool


class Traffic(NamedTuple):
    """Of one warp, summed over its instructions."""

    instructions: int
    sectors: int
    lines: int


def traffic(access: Access, layout: LinearLayout, optimistic: bool) -> Traffic:
    """Addresses that cannot be proved contiguous often are, as with a stride of 1 that is only known
    at run time. `optimistic` takes them to be, along the likely dimension."""
    dim = layout.register_order[0]
    width = min(layout.contiguity_per_thread[dim], access.widest[dim])
    at_once = (*layout.register[: log2(width)], *layout.lane)
    runs = tuple(
        layout.shape[d] if optimistic and d == access.likely_contiguous else proved
        for d, proved in enumerate(access.addresses.contiguity)
    )
    count = max(1, layout.distinct_registers // width)
    sectors, lines = (
        _blocks_touched(access, layout, at_once, runs, size) for size in (SECTOR_BYTES, LINE_BYTES)
    )
    return Traffic(count, count * sectors, count * lines)


def access_price(access: Access, layout: LinearLayout) -> int:
    """On the scale of `cost.work`: the mean of the proved and the optimistic case."""
    proved, likely = traffic(access, layout, optimistic=False), traffic(access, layout, optimistic=True)
    touched = proved.sectors + proved.lines + likely.sectors + likely.lines
    # Writes pass through the first-level cache, so it does not merge the parts of a sector.
    return proved.instructions * SLOW_INSTRUCTION + touched * INSTRUCTION * (2 if access.writes else 1)


def stays_coalesced(access: Access, old: LinearLayout, new: LinearLayout) -> bool:
    """Whether `new` touches no more sectors, and at most twice the lines.

    Beyond that the prices are too low: matmuls that stored straight from their accumulator's layout,
    half a sector at a time, ran at 0.55 to 0.99 of their speed on an H200.
    """
    before, after = traffic(access, old, optimistic=True), traffic(access, new, optimistic=True)
    return after.sectors <= before.sectors and after.lines <= 2 * before.lines


def _blocks_touched(
    access: Access, layout: LinearLayout, bases: tuple[int, ...], runs: tuple[int, ...], block_bytes: int
) -> int:
    """How many blocks of memory one instruction of one warp reaches."""
    constancy = access.addresses.constancy

    def stays_in_block(basis: int) -> bool:
        return all(
            step < same or (step < run and step * access.element_bytes < block_bytes)
            for step, same, run in zip(layout.coordinates(basis), constancy, runs)
        )

    return 1 << sum(not stays_in_block(basis) for basis in bases)
