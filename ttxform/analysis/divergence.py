"""Branches and loops that the threads of one program may take differently, so that no barrier fits inside.

A scalar is the same in every thread, with two exceptions: foreign code can read the thread's id, and each
warp loads its own copy of a value that another program may be changing.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.memory import bases
from ttxform.dialects import cf, scf, tt
from ttxform.ir.control_flow import sources
from ttxform.ir.types import dims_of
from ttxform.ir.values import defining_op
from ttxform.ir.walk import ancestors, enclosing, find_all, nested_ops

_THREAD_ID = re.compile(r"%(tid|laneid|warpid)|v_mbcnt|sreg\.(tid|laneid|warpid)|workitem\.id|get_local_id")


def divergent_around(op: Operation) -> Operation | None:
    """The outermost such branch or loop around `op`; the function, if only some threads reach its block."""
    for inner, outer in reversed(list(pairwise([op, *ancestors(op)]))):
        if isinstance(outer, tt.FuncOp):
            if inner.parent is not outer.body.first_block and _branches_by_thread(outer):
                return outer
        elif _diverges(outer):
            return outer
    return None


def _branches_by_thread(function: tt.FuncOp) -> bool:
    ends = [block.last_op for block in function.body.blocks]
    conditions = [end.condition for end in ends if isinstance(end, cf.CondBranchOp)]
    return any(map(_is_thread_id, inputs_first(conditions, _scalar_inputs)))


def _diverges(control: Operation) -> bool:
    parts = inputs_first(_deciding(control), _scalar_inputs)
    if any(map(_is_thread_id, parts)):
        return True
    # Work on a tensor takes all warps, so its author has seen to it that they agree.
    return any(map(_may_change, parts)) and not any(
        dims_of(value.type) for op in nested_ops(control) for value in op.operands
    )


def _deciding(control: Operation) -> Sequence[SSAValue]:
    if isinstance(control, scf.ForOp):
        return control.bounds
    if isinstance(control, scf.WhileOp):
        return control.condition_op.operands[:1]
    return [control.condition] if isinstance(control, scf.IfOp) else ()


def _scalar_inputs(value: SSAValue) -> Sequence[SSAValue]:
    """An atomic hands one result to all threads."""
    op = defining_op(value)
    if isinstance(op, tt.AtomicOp):
        return ()
    inputs = [*sources(value), *(_deciding(op) if op.regions else op.operands)]
    return [x for x in inputs if not dims_of(x.type)]


def _is_thread_id(value: SSAValue) -> bool:
    op = value.owner
    if isinstance(op, tt.ElementwiseInlineAsmOp):
        return bool(_THREAD_ID.search(op.asm_string))
    return isinstance(op, tt.ExternElementwiseOp) and bool(_THREAD_ID.search(op.symbol))


def _may_change(value: SSAValue) -> bool:
    op = value.owner
    if not isinstance(op, tt.LoadOp):
        return isinstance(op, tt.ForeignCodeOp) and not op.pure
    function, loaded = enclosing(op, tt.FuncOp), set(bases(op.ptr))
    atomics = find_all(function, (tt.AtomicRMWOp, tt.AtomicCASOp)) if function else []
    return op.isVolatile or any(not loaded.isdisjoint(bases(atomic.ptr)) for atomic in atomics)
