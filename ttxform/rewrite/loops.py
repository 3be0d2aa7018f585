"""Building `scf.for` and `scf.if`, and changing in place which values they carry."""

from collections.abc import Collection, Sequence

from xdsl.ir import Attribute, Block, BlockArgument, OpResult, Region, SSAValue

from ttxform.dialects import arith, scf
from ttxform.ir.constants import to_unsigned
from ttxform.ir.types import bit_width
from ttxform.ir.values import append_result, erase_results, producer, types_of


def known_trips(loop: scf.ForOp) -> int | None:
    """How often the body runs, if the bounds show it."""
    lower, upper, step = loop.operands[:3]

    def number(value: SSAValue) -> int | None:
        raw = arith.constant_int(value)
        return to_unsigned(raw, bit_width(value.type)) if raw and loop.unsignedCmp else raw

    first, last, stride = number(lower), number(upper), number(step)
    total = producer(upper, arith.AddIOp)
    if lower is upper:
        return 0
    if first is not None and last is not None:
        span = last - first
    elif first == 0 and upper is step:
        return 1
    elif total and total.lhs is lower and ("nuw" if loop.unsignedCmp else "nsw") in total.overflowFlags.flags:
        span = number(total.rhs)
    else:
        return None
    if span is not None and span <= 0:
        return 0
    return None if span is None or stride is None or stride <= 0 else -(-span // stride)


def new_for(lower: SSAValue, upper: SSAValue, step: SSAValue, initial: Sequence[SSAValue] = ()) -> scf.ForOp:
    """A loop whose body only yields its arguments."""
    body = Block(arg_types=[lower.type, *types_of(initial)])
    body.add_op(scf.YieldOp(body.args[1:]))
    return scf.ForOp(lower, upper, step, list(initial), regions=[Region(body)])


def new_if(condition: SSAValue, types: Sequence[Attribute] = (), with_else: bool = True) -> scf.IfOp:
    """A branch whose arms hold only a yield, which still needs its operands."""
    arms = [Region(Block([scf.YieldOp([])])), Region(Block([scf.YieldOp([])]) if with_else else ())]
    return scf.IfOp(condition, type=list(types), regions=arms)


def add_carried(loop: scf.ForOp, initial: SSAValue) -> tuple[BlockArgument, OpResult]:
    """Adds a last carried value. It yields itself until `loop.yield_op.operands[-1]` is set."""
    loop.operands = [*loop.operands, initial]
    argument = loop.body.insert_arg(initial.type, len(loop.body.args), loop.location)
    loop.yield_op.operands = [*loop.yield_op.operands, argument]
    return argument, append_result(loop, initial.type)


def drop_carried(loop: scf.ForOp, slots: Collection[int]) -> None:
    """Drops carried values whose results are unused, and whose arguments only the yield may use."""
    kept = [slot for slot in range(len(loop.results)) if slot not in slots]
    loop.yield_op.operands = [loop.yield_op.operands[slot] for slot in kept]
    loop.operands = [*loop.operands[:3], *(loop.operands[3 + slot] for slot in kept)]
    for slot in sorted(slots, reverse=True):
        loop.body.erase_arg(loop.body.args[1 + slot])
    erase_results(loop, slots)


def drop_while_values(loop: scf.WhileOp, entering: Collection[int], leaving: Collection[int]) -> None:
    """Drops unused arguments of the first region, and unused results with the body's arguments for them."""
    for user in (loop, loop.yield_op):
        user.operands = [value for index, value in enumerate(user.operands) if index not in entering]
    end = loop.condition_op
    end.operands = [end.condition, *(value for index, value in enumerate(end.args) if index not in leaving)]
    for block, indices in ((loop.before.block, entering), (loop.after.block, leaving)):
        for index in sorted(indices, reverse=True):
            block.erase_arg(block.args[index])
    erase_results(loop, leaving)


def add_if_result(branch: scf.IfOp, if_true: SSAValue, if_false: SSAValue) -> OpResult:
    """Adds a last result, and an else region if there is none."""
    if branch.elseRegion.first_block is None:
        branch.elseRegion.add_block(Block([scf.YieldOp.create(location=branch.location)]))
    for terminator, value in zip(branch.yields, (if_true, if_false)):
        terminator.operands = [*terminator.operands, value]
    return append_result(branch, if_true.type)


def drop_if_results(branch: scf.IfOp, indices: Collection[int]) -> None:
    """Drops results that are unused."""
    for terminator in branch.yields:
        terminator.operands = [
            value for index, value in enumerate(terminator.operands) if index not in indices
        ]
    erase_results(branch, indices)
