"""Rules that keep a value in tensor memory where it would be loaded and stored again."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.types import i1
from ttxform.ir.values import producer, set_type, users
from ttxform.ir.walk import ancestors, enclosing, holder_in
from ttxform.rewrite.loops import add_if_result
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.tmem.accesses import chained_load, ends_contents, is_true


def is_chained(access: Any) -> bool:
    """Whether a load or store takes a token and gives one, and so is ordered by them alone."""
    return access.dep is not None and access.token is not None and getattr(access, "red", None) is None


@rule
def reuse_buffer(op: ttng.TMEMAllocOp, rewriter: Rewriter) -> None:
    """alloc(load(m)) -> m, if that load ends the life of m and runs as often as the alloc."""
    value, conversions = op.src, []
    while value and value.has_one_use() and (conversion := producer(value, ttg.ConvertLayoutOp)):
        conversions.append(conversion)
        value = conversion.src
    load: Any = producer(value, ttng.TMEMLoadOp)
    if op.token is None or not load or not is_chained(load) or load.src.type != op.result.type:
        return
    is_last = load.result.has_one_use() and load.dep.has_one_use() and load.token.first_use is None
    if (
        is_last
        and not producer(load.dep, PoisonOp)
        and enclosing(op, scf.LoopOp) is enclosing(load, scf.LoopOp)
    ):
        rewriter.replace_with(op, load.src, load.dep)
        for unused in (*conversions, load):
            rewriter.erase(unused)


def _old_contents(store: ttng.TMEMStoreOp) -> SSAValue | None:
    """What the buffer holds before `store`, if the access before it is a load."""
    load = producer(store.dep, ttng.TMEMLoadOp)
    return load.result if load and load.src is store.dst and is_chained(store) else None


@rule
def drop_write_back(op: ttng.TMEMStoreOp, rewriter: Rewriter) -> None:
    if _old_contents(op) is op.src:
        rewriter.replace_with(op, op.dep)


@rule
def predicate_store(op: ttng.TMEMStoreOp, rewriter: Rewriter) -> None:
    """store(select(c, x, load(m)), m) if p -> store(x, m) if p and c"""
    select, old = producer(op.src, arith.SelectOp), _old_contents(op)
    if not select or select.condition.type != i1 or old not in (select.true_value, select.false_value):
        return
    flag = select.condition
    new: Any = select.true_value
    if new is old:
        flag, new = rewriter.add(arith.XOrIOp(flag, rewriter.constant(i1, 1))), select.false_value
    rewriter.revisit_producers(op)
    op.src, op.pred = new, flag if is_true(op.pred) else rewriter.add(arith.AndIOp(op.pred, flag))
    rewriter.notify_op_modified(op)


@rule
def bypass_unused_load(op: ttng.TMEMLoadOp, rewriter: Rewriter) -> None:
    if is_chained(op) and op.result.first_use is None:
        rewriter.replace_with(op, None, op.dep)


def _common_dominator(ops: list[Operation], start: Operation, order: Dominance) -> Any:
    """The latest op after `start` that dominates `ops`, with no loop between the two."""
    block = start.parent
    while True:
        holders: list[Any] = [holder_in(block, op) for op in ops]
        if None in holders:
            return None
        first = holders[0]
        for other in holders:
            first = other if order.is_before(other, first) else first
        arms = [arm.first_block for arm in first.regions] if isinstance(first, scf.IfOp) else []
        block = next((arm for arm in arms if arm and all(holder_in(arm, op) for op in ops)), None)
        if block is None:
            return first


def _runs_after(user: Operation, op: Operation, order: Dominance) -> bool:
    """Whether `user` stands in the block of `op`, or in one around that, and later."""
    earlier = holder_in(user.parent, op)
    return earlier is not None and order.is_before(earlier, user)


def _ops_between(start: Operation, end: Operation) -> list[Operation]:
    passed: list[Operation] = []
    for level in (end, *ancestors(end)):
        op = level.prev_op
        while op is not None and op is not start:
            passed.append(op)
            op = op.prev_op
        if op is start:
            break
    return passed


@rule
def sink_load(op: ttng.TMEMLoadOp, rewriter: Rewriter) -> None:
    """Moves a load in a loop down to its users, so that iterations which skip them do not wait for it."""
    load: Any = op
    if not is_chained(load) or load.result.first_use is None or not enclosing(load, scf.ForOp):
        return
    order, followers, block = Dominance(), list(load.token.uses), load.parent
    target = _common_dominator(users(load.result), load, order)
    if target is None or not all(_runs_after(use.operation, target, order) for use in followers):
        return
    passed = _ops_between(load, target)
    if target.parent is block and all(isinstance(other, ttng.TMEMLoadOp) for other in passed):
        return
    if any(ends_contents(other, load.src) for other in passed):
        return
    rewriter.move_before(load, target)
    token, inner = load.token, load
    while True:
        for use in followers:
            if use.operation.parent is inner.parent:
                rewriter.set_operand(use.operation, use.index, token)
        if inner.parent is block:
            break
        branch = inner.parent_op()
        in_then = inner.parent_region() is branch.thenRegion
        token, inner = add_if_result(branch, *((token, load.dep) if in_then else (load.dep, token))), branch
        rewriter.notify_op_modified(branch)


@rule
def initialize_with_store(op: ttng.TMEMStoreOp, rewriter: Rewriter) -> None:
    """m = alloc; store(x, m) -> m = alloc(x), the form in which the other rules know a fresh buffer."""
    alloc: Any = producer(op.dep, ttng.TMEMAllocOp)
    if not alloc or op.dst is not alloc.result or alloc.parent is not op.parent or op.token is None:
        return
    if is_true(op.pred) and alloc.token.has_one_use() and Dominance().dominates(op.src, alloc):
        rewriter.revisit_producers(alloc)
        alloc.src = op.src
        rewriter.notify_op_modified(alloc)
        rewriter.replace_with(op, alloc.token)


@rule
def hoist_out_of_branch(op: ttng.TMEMAllocOp, rewriter: Rewriter) -> None:
    """if c { m = alloc(x); ...; yield load(m) } else { yield x } -> m = alloc(x); if c { ... }; load(m)"""
    branch = op.parent_op()
    if op.token is None or not isinstance(branch, scf.IfOp) or op.parent_region() is not branch.thenRegion:
        return
    for index, result in enumerate(branch.results):
        then, otherwise = branch.yields
        load: Any = producer(then.operands[index], ttng.TMEMLoadOp)
        if not load or load.src is not op.result or otherwise.operands[index] is not op.src:
            continue
        if not is_chained(load) or load.token.first_use or not load.dep.has_one_use():
            continue
        rewriter.move_before(op, branch)
        later = rewriter.after(branch).insert(chained_load(op.result, load.dep, load.result.type))
        rewriter.replace_all_uses_with(result, later.result)
        later.dep, later.location = result, load.location
        set_type(result, ttg.ASYNC_TOKEN)
        rewriter.set_operand(then, index, load.token)
        rewriter.set_operand(otherwise, index, op.token)
        return


RULES = [drop_write_back, predicate_store, sink_load, bypass_unused_load]
AFTER_PIPELINING = [initialize_with_store, hoist_out_of_branch, reuse_buffer]
