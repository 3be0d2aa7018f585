"""Lets the first dot of a loop run one trip ahead, so that Q K is ready when the softmax wants it.

Its ops get stage 0 and the others stage 1, and the pipeliner expands the loop. This is the one change to
the order of a partition's ops. What the dot waits for has two slots, so those waits are for trips that
are already issued in full.
"""

from xdsl.ir import Operation

from ttxform.dialects import scf, ttng
from ttxform.ir.effects import is_effect_free
from ttxform.ir.walk import find_all
from ttxform.transforms.pipelining.legality import unsuitable
from ttxform.transforms.pipelining.schedule import Place, Schedule, body_ops
from ttxform.transforms.pipelining.scheduler import advance_carried_producers, broken_dependence, complete
from ttxform.transforms.specialization.blackwell.loans import Loan, buffers_of


def can_run_ahead(loan: Loan, loans: list[Loan]) -> bool:
    """Whether the loan is of that dot's result, and nothing else in the loop bears on the dot."""
    end = loan.accesses[-1]
    if loan.ring.depth < 2 or not isinstance(loop := end.parent_op(), scf.ForOp):
        return False
    dots = find_all(loop, ttng.MMAv5Op)
    others = [x for x in loans if x is not loan and loop.is_ancestor(x.accesses[0])]
    later: list[Operation] = [*dots[1:], *(other.accesses[0] for other in others)]
    written = {*(dot.d for dot in dots[1:]), *(other.buffer for other in others)}
    return (
        len(dots) > 1
        and dots[0].d is loan.buffer
        and all(op.parent is loop.body and end.is_before_in_block(op) for op in later)
        and written.isdisjoint(buffers_of(dots[0]))
    )


def run_ahead(last: Operation) -> None:
    """Schedules the issuer's copy of the loop. `last` ends its first stage."""
    loop = last.parent_op()
    if not isinstance(loop, scf.ForOp) or unsuitable(loop):
        return
    schedule = Schedule(loop)
    cluster = schedule.new_cluster()
    for op in body_ops(loop):
        if not is_effect_free(op):
            schedule.place(op, Place(int(last.is_before_in_block(op)), cluster))
    complete(schedule, cluster)
    advance_carried_producers(schedule)
    if not broken_dependence(schedule):
        schedule.write()
