"""Brings MMAs into the form that the hardware has: asynchronous, with their scales in tensor memory."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import ttg, ttng
from ttxform.dialects.encodings import TENSOR_MEMORY, TensorMemoryScalesEncoding
from ttxform.ir.diagnostics import error_at
from ttxform.ir.effects import is_hoistable
from ttxform.ir.types import i1, i32
from ttxform.rewrite.hoisting import steps_to
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.tma_copies import new_barrier
from ttxform.transforms.nvidia.tmem.accesses import is_true


def _signal(mma: Any, barrier: SSAValue, flag: SSAValue, rewriter: Rewriter) -> None:
    mma.barriers, mma.barrier_preds = [*mma.barriers, barrier], [*mma.barrier_preds, flag]
    rewriter.notify_op_modified(mma)


@rule
def await_synchronous(op: ttng.MMAv5Op, rewriter: Rewriter) -> None:
    if op.is_async:
        return
    mma: Any = op
    barrier, phase = new_barrier(op, rewriter), rewriter.constant(i32, 0)
    op.is_async = True
    _signal(op, barrier, rewriter.constant(i1, 1), rewriter)
    rewriter.after(op).insert([ttng.WaitBarrierOp(barrier, phase, mma.pred), ttng.InvalBarrierOp(barrier)])


@rule
def copy_scales(op: ttng.TCGen5MMAScaledOp, rewriter: Rewriter) -> None:
    for field, rows in zip(("a_scale", "b_scale"), op.d.type.dims):
        scales = getattr(op, field)
        if not (shared := scales.type).is_shared:
            continue
        if shared.is_subview:
            raise error_at(op, "scales in shared memory must be a whole buffer, and these are part of one")
        rows = shared.dims[0] if shared.rank == 2 and shared.dims[0] > rows else rows
        cga = tuple((basis[0], sum(basis[1:])) for basis in shared.encoding.cga)
        encoding = TensorMemoryScalesEncoding(cga, op.scale_order(field))
        of = ttg.MemDescType(shared.element_type, (rows, shared.size // rows), encoding, TENSOR_MEMORY, True)
        buffer = rewriter.add(ttng.TMEMAllocOp(type=of))
        rewriter.insert(ttng.TMEMCopyOp(scales, buffer))
        setattr(op, field, buffer)
        rewriter.notify_op_modified(op)


def _multicast_operands(mma: ttng.MMAv5Op) -> list[SSAValue]:
    """The buffers whose holders the MMA's own barriers tell."""
    operands = [getattr(mma, field, None) for field in ("a", "b", "a_scale", "b_scale")]
    return [buffer for buffer in operands if buffer and buffer.type.is_shared] if mma.multicast else []


@rule
def merge_commit(op: ttng.MMAv5Op, rewriter: Rewriter) -> None:
    """Makes the commit that follows an MMA one of its barriers, which saves electing a thread again."""
    mma: Any = op
    between, commit = set[Operation](), op.next_op
    while commit is not None and is_hoistable(commit):
        between.add(commit)
        commit = commit.next_op
    if not isinstance(commit, ttng.TCGen5CommitOp) or not (is_true(mma.pred) or mma.pred is commit.pred):
        return
    if list(commit.descs) != _multicast_operands(op) or (commit.two_ctas and not op.two_ctas):
        return
    if (needed := steps_to(commit.operands, between | {op})) is not None:
        for step in needed:
            rewriter.move_before(step, op)
        _signal(op, commit.barrier, commit.pred or rewriter.constant(i1, 1), rewriter)
        rewriter.erase(commit)


RULES = [await_synchronous, copy_scales, merge_commit]
