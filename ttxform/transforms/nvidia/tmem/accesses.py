"""Building loads and stores of tensor memory, and telling which ops they may not pass."""

from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.memory import is_allocation
from ttxform.dialects import arith, ttg, ttng
from ttxform.dialects.encodings import LinearEncoding
from ttxform.dialects.threads import threads_of
from ttxform.dialects.ttng.register_layouts import register_encoding
from ttxform.ir.control_flow import sources
from ttxform.ir.effects import Effect, effects_of, operands_written
from ttxform.ir.traits import RecursiveMemoryEffect
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import defining_op
from ttxform.ir.walk import enclosing, nested_ops


def is_true(flag: SSAValue | None) -> bool:
    """Whether a predicate is absent or a true constant."""
    return flag is None or bool(arith.constant_int(flag))


def default_registers(buffer: Any, at: Operation) -> LinearEncoding:
    """The layout in which the warps that run `at` access a buffer, given by its type."""
    bits = bit_width(buffer.element_type)
    return register_encoding(buffer.encoding, buffer.dims, threads_of(at).warps, bits)


def chained_load(buffer: SSAValue, token: SSAValue, tensor: TensorType) -> ttng.TMEMLoadOp:
    return ttng.TMEMLoadOp(buffer, token, type=[tensor, ttg.ASYNC_TOKEN, None])


def chained_store(buffer: SSAValue, token: SSAValue, value: SSAValue, pred: SSAValue) -> ttng.TMEMStoreOp:
    return ttng.TMEMStoreOp(buffer, token, value, pred, type=ttg.ASYNC_TOKEN)


class _Box(NamedTuple):
    """Part of an allocation: the range of each dimension that is known, counted from the last."""

    allocation: SSAValue
    ranges: dict[int, range]


def _box(view: Any) -> _Box | None:
    dims, starts, is_known = view.type.dims, dict[int, int | None](), True
    while not is_allocation(view):
        op = defining_op(view)
        if isinstance(op, ttg.WarpSpecializePartitionsOp):
            view = sources(view)[0]
            continue
        if isinstance(op, ttng.TMEMSubSliceOp):
            dim = op.dim - op.src.type.rank
            starts[dim] = None if (start := starts.get(dim, 0)) is None else start + op.offset
        elif isinstance(op, ttg.MemDescIndexOp):
            starts[-op.src.type.rank] = arith.constant_int(op.index)
        elif isinstance(op, ttg.MemDescViewOp):
            is_known = False
        else:
            return None
        view = op.src
    extents = (1, *dims)
    starts = dict.fromkeys(range(-len(dims), 0), 0) | starts if is_known else {}
    return _Box(view, {d: range(at, at + extents[d]) for d, at in starts.items() if at is not None})


def may_overlap(first: SSAValue, second: SSAValue) -> bool:
    ours, theirs = _box(first), _box(second)
    if ours is None or theirs is None:
        return True
    pairs = ((own, theirs.ranges[dim]) for dim, own in ours.ranges.items() if dim in theirs.ranges)
    apart = any(a.stop <= b.start or b.stop <= a.start for a, b in pairs)
    return ours.allocation is theirs.allocation and not apart


def _may_change(op: Operation, buffer: SSAValue) -> bool:
    if op.has_trait(RecursiveMemoryEffect) or not effects_of(op) & (Effect.WRITE_TMEM | Effect.FREE):
        return False
    written: list[Any] = operands_written(op)
    views = [view for view in written if isinstance(view.type, ttg.MemDescType) and not view.type.is_shared]
    return not written or any(may_overlap(view, buffer) for view in views)


def _may_release(op: Operation) -> bool:
    """Whether `op` may tell other warps that they can overwrite a buffer."""
    if isinstance(op, (ttng.TCGen5CommitOp, ttng.BarrierExpectOp)):
        return enclosing(op, ttg.WarpSpecializeOp) is not None
    return isinstance(op, ttng.ArriveBarrierOp)


def ends_contents(op: Operation, buffer: SSAValue) -> bool:
    """Whether a load of `buffer` may give other values after `op` than before it."""
    return any(_may_release(part) or _may_change(part, buffer) for part in (op, *nested_ops(op)))
