"""Building `scf.for` and `scf.if`, and giving them more values to carry. `slots.py` drops them."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Block, BlockArgument, OpResult, Region, SSAValue

from ttxform.dialects import arith, scf
from ttxform.ir.constants import to_unsigned
from ttxform.ir.control_flow import Edge
from ttxform.ir.types import bit_width
from ttxform.ir.values import append_result, producer, types_of


def known_trips(loop: scf.ForOp) -> int | None:
    """How often the body runs, if the bounds show it."""
    lower, upper, step = loop.bounds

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


def trips_allow(edge: Edge, loop: scf.ForOp) -> bool:
    """Whether the bounds of a loop let control take one of its edges."""
    trips = known_trips(loop)
    if edge.op is loop:
        return trips != 0 if edge.target else not trips
    return not edge.repeats or trips != 1


def new_for(lower: SSAValue, upper: SSAValue, step: SSAValue, initial: Sequence[SSAValue] = ()) -> scf.ForOp:
    """A loop whose body only yields its arguments."""
    body = Block(arg_types=[lower.type, *types_of(initial)])
    loop = scf.ForOp(lower, upper, step, list(initial), regions=[Region(body)])
    body.add_op(scf.YieldOp(loop.iter_args))
    return loop


def new_if(condition: SSAValue, types: Sequence[Attribute] = (), with_else: bool = True) -> scf.IfOp:
    """A branch whose arms hold only a yield, which still needs its operands."""
    arms = [Region(Block([scf.YieldOp([])])), Region(Block([scf.YieldOp([])]) if with_else else ())]
    return scf.IfOp(condition, type=list(types), regions=arms)


def add_carried(loop: scf.ForOp, initial: SSAValue) -> tuple[BlockArgument, OpResult]:
    """Adds a last carried value. It yields itself until `loop.set_next` gives it another."""
    loop.operands = [*loop.operands, initial]
    argument = loop.body.insert_arg(initial.type, len(loop.body.args), loop.location)
    loop.yield_op.operands = [*loop.yield_op.operands, argument]
    return argument, append_result(loop, initial.type)


def add_while_carried(loop: scf.WhileOp, initial: SSAValue) -> tuple[BlockArgument, BlockArgument, OpResult]:
    """Adds a last value that both regions pass on unchanged. Returns it in each, and after the loop."""
    loop.operands = [*loop.operands, initial]
    before, after = (r.block.insert_arg(initial.type, len(r.block.args), loop.location) for r in loop.regions)
    for end, argument in ((loop.condition_op, before), (loop.yield_op, after)):
        end.operands = [*end.operands, argument]
    return before, after, append_result(loop, initial.type)


def add_if_result(branch: scf.IfOp, if_true: SSAValue, if_false: SSAValue) -> OpResult:
    """Adds a last result, and an else region if there is none."""
    if branch.elseRegion.first_block is None:
        branch.elseRegion.add_block(Block([scf.YieldOp.create(location=branch.location)]))
    for terminator, value in zip(branch.yields, (if_true, if_false)):
        terminator.operands = [*terminator.operands, value]
    return append_result(branch, if_true.type)
