"""Where Triton's lowering makes all warps of a program meet, whether or not the IR shows a barrier.

The barriers between accesses to shared memory are left out: they depend on what is still in flight.
"""

from xdsl.ir import Attribute, Operation

from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import is_distributed, layout_of
from ttxform.dialects.encodings.inference import gather_is_warp_local
from ttxform.dialects.history import release_of
from ttxform.ir.concurrency import Barrier
from ttxform.ir.types import dims_of
from ttxform.ir.values import is_unused
from ttxform.ir.walk import nested_ops
from ttxform.linear import LinearLayout
from ttxform.linear.movement import stays_in_thread, stays_in_warp
from ttxform.releases import Lowering

EXCHANGES = (tt.CombiningOp, tt.GatherOp, tt.HistogramOp, ttg.ConvertLayoutOp)
"""Ops that move data between threads. Their layouts decide whether that takes a barrier."""


def distributed_layout(of: Attribute) -> LinearLayout | None:
    """The layout of a tensor; None for a scalar, and in TTIR."""
    return layout_of(of) if is_distributed(of) else None


def synchronizes(op: Operation) -> bool:
    """Whether `op` itself surely holds a barrier for the whole CTA, in every release."""
    if op.has_trait(Barrier):
        return True
    if isinstance(op, tt.AssertOp):
        return bool(dims_of(op.condition.type))
    if isinstance(op, tt.AtomicOp):
        return _shares_its_result(op)
    return isinstance(op, EXCHANGES) and not is_unused(op) and _crosses_warps(op)


def holds_barrier(op: Operation) -> bool:
    """Whether `op`, or any op inside it, `synchronizes`."""
    return any(map(synchronizes, (op, *nested_ops(op))))


def barriers_around(op: Operation) -> tuple[bool, bool]:
    """Whether the module's own release surely has a barrier before the accesses of `op`, and after them."""
    semantics = getattr(op, "sem", None)
    if semantics is None or not release_of(op).has(Lowering.BARRIERS_AT_ATOMICS):
        return False, synchronizes(op)
    return semantics in ("release", "acq_rel"), semantics in ("acquire", "acq_rel") or synchronizes(op)


def crosses_ctas(op: Operation) -> bool:
    """Whether `op` is a conversion that moves data between CTAs, which takes a barrier of the cluster."""
    source = distributed_layout(op.src.type) if isinstance(op, ttg.ConvertLayoutOp) else None
    return source is not None and all(source.block) and source.block != layout_of(op.results[0].type).block


def _shares_its_result(op: tt.AtomicOp) -> bool:
    """Whether one thread runs the atomic for all that hold an element, and hands them the old value."""
    if is_unused(op) or not isinstance(op, (tt.AtomicRMWOp, tt.AtomicCASOp)):
        return False
    layout = distributed_layout(op.ptr.type)
    return bool(layout.replicating_bits("warp")) if layout else not dims_of(op.ptr.type)


def _crosses_warps(op: Operation) -> bool:
    if (source := distributed_layout(op.operands[0].type)) is None:
        return False
    if isinstance(op, tt.CombiningOp):
        return any(basis & source.mask(op.axis) for basis in source.warp)
    if isinstance(op, tt.GatherOp):
        return not gather_is_warp_local(source, layout_of(op.indices.type), op.axis)
    if isinstance(op, ttg.ConvertLayoutOp):
        result = layout_of(op.result.type)
        return not stays_in_thread(source, result) and not stays_in_warp(source, result)
    return True
