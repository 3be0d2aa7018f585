"""Keeps an op from acting for an iteration that does not exist."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.intrinsics import AssumeOp, PoisonOp
from ttxform.ir.concurrency import AsyncWork, CompletesAsync, ProxyFence
from ttxform.ir.effects import Effect, effects_of, is_hoistable
from ttxform.ir.types import TensorType, bit_width, element_type, i1, is_float, is_int
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.rewriter import Rewriter

_SWITCHES = {"mask": "ptr src offsets", "pred": ""}
"""The operands that turn an op off, each with the operands whose shape it takes."""

_COUNTED = ((AsyncWork.COPY,), (AsyncWork.WARP_GROUP_DOT,))
_UNSEEN = Effect.READ_SHARED | Effect.READ_TMEM | Effect.ALLOCATE


def always_runs(op: Operation) -> bool:
    """Whether `op` does no harm in an iteration that does not exist. Commits must run: waits count them."""
    if op.regions:
        inner = nested_ops(op)
        return not effects_of(op) and not any(isinstance(x, scf.LoopOp) for x in (op, *inner))
    if isinstance(op, ttg.AsyncCommitGroupOp | ttg.LocalStoreOp) or not effects_of(op) & ~_UNSEEN:
        return True
    waits = op.get_trait(CompletesAsync)
    return op.get_trait(ProxyFence) is not None or (waits is not None and waits.work in _COUNTED)


def placeholder(of: Attribute, rewriter: Rewriter) -> SSAValue:
    """A value that no iteration uses. A number is zero, since poison would spread through a mask."""
    if is_int(element_type(of)) or is_float(element_type(of)):
        return rewriter.constant(of, 0)
    return rewriter.add(PoisonOp(type=of))


def run_if(op: Operation, condition: SSAValue, otherwise: Sequence[SSAValue] | None = None) -> list[SSAValue]:
    """Moves `op` into a new `scf.if`, and returns the results of that."""
    rewriter = Rewriter(op)
    if otherwise is None:
        otherwise = [placeholder(result.type, rewriter) for result in op.results]
    branch = rewriter.build_if(condition, lambda: op.results, (lambda: otherwise) if op.results else None)
    rewriter.move_before(op, branch.yields[0])
    return list(branch.results)


def _both(condition: SSAValue, own: SSAValue | None, shaped: Attribute, rewriter: Rewriter) -> SSAValue:
    if isinstance(shaped, TensorType):
        condition = rewriter.add(tt.SplatOp(condition, type=shaped.with_element(i1)))
    return condition if own is None else rewriter.add(arith.AndIOp(condition, own))


def _switch_off(op: Any, condition: SSAValue, rewriter: Rewriter) -> bool:
    fields = {field.name for field in getattr(op, "operand_fields", ())}
    for name in filter(fields.__contains__, _SWITCHES):
        shapes = [getattr(op, like).type for like in _SWITCHES[name].split() if like in fields]
        shaped = next((of for of in shapes if isinstance(of, TensorType)), i1)
        own = getattr(op, name)
        if name == "mask" and own is None and not shapes:
            return False
        setattr(op, name, _both(condition, own, shaped if own is None else own.type, rewriter))
        return True
    return False


def guard(op: Operation, condition: SSAValue) -> list[SSAValue]:
    """Makes a new op, whose results have no users yet, act only if `condition` holds. Returns its values."""
    rewriter = Rewriter(op)
    if isinstance(op, AssumeOp):
        rewriter.erase(op)
    elif always_runs(op) or _switch_off(op, condition, rewriter):
        pass
    elif isinstance(op, scf.IfOp) and all(map(_is_inert, nested_ops(op.elseRegion))):
        op.operands[0] = _both(condition, op.condition, i1, rewriter)
    else:
        return run_if(op, condition)
    return list(op.results)


def harmless_divisor(divisor: SSAValue, condition: SSAValue, rewriter: Rewriter) -> SSAValue:
    """`divisor` if `condition` holds, and else one that is not zero.

    From `x % n` before a loop of n trips, LLVM infers that the loop has a trip. The substitute is a large
    power of two, so that the divisor stays as divisible as it was, and accesses as wide.
    """
    substitute = rewriter.constant(divisor.type, 1 << max(min(bit_width(divisor.type), 32) - 2, 0))
    return rewriter.add(arith.SelectOp(condition, divisor, substitute))


def guard_divisions(op: Operation, condition: SSAValue) -> None:
    """Keeps `op` from dividing by zero unless `condition` holds."""
    for inner in (op, *nested_ops(op)) if isinstance(op, scf.IfOp) else (op,):
        if isinstance(inner, arith.DivisionOp) and not is_hoistable(inner):
            inner.operands[1] = harmless_divisor(inner.rhs, condition, Rewriter(inner))


def _is_inert(op: Operation) -> bool:
    return not effects_of(op) & ~_UNSEEN and not isinstance(op, scf.LoopOp)
