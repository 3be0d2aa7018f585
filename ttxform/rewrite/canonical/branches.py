"""Canonical forms of `scf.if` and `scf.execute_region`. Unused results are dropped in `carried.py`."""

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.dialects import arith, scf, tt
from ttxform.ir.types import i1
from ttxform.ir.values import append_result
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.blocks import splice_region
from ttxform.rewrite.canonical.integers import negated
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


def only_yields(region: Region) -> bool:
    """Whether a region holds nothing but its yield, or is absent."""
    block = region.first_block
    return block is None or block.first_op is block.last_op


def replace_uses_inside(region: Region, values: dict[SSAValue, SSAValue], rewriter: Rewriter) -> None:
    for user in nested_ops(region) if values else ():
        for index, operand in enumerate(user.operands):
            if operand in values:
                rewriter.set_operand(user, index, values[operand])


@rule
def inline_taken_arm(op: scf.IfOp, rewriter: Rewriter) -> None:
    if (condition := arith.constant_int(op.condition)) is not None:
        block = op.regions[0 if condition else 1].first_block
        rewriter.replace_with(op, *(rewriter.inline_body(block, op) if block else ()))


def _arms_like(first: scf.IfOp, op: Operation | None) -> tuple[Region, ...]:
    """The arms of `op` that run along with those of `first`; none if the conditions are unrelated."""
    if not isinstance(op, scf.IfOp):
        return ()
    if first.condition is op.condition:
        return op.regions
    opposite = negated(op.condition) is first.condition or negated(first.condition) is op.condition
    return op.regions[::-1] if opposite else ()


@rule
def merge_with_previous(op: scf.IfOp, rewriter: Rewriter) -> None:
    """Neighbours on one condition, or on opposite ones, become one."""
    first = op.prev_op
    if not isinstance(first, scf.IfOp) or not _arms_like(first, op):
        return
    if first.elseRegion.first_block is None:
        first.elseRegion.add_block(Block([scf.YieldOp.create(location=op.location)]))
    ends = first.yields
    given = [dict[SSAValue, SSAValue](zip(first.results, end.operands)) for end in ends]
    while (later := first.next_op) and (arms := _arms_like(first, later)):
        results = [append_result(first, result.type) for result in later.results]
        for arm, end, values in zip(arms, ends, given):
            if arm.first_block:
                replace_uses_inside(arm, values, rewriter)
                values.update(zip(results, rewriter.inline_body(arm.block, end)))
        first.attributes, first.location = later.attributes | first.attributes, later.location
        rewriter.replace_with(later, *results)
    for end, values in zip(ends, given):
        end.operands = list(values.values())
    # A hint is about all of an op's results, which are now more.
    first.attributes = {name: value for name, value in first.attributes.items() if name not in tt.HINTS}
    rewriter.notify_op_modified(first)


@rule
def merge_with_nested(op: scf.IfOp, rewriter: Rewriter) -> None:
    """if a { if b { ... } } -> if a & b { ... }, where failing either test gives the same results"""
    inner, end = op.thenRegion.block.first_op, op.yields[0]
    if not isinstance(inner, scf.IfOp) or inner.next_op is not end:
        return
    if not only_yields(op.elseRegion) or not only_yields(inner.elseRegion):
        return
    fallbacks = dict[SSAValue, SSAValue](zip(inner.results, inner.yields[-1].operands))
    pairs = list(zip(end.operands, op.yields[-1].operands))
    if any(fallbacks.get(taken, skipped) is not skipped for taken, skipped in pairs):
        return
    both = rewriter.add(arith.AndIOp(op.condition, inner.condition))
    for result, (taken, skipped) in zip(op.results, pairs):
        if taken not in fallbacks:
            rewriter.replace_all_uses_with(result, rewriter.add(arith.SelectOp(op.condition, taken, skipped)))
    rewriter.replace_with(inner, *rewriter.inline_body(inner.thenRegion.block, inner))
    rewriter.set_operand(op, 0, both)


@rule
def propagate_condition(op: scf.IfOp, rewriter: Rewriter) -> None:
    """Replaces the condition by a constant inside each arm."""
    condition = op.condition
    if condition.has_one_use() or arith.constant_int(condition) is not None:
        return
    for region, truth in zip(op.regions, (1, 0)):
        if any(operand is condition for user in nested_ops(region) for operand in user.operands):
            replace_uses_inside(region, {condition: rewriter.constant(i1, truth)}, rewriter)


@rule
def select_outside_values(op: scf.IfOp, rewriter: Rewriter) -> None:
    """A result that neither arm computes becomes a select."""
    for result, *values in zip(op.results, *(end.operands for end in op.yields)):
        computed = any(
            getattr(value.owner, "parent", None) is arm.block for value, arm in zip(values, op.regions)
        )
        if result.first_use is not None and not computed:
            chosen = (
                values[0] if values[0] is values[1] else rewriter.add(arith.SelectOp(op.condition, *values))
            )
            rewriter.replace_all_uses_with(result, chosen)
            rewriter.notify_op_modified(op)


@rule
def drop_empty_else(op: scf.IfOp, rewriter: Rewriter) -> None:
    if not op.results and op.elseRegion.first_block and only_yields(op.elseRegion):
        op.elseRegion.detach_block(0).drop_all_references()
        rewriter.notify_op_modified(op)


@rule
def inline_region(op: scf.ExecuteRegionOp, rewriter: Rewriter) -> None:
    if op.no_inline:
        return
    if op.region.first_block is op.region.last_block:
        if isinstance(op.region.block.last_op, scf.YieldOp):
            rewriter.replace_with(op, *rewriter.inline_body(op.region.block, op))
    elif isinstance(op.parent_op(), (tt.FuncOp, scf.ExecuteRegionOp)):
        splice_region(op.region, op, scf.YieldOp, rewriter)


RULES = [
    merge_with_previous,
    merge_with_nested,
    propagate_condition,
    select_outside_values,
    drop_empty_else,
    inline_taken_arm,
    inline_region,
]
