"""Whether the programs of a launch may wait for each other, as at a lock or a barrier across the grid."""

from xdsl.ir import Operation

from ttxform.dialects import tt
from ttxform.ir.effects import MayPoll
from ttxform.ir.walk import nested_ops


def _sees_other_programs(op: Operation) -> bool:
    if isinstance(op, tt.LoadOp):
        return op.isVolatile or getattr(op.cachePolicy, "cache_modifier", None) == "cv"
    if isinstance(op, tt.AtomicOp):
        return any(result.first_use is not None for result in op.results)
    return getattr(op, "pure", None) is False


def _spins_by_itself(op: Operation) -> bool:
    """Whether `op` is a whole polling loop, or assembly with a branch, which may be one."""
    if isinstance(op, tt.ElementwiseInlineAsmOp):
        return not op.pure and any(word.startswith(("bra", "s_cbranch")) for word in op.asm_string.split())
    return isinstance(op, tt.AtomicPollOp)


def programs_may_wait(module: Operation) -> bool:
    """Whether a loop with no bound reads what other programs may be writing."""
    ops = nested_ops(module)
    functions = {op.sym_name: op for op in ops if isinstance(op, tt.FuncOp)}
    pending = [op for op in ops if op.has_trait(MayPoll, value_if_unregistered=False)]
    pending += [function for function in functions.values() if _jumps_back(function)]
    seen = set(pending)
    for holder in pending:
        for op in nested_ops(holder):
            if _sees_other_programs(op):
                return True
            if isinstance(op, tt.CallOp) and (callee := functions.get(op.callee)) and callee not in seen:
                seen.add(callee)
                pending.append(callee)
    return any(map(_spins_by_itself, ops))


def _jumps_back(function: tt.FuncOp) -> bool:
    place = {block: n for n, block in enumerate(function.regions[0].blocks)}
    return any(
        place[target] <= n
        for block, n in place.items()
        if block.last_op
        for target in block.last_op.successors
    )
