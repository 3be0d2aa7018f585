"""Makes a loop carry its accumulator in tensor memory, and a token in the tensor's place.

    acc = x                          m = alloc                       m = alloc; store x, m
    loop { m = alloc acc             loop { store acc, m             loop { mma m }
           mma m               ->           mma m              ->    use (load m)
           acc = load m }                   acc = load m }
    use acc                          use acc

`hoist_buffers` takes the first step. `rotate_store` then puts the store after the load, and the two cancel.
"""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.effects import is_hoistable
from ttxform.ir.types import i1
from ttxform.ir.values import producer, users
from ttxform.ir.walk import holder_in, is_defined_inside
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.tmem.accesses import chained_load, chained_store, is_true
from ttxform.transforms.nvidia.tmem.forwarding import is_chained


def _token_after(token: SSAValue) -> SSAValue | None:
    """What the only user of `token` makes of it; None if that cannot be told."""
    use = next(iter(token.uses))
    user, holder = use.operation, use.operation.parent_op()
    if isinstance(user, ttng.TokenOrderedOp):
        return getattr(user, "token", None)
    if isinstance(user, scf.ForOp):
        return user.results[user.initArgs.index(token)]
    return (
        holder.results[use.index] if isinstance(user, scf.YieldOp) and isinstance(holder, scf.IfOp) else None
    )


def _last_token(alloc: ttng.TMEMAllocOp) -> SSAValue | None:
    """The end of the chain that starts at `alloc`, if it has one end, and that in the same block."""
    token: SSAValue | None = alloc.token
    while token is not None and token.first_use is not None:
        in_branches = {holder_in(alloc.parent, user) for user in users(token)}
        if len(in_branches) > 1:
            return None
        token = _token_after(token)
    return token if token is not None and token.owner.parent is alloc.parent else None


def _hoist_invariant(alloc: Any, loop: scf.ForOp) -> None:
    chain, value = [alloc], alloc.src
    while is_defined_inside(value, loop):
        op = value.owner
        if not isinstance(op, Operation) or op.regions or len(op.operands) != 1 or not is_hoistable(op):
            return
        chain.append(op)
        value = op.operands[0]
    for op in reversed(chain):
        Rewriter(loop).move_before(op, loop)


def split_initial_value(alloc: Any) -> None:
    """m = alloc(x) -> m = alloc; store(x, m)"""
    rewriter, followers = Rewriter(alloc).after(alloc), list(alloc.token.uses) if alloc.token else []
    gives = [ttg.ASYNC_TOKEN] * (alloc.token is not None)
    store = ttng.TMEMStoreOp(alloc.result, alloc.token, alloc.src, rewriter.constant(i1, 1), type=gives)
    rewriter.insert(store)
    alloc.src = None
    for use in followers:
        use.operation.operands[use.index] = store.results[0]


def hoist_buffers(mma: ttng.MMAv5Op) -> None:
    """Moves the accumulator's buffer, and operands that never change, out of the loop that holds `mma`."""
    loop = mma.parent_op()
    if not isinstance(loop, scf.ForOp):
        return
    for operand in mma.operands:
        alloc = producer(operand, ttng.TMEMAllocOp)
        if alloc and alloc.parent is loop.body and not alloc.result.type.mutable:
            _hoist_invariant(alloc, loop)
    alloc = producer(mma.d, ttng.TMEMAllocOp)
    if not alloc or alloc.parent is not loop.body or (token := alloc.token) is None:
        return
    only_accessed = all(isinstance(user, ttng.TokenOrderedOp) for user in users(alloc.result))
    if not only_accessed or _last_token(alloc) in (None, token):
        return
    if alloc.src is not None:
        split_initial_value(alloc)
    last, followers = _last_token(alloc) or token, list(token.uses)
    Rewriter(loop).move_before(alloc, loop)
    argument, _ = add_carried(loop, token)
    loop.set_next(argument, last)
    for use in followers:
        use.operation.operands[use.index] = argument


def _is_private(buffer: SSAValue, loop: scf.ForOp) -> bool:
    """Whether `buffer` is made before `loop`, and nothing outside the loop can see what it holds."""
    return (
        producer(buffer, ttng.TMEMAllocOp) is not None
        and not is_defined_inside(buffer, loop)
        and all(
            isinstance(user, ttng.TokenOrderedOp)
            and (loop.is_ancestor(user) or isinstance(user, ttng.TMEMStoreOp))
            for user in users(buffer)
        )
    )


def _carry_in(buffer: SSAValue, loop: scf.ForOp, value: int, token: int, rewriter: Rewriter) -> None:
    """Stores the initial value of the slot `value` before the loop, and loads its result after it."""
    location, tensor = rewriter.location, loop.results[value]
    rewriter.before(loop).location = location
    first = chained_store(buffer, loop.initArgs[token], loop.initArgs[value], rewriter.constant(i1, 1))
    loop.set_initial(token, rewriter.add(first))
    rewriter.after(loop).location = location
    of: Any = tensor.type
    rewriter.replace_all_uses_with(tensor, rewriter.add(chained_load(buffer, loop.results[token], of)))
    rewriter.set_operand(loop.yield_op, value, loop.iter_args[value])
    rewriter.notify_op_modified(loop)


@rule
def rotate_store(op: ttng.TMEMStoreOp, rewriter: Rewriter) -> None:
    """Moves the store of a carried value to the end of the iteration before."""
    loop: Any = op.parent_op()
    if not isinstance(loop, scf.ForOp) or not is_chained(op) or not is_true(op.pred):
        return
    carried: Any = loop.iter_args
    if not all(x and x in carried and x.has_one_use() for x in (op.src, op.dep)) or not _is_private(
        op.dst, loop
    ):
        return
    value, token, end = carried.index(op.src), carried.index(op.dep), loop.yield_op
    rewriter.replace_all_uses_with(op.results[0], op.dep)
    rewriter.move_before(op, end)
    op.src, op.dep = end.operands[value], end.operands[token]
    rewriter.set_operand(end, token, op.results[0])
    _carry_in(op.dst, loop, value, token, rewriter)


@rule
def rotate_load(op: ttng.TMEMLoadOp, rewriter: Rewriter) -> None:
    """Moves a load that is only yielded to the start of the next iteration."""
    load: Any = op
    loop = op.parent_op()
    if not isinstance(loop, scf.ForOp) or not is_chained(load):
        return
    end = loop.yield_op
    if users(load.result) != [end] or users(load.token) != [end] or not _is_private(load.src, loop):
        return
    value, token = end.operands.index(load.result), end.operands.index(load.token)
    alloc = producer(loop.initArgs[token], ttng.TMEMAllocOp)
    if not alloc or alloc.src is not None or alloc.result is not load.src:
        return
    rewriter.set_operand(end, token, load.dep)
    rewriter.replace_all_uses_with(loop.iter_args[token], load.token)
    rewriter.replace_all_uses_with(loop.iter_args[value], load.result)
    load.dep = loop.iter_args[token]
    rewriter.move_before(load, loop.body.first_op or end)
    _carry_in(load.src, loop, value, token, rewriter)


def _overwrites(op: Operation, buffer: SSAValue) -> bool:
    if isinstance(op, ttng.TMEMStoreOp):
        return is_true(op.pred)
    mma: Any = op
    is_fresh = isinstance(op, ttng.MMAv5Op) and arith.constant_int(mma.useD) == 0
    return is_fresh and mma.d is buffer and is_true(mma.pred)


def sink_into_loop(alloc: Any) -> bool:
    """Moves a buffer back into a loop that carries nothing in it, so that others can share its columns."""
    home = alloc.parent
    while alloc.src is None and alloc.token is not None and alloc.token.has_one_use():
        (loop,), accesses = users(alloc.token), users(alloc.result)
        if not isinstance(loop, scf.ForOp) or not _is_private(alloc.result, loop):
            break
        slot = loop.initArgs.index(alloc.token)
        argument, firsts = loop.iter_args[slot], users(loop.iter_args[slot])
        if len(firsts) != 1 or (first := firsts[0]).parent is not loop.body or first not in accesses:
            break
        holders = {holder_in(loop.body, access) for access in accesses}
        earlier = first.prev_op
        while earlier is not None and earlier not in holders:
            earlier = earlier.prev_op
        if None in holders or earlier is not None or not _overwrites(first, alloc.result):
            break
        rewriter = Rewriter(loop)
        loop.set_initial(slot, rewriter.add(PoisonOp(type=ttg.ASYNC_TOKEN)))
        rewriter.move_before(alloc, first)
        rewriter.replace_all_uses_with(argument, alloc.token)
        loop.set_next(argument, argument)
    return alloc.parent is not home


RULES = [rotate_store, rotate_load]
