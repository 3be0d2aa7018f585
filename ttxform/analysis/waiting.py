"""Whether the programs of a launch may wait for each other, as at a lock or a barrier across the grid."""

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.dialects import tt
from ttxform.ir.effects import MayPoll
from ttxform.ir.walk import find_all, nested_ops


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

    def callees(holder: Operation) -> list[Operation]:
        return [functions[call.callee] for call in find_all(holder, tt.CallOp) if call.callee in functions]

    loops = [op for op in ops if op.has_trait(MayPoll, value_if_unregistered=False)]
    loops += filter(_jumps_back, functions.values())
    repeated = (op for holder in reachable(loops, callees) for op in nested_ops(holder))
    return any(map(_sees_other_programs, repeated)) or any(map(_spins_by_itself, ops))


def _jumps_back(function: tt.FuncOp) -> bool:
    place = {block: n for n, block in enumerate(function.regions[0].blocks)}
    return any(
        place[target] <= n
        for block, n in place.items()
        if block.last_op
        for target in block.last_op.successors
    )
