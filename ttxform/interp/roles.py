"""What a kernel does with each parameter, and so which values a made-up launch may give it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.dialects import arith, cf, scf, tt
from ttxform.dialects.flags import NO_OVERFLOW_FLAGS
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.interp.launch import module_of
from ttxform.ir.effects import operands_read, operands_written
from ttxform.ir.types import element_type, is_int
from ttxform.ir.walk import nested_ops

_SIGNED_DIVISIONS = (arith.DivSIOp, arith.RemSIOp, arith.CeilDivSIOp, arith.FloorDivSIOp)


class Roles(NamedTuple):
    """Each is a set of parameters' positions. A pointer stands for the integers that are loaded from it."""

    bounded: set[int]
    """Loop bounds, shift counts, and sums that are taken not to be negative or not to overflow."""
    conditions: set[int]
    offsets: set[int]
    read: set[int]
    written: set[int]


def roles_of(function: tt.FuncOp) -> Roles:
    module = module_of(function)
    ops, callees = nested_ops(module), tt.functions_of(module)
    calls = [op for op in ops if isinstance(op, tt.CallOp) and op.callee in callees]
    passed = [
        pair
        for call in calls
        if callees[call.callee].body.first_block
        for pair in zip(callees[call.callee].args, call.operands)
    ]

    def reaching(
        roots: Callable[[Operation], Iterable[SSAValue]], follow: Callable[[Operation], bool]
    ) -> set[int]:
        found = backward_slice([root for op in ops for root in roots(op)], follow)
        while more := [given for parameter, given in passed if parameter in found and given not in found]:
            found |= backward_slice(more, follow)
        return {argument.index for argument in function.args if argument in found}

    def anything(_: Operation) -> bool:
        return True

    return Roles(
        reaching(_bounded, anything) | reaching(_dividends, _keeps_sign),
        reaching(_conditions, anything),
        reaching(_offsets, anything),
        reaching(operands_read, _gives_address),
        reaching(operands_written, _gives_address),
    )


def _bounded(op: Operation) -> Iterable[SSAValue]:
    if isinstance(op, scf.ForOp):
        return op.bounds
    if isinstance(op, (scf.ConditionOp, cf.CondBranchOp, AssumeOp)):
        return op.operands[:1]
    if isinstance(op, (*arith.SHIFTS, tt.GatherOp)):
        return op.operands[1:]
    promises = getattr(op, "overflowFlags", NO_OVERFLOW_FLAGS) != NO_OVERFLOW_FLAGS
    return op.operands if promises or isinstance(op, tt.MakeTensorDescOp) else ()


def _dividends(op: Operation) -> Iterable[SSAValue]:
    return op.operands[:1] if isinstance(op, _SIGNED_DIVISIONS) else ()


def _keeps_sign(op: Operation) -> bool:
    return not isinstance(op, (arith.XOrIOp, tt.LoadOp))


def _conditions(op: Operation) -> Iterable[SSAValue]:
    if isinstance(op, scf.IfOp):
        return op.operands
    mask = getattr(op, "mask", None)
    return [mask] if isinstance(mask, SSAValue) and operands_written(op) else ()


def _offsets(op: Operation) -> Iterable[SSAValue]:
    """The integers that an op adds to a pointer, or that name a block."""
    if not any(tt.is_pointer(x.type) or isinstance(x.type, tt.TensorDescType) for x in op.operands):
        return ()
    if isinstance(op, (tt.PointerAccessOp, tt.CallOp, scf.LoopOp, scf.YieldOp)):
        return ()
    return [x for x in op.operands if is_int(element_type(x.type))]


def _gives_address(op: Operation) -> bool:
    return not operands_read(op)
