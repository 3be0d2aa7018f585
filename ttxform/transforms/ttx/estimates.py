"""Rough counts of the instructions that a thread runs, to tell whether a rewrite pays."""

from math import prod

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, pointee_bits
from ttxform.analysis.axis.info import step_of
from ttxform.cost.conversion import WIDEST_ACCESS_BITS
from ttxform.cost.registers import held_elements
from ttxform.cost.work import INSTRUCTION, LOOP_TRIPS, element_price
from ttxform.dialects import scf, tt
from ttxform.ir.traits import Dot
from ttxform.ir.types import TensorType, dims_of
from ttxform.ir.walk import ancestors

WIDENABLE = (tt.LoadOp, tt.StoreOp, tt.AtomicRMWOp)


def repeats(op: Operation) -> int:
    return LOOP_TRIPS ** sum(isinstance(parent, scf.LoopOp) for parent in ancestors(op))


def per_thread(value: SSAValue, threads: int) -> int:
    return max(1, prod(dims_of(value.type)) // threads)


def instructions(ops: list[Operation], threads: int) -> int:
    total = 0
    for op in ops:
        if (values := op.results or op.operands) and not op.regions:
            price = 16 * INSTRUCTION if op.has_trait(Dot) else element_price(op)
            total += price * per_thread(values[0], threads) * repeats(op)
    return total // INSTRUCTION


def tensor_accesses(ops: list[Operation]) -> list[tt.PointerAccessOp]:
    return [op for op in ops if isinstance(op, WIDENABLE) and isinstance(op.ptr.type, TensorType)]


def widest(access: tt.PointerAccessOp, threads: int) -> int:
    """The width that the access would have if nothing but its size limited it."""
    return min(WIDEST_ACCESS_BITS // max(8, pointee_bits(access.ptr.type)), per_thread(access.ptr, threads))


def width(axes: AxisAnalysis, access: tt.PointerAccessOp, threads: int, masked: bool = True) -> int:
    return min(axes.vector_width(access.ptr, access.access_mask if masked else None), widest(access, threads))


def requests(access: tt.PointerAccessOp, elements: int, threads: int) -> int:
    """The instructions for an access that moves this many elements at a time."""
    return per_thread(access.ptr, threads) // elements * repeats(access)


def tile_bytes(access: tt.PointerAccessOp) -> int:
    return prod(dims_of(access.ptr.type)) * step_of(access.ptr.type)


def run_bytes(axes: AxisAnalysis, access: tt.PointerAccessOp) -> int:
    """The longest stretch of memory that is known to be accessed whole."""
    return max(axes[access.ptr].contiguity) * step_of(access.ptr.type)


def load_width(axes: AxisAnalysis, load: tt.LoadOp) -> int:
    return min(axes.vector_width(load.ptr, load.mask), held_elements(load.ptr))


def load_registers(axes: AxisAnalysis, load: tt.LoadOp) -> int:
    """The registers that each thread needs while the load is in flight."""
    width = load_width(axes, load)
    return held_elements(load.ptr) // width * max(1, width * pointee_bits(load.ptr.type) // 32)
