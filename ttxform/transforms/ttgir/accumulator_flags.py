"""The rewrites of `tritongpu-optimize-accumulator-init`."""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.tensor_cores import NATIVE_FP8
from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.ir.clone import clone
from ttxform.ir.types import f32, i1
from ttxform.ir.values import users
from ttxform.ir.walk import is_defined_inside
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


def _is_zero(value: SSAValue) -> bool:
    return arith.constant_int(value) == 0 or arith.constant_float(value) == 0


def _is_true(flag: SSAValue | None) -> bool:
    return flag is None or bool(arith.constant_int(flag))


@dataclass(frozen=True)
class _Zeroing:
    """`result` is `zero` where `condition` equals `when`, and `kept` otherwise."""

    result: Any
    condition: SSAValue
    when: bool
    zero: Any
    kept: SSAValue

    @staticmethod
    def of(value: Any, loop: scf.ForOp) -> "_Zeroing | None":
        op = value.owner
        if isinstance(op, arith.SelectOp) and op.condition.type == i1:
            arms = [op.true_value, op.false_value]
        elif isinstance(op, scf.IfOp):
            arms = [end.operands[value.index] for end in op.yields]
        else:
            return None
        if op.parent is not loop.body or any(is_defined_inside(arm, op) for arm in arms):
            return None
        for when, (zero, kept) in ((True, arms), (False, arms[::-1])):
            if _is_zero(zero):
                return _Zeroing(value, op.condition, when, zero, kept)
        return None

    def flag(self, rewriter: Rewriter, otherwise: SSAValue, false: SSAValue) -> SSAValue:
        arms = (false, otherwise) if self.when else (otherwise, false)
        return rewriter.before(self.result.op).add(arith.SelectOp(self.condition, *arms))

    def remove(self, rewriter: Rewriter) -> None:
        op = self.result.op
        if isinstance(op, scf.IfOp):
            op.yields[not self.when].operands[self.result.index] = self.kept
        else:
            rewriter.replace_with(op, self.kept)


@dataclass(frozen=True)
class _Accumulation:
    dot: Any
    reader: Any
    """The op that takes the accumulator from registers, as its operand number `index`."""
    index: int
    exclusive: bool = True
    """Nothing but the dot sees what `reader` takes."""

    @property
    def value(self) -> SSAValue:
        return self.reader.operands[self.index]

    def set_flag(self, flag: SSAValue) -> None:
        setattr(self.dot, "useC" if self.reader is self.dot else "useD", flag)


def _accumulation(dot: Operation) -> _Accumulation | None:
    if isinstance(dot, ttng.WarpGroupDotOp):
        a: Any = dot.a.type
        # Such a dot is split in several, whose results are added to the accumulator with ordinary adds.
        is_split = (
            a.element_type in NATIVE_FP8
            and dot.d.type.element_type == f32
            and dot.maxNumImpreciseAcc <= a.dims[1]
        )
        return _Accumulation(dot, dot, 2) if _is_true(dot.useC) and not is_split else None
    mma: Any = dot
    allocation = mma.d.owner
    if (
        not isinstance(allocation, ttng.TMEMAllocOp)
        or allocation.src is None
        or allocation.parent is not dot.parent
    ):
        return None
    others = [user for user in users(allocation.result) if user is not dot]
    earlier = [user for user in others if user.parent is not dot.parent or user.is_before_in_block(dot)]
    is_read = any(isinstance(user, ttng.TMEMLoadOp) and user.parent is dot.parent for user in others)
    is_view = any(isinstance(user, ttg.MemDescViewOp) for user in others)
    if not is_read or is_view or not all(isinstance(user, ttng.TMEMLoadOp) for user in earlier):
        return None
    return (
        _Accumulation(dot, allocation, 0, not earlier and _is_true(mma.pred)) if _is_true(mma.useD) else None
    )


def use_flag_for_zeroing(dot: Operation, loop: scf.ForOp) -> None:
    """Tells the dot to ignore its accumulator wherever that is known to be zero."""
    if (use := _accumulation(dot)) is None:
        return
    rewriter = Rewriter(loop)
    true, false = rewriter.constant(i1, 1), rewriter.constant(i1, 0)
    value = use.value
    if _is_zero(value):
        use.set_flag(false)
    elif isinstance(value, BlockArgument) and value in loop.iter_args:
        _carry_flag(use, loop, loop.iter_args.index(value), rewriter, true, false)
    elif use.exclusive and (zeroing := _Zeroing.of(value, loop)):
        carried, _ = add_carried(loop, true)
        loop.yield_op.operands[-1] = true
        use.set_flag(zeroing.flag(rewriter, carried, false))
        if value.has_one_use():
            zeroing.remove(rewriter)
        else:
            use.reader.operands[use.index] = zeroing.kept


def _carry_flag(
    use: _Accumulation, loop: scf.ForOp, slot: int, rewriter: Rewriter, true: SSAValue, false: SSAValue
) -> None:
    starts_at_zero = _is_zero(loop.initArgs[slot])
    yielded = loop.yield_op.operands[slot]
    # Others would see the stale values that the dot is told to ignore.
    is_private = use.exclusive and use.value.has_one_use() and yielded.has_one_use()
    zeroing = _Zeroing.of(yielded, loop) if is_private else None
    if zeroing is None and not starts_at_zero:
        return
    carried, last_flag = add_carried(loop, false if starts_at_zero else true)
    use.set_flag(carried)
    loop.yield_op.operands[-1] = zeroing.flag(rewriter, true, false) if zeroing else true
    if zeroing is None:
        return
    result = loop.results[slot]
    if uses := list(result.uses):
        # The last iteration's zeroing is still owed to those who read the result.
        zero = rewriter.after(loop).add(clone(zeroing.zero.op))
        settled = rewriter.add(arith.SelectOp(last_flag, result, zero))
        for reader in uses:
            reader.operation.operands[reader.index] = settled
    zeroing.remove(rewriter)


@rule
def drop_unused_initial_value(op: ttng.TMEMAllocOp, rewriter: Rewriter) -> None:
    """Leaves tensor memory unfilled if the first op to touch it overwrites it."""
    touching = users(op.result)
    if op.src is None or len(touching) > 2 or any(user.parent is not op.parent for user in touching):
        return
    first: Any = next(
        (
            user
            for user in touching
            if not any(other.is_before_in_block(user) for other in touching if other is not user)
        ),
        None,
    )
    if not isinstance(first, ttng.MMAv5Op) or first.d is not op.result or first.a is op.result:
        return
    mma: Any = first
    if arith.constant_int(mma.useD) == 0 and _is_true(mma.pred):
        op.src = None
        rewriter.notify_op_modified(op)
