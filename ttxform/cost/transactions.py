"""What an access to global memory costs in a given layout: its instructions, sectors and cache lines."""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisInfo, pointee_bits
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.cost.work import INSTRUCTION, SLOW_INSTRUCTION
from ttxform.dialects import tt
from ttxform.dialects.threads import target_of
from ttxform.ir.types import TensorType, element_type, f16, is_float
from ttxform.linear import LinearLayout, log2

SECTOR_BYTES = 32
LINE_BYTES = 128


def widest_access(op: Operation, pointers: TensorType) -> int:
    """The most elements that one instruction of this kind moves. Most atomics have no vector form."""
    bits = pointee_bits(pointers)
    if isinstance(op, tt.AtomicCASOp):
        return 1
    if isinstance(op, tt.AtomicRMWOp):
        element, target = element_type(op.val.type), target_of(op)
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


def access_price(access: Access, layout: LinearLayout) -> int:
    """On the scale of `cost.work`.

    Addresses that cannot be proved contiguous often are, as with a stride of 1 that is only known
    at run time. So the price is the mean of the proved case and that hopeful one.
    """
    dim = layout.register_order[0]
    width = min(layout.contiguity_per_thread[dim], access.widest[dim])
    at_once = (*layout.register[: log2(width)], *layout.lane)
    proved = access.addresses.contiguity
    hoped = tuple(layout.shape[d] if d == access.likely_contiguous else run for d, run in enumerate(proved))
    touched = sum(
        _blocks_touched(access, layout, at_once, runs, size)
        for runs in (proved, hoped)
        for size in (SECTOR_BYTES, LINE_BYTES)
    )
    # Writes pass through the first-level cache, so it does not merge the parts of a sector.
    each = SLOW_INSTRUCTION + touched * INSTRUCTION * (2 if access.writes else 1)
    return max(1, layout.distinct_registers // width) * each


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
