"""Finds online softmaxes that keep a maximum and a sum for each element of a tile, as Inductor writes them.

    top, total = -inf, 0                            a start
    for x in tiles:
        new = max(top, x)                           a step, which a mask may undo
        total = total * decay(top, new) + decay(x, new)
        top = new
    best = max(top, axis)                           the finish
    sum(total * exp(0 if best == -inf else top - best), axis)

`decay(a, b)` is `1 if b == -inf else exp(a - b)`, and each `max` keeps NaNs.
"""

from math import inf
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, math, scf, tt, ttg
from ttxform.ir.control_flow import slot_of
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import element_type, f32, f64
from ttxform.ir.values import defining_op, producer, users
from ttxform.ir.walk import block_ops

_EXP_SYMBOLS = ("__nv_expf", "__nv_exp", "__nv_fast_expf")


class State(NamedTuple):
    top: SSAValue
    total: SSAValue


class Step(NamedTuple):
    before: State
    x: SSAValue
    mask: SSAValue | None


class Softmax(NamedTuple):
    maximum: tt.ReduceOp
    sum: tt.ReduceOp
    exp: Operation
    last: State
    starts: list[State]
    steps: dict[State, Step]
    carried: list[State]
    """What loops and branches hand on."""


def is_start(state: State) -> bool:
    return arith.constant_float(state.top) == -inf and arith.constant_float(state.total) == 0


def _maximum_of(value: SSAValue) -> tuple[SSAValue, SSAValue] | None:
    """The operands of a maximum that keeps NaNs: `a if a > b or a != a else b`, or the op."""
    if op := producer(value, arith.MaximumFOp):
        return op.lhs, op.rhs
    if not (select := producer(value, arith.SelectOp)):
        return None
    condition, a, b = select.operands
    either = producer(condition, arith.OrIOp)
    tests = [producer(x, arith.CmpFOp) for x in (either.operands if either else [condition])]
    found = {test and (test.predicate, test.lhs, test.rhs) for test in tests}
    greater = ("ogt", a, b)
    return (a, b) if found == {greater, ("une", a, a)} or (_is(a, -inf) and found == {greater}) else None


def _is(value: SSAValue, number: float) -> bool:
    return arith.constant_float(value) == number


def _exp(value: SSAValue) -> Operation | None:
    call = producer(value, tt.ExternElementwiseOp)
    return call if call and call.symbol in _EXP_SYMBOLS else producer(value, math.ExpOp)


def _is_difference(value: SSAValue, a: SSAValue, b: SSAValue) -> bool:
    op = producer(value, arith.SubFOp)
    return bool(op and op.lhs is a and op.rhs is b)


def _tested_for_empty(condition: SSAValue) -> SSAValue | None:
    test = producer(condition, arith.CmpFOp)
    return test.lhs if test and test.predicate == "oeq" and _is(test.rhs, -inf) else None


def _decay(value: SSAValue, a: SSAValue, top: SSAValue) -> Operation | None:
    """Its exponential, if `value` is `decay(a, top)`."""
    select = producer(value, arith.SelectOp)
    if not select or _tested_for_empty(select.operands[0]) is not top or not _is(select.operands[1], 1):
        return None
    exp = _exp(select.operands[2])
    return exp if exp and _is_difference(exp.operands[0], a, top) else None


def _either_order(value: SSAValue, kind: type[Operation]) -> list[tuple[SSAValue, SSAValue]]:
    op = producer(value, kind)
    return [(op.operands[0], op.operands[1]), (op.operands[1], op.operands[0])] if op else []


def _plain_step(state: State, like: Operation) -> Step | None:
    if not (operands := _maximum_of(state.top)):
        return None
    for old, x in (operands, operands[::-1]):
        for scaled, term in _either_order(state.total, arith.AddFOp):
            for total, factor in _either_order(scaled, arith.MulFOp):
                exps = _decay(factor, old, state.top), _decay(term, x, state.top)
                if all(exp and exp.properties == like.properties for exp in exps):
                    return Step(State(old, total), x, None)
    return None


def _step(state: State, like: Operation) -> Step | None:
    """The step that gives `state`, with exponentials `like` that one."""
    if step := _plain_step(state, like):
        return step
    top, total = (producer(value, arith.SelectOp) for value in state)
    if not top or not total or (mask := top.operands[0]) is not total.operands[0]:
        return None
    step = _plain_step(State(top.operands[1], total.operands[1]), like)
    undone = step and step.before == (top.operands[2], total.operands[2])
    return step._replace(mask=mask) if step and undone else None


def _unspread(value: SSAValue, axis: int) -> SSAValue:
    """What `value` repeats along `axis`, in any layout."""
    while True:
        op = producer(value, (tt.BroadcastOp, tt.SplatOp, ttg.ConvertLayoutOp, tt.ExpandDimsOp))
        if not op or getattr(op, "axis", axis) != axis:
            return value
        value = op.operands[0]


def takes_maximum(reduce: tt.ReduceOp) -> bool:
    operands = len(reduce.srcs) == 1 and _maximum_of(block_ops(reduce.body)[-1].operands[0])
    return bool(operands) and set(operands) == set(reduce.body.args)


def _finish(reduce: tt.ReduceOp) -> tuple[tt.ReduceOp, Operation, State] | None:
    """The maximum, the exponential and the last state behind a sum."""
    for total, factor in _either_order(reduce.srcs[0], arith.MulFOp):
        select = producer((exp := _exp(factor)) and exp.operands[0], arith.SelectOp)
        gap = select and _is(select.operands[1], 0) and producer(select.operands[2], arith.SubFOp)
        if not exp or not select or not gap:
            continue
        axis, best = reduce.axis, _unspread(gap.rhs, reduce.axis)
        maximum, tested = producer(best, tt.ReduceOp), _tested_for_empty(_unspread(select.operands[0], axis))
        if not maximum or not tested or _unspread(tested, axis) is not best:
            continue
        if takes_maximum(maximum) and maximum.srcs[0] is gap.lhs and maximum.axis == axis:
            return maximum, exp, State(gap.lhs, total)
    return None


def _handed_on(state: State) -> list[State] | None:
    """All that a loop or a branch sends and receives with `state`."""
    holder, top, total = defining_op(state.top), slot_of(state.top), slot_of(state.total)
    if not isinstance(holder, (scf.ForOp, scf.IfOp)) or state.top.owner is not state.total.owner:
        return None
    if not top or not total:
        return None
    return [*map(State, top.sources, total.sources), *map(State, top.receivers, total.receivers)]


def is_seen_elsewhere(found: Softmax) -> bool:
    """Whether anything but the two reductions needs a state, which would keep the steps alive."""
    slots = [slot for state in found.carried for x in state if (slot := slot_of(x))]
    sites = {site for slot in slots for site in slot.sites}

    def computed(value: SSAValue) -> list[SSAValue]:
        return [result for op in users(value) if not op.regions for result in op.results]

    return not all(
        use.operation in (found.maximum, found.sum)
        or (use.operation, use.index) in sites
        or (use.operation.results and not use.operation.regions and is_effect_free(use.operation))
        for value in reachable([x for state in (*found.steps, *found.carried) for x in state], computed)
        for use in value.uses
    )


def feeds_its_steps(found: Softmax) -> bool:
    """Whether the elements or masks of the steps depend on a state."""
    inputs = [x for step in found.steps.values() for x in (step.x, step.mask) if x is not None]
    needed = backward_slice(inputs, lambda op: True)
    return any(x in needed for state in (*found.steps, *found.carried) for x in state)


def softmax_behind(reduce: tt.ReduceOp) -> Softmax | None:
    """The online softmax that `reduce` ends."""
    adds = isinstance(reduce.single_combiner(), arith.AddFOp)
    if not adds or element_type(reduce.srcs[0].type) not in (f32, f64) or not (finish := _finish(reduce)):
        return None
    maximum, exp, last = finish
    found, pending, seen = Softmax(maximum, reduce, exp, last, [], {}, []), [last], set[State]()
    while pending:
        if (state := pending.pop()) in seen:
            continue
        seen.add(state)
        if is_start(state):
            found.starts.append(state)
        elif step := _step(state, exp):
            found.steps[state] = step
            pending.append(step.before)
        elif others := _handed_on(state):
            found.carried.append(state)
            pending += others
        else:
            return None
    return found if found.steps else None
