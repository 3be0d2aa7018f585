"""The barriers that passes add to keep accesses to global memory in order."""

from collections.abc import Callable, Sequence

from xdsl.ir import Operation

from ttxform.analysis.barriers import synchronizes
from ttxform.analysis.divergence import divergent_around
from ttxform.analysis.memory import Earlier, Overlaps, accesses_global, conflicts_before, in_one_thread
from ttxform.dialects import scf, tt, ttg
from ttxform.ir.constants import UNIT
from ttxform.ir.effects import effects_of
from ttxform.ir.walk import ancestors, nested_ops
from ttxform.rewrite.rewriter import Rewriter

# No front end writes a barrier for these spaces. Triton 3.6 has no spaces, but keeps attributes.
_SPACES = ttg.BARRIER_SPACES["global_read"] | ttg.BARRIER_SPACES["global_write"]
_ADDED = "ttx.order"


def add_barrier(rewriter: Rewriter) -> Operation:
    return rewriter.insert(ttg.BarrierOp(addrSpace=_SPACES, attributes={_ADDED: UNIT}))


def is_added_barrier(op: Operation) -> bool:
    return _ADDED in op.attributes or (isinstance(op, ttg.BarrierOp) and op.addrSpace == _SPACES)


def in_other_threads(access: Operation, conflicts: Sequence[Earlier], overlaps: Overlaps) -> list[Earlier]:
    """Those of the conflicts that another thread may be making."""
    return [
        x
        for x in conflicts
        if not x.access or not in_one_thread(x.access, access, overlaps.between(x.access, access, x.loop))
    ]


def order_arrivals(accesses: Sequence[Operation], point: Operation, overlaps: Overlaps) -> None:
    """Adds a barrier before `point` if accesses that move there, up past a barrier, would race."""
    if any(in_other_threads(op, conflicts_before(op, point), overlaps) for op in accesses):
        add_barrier(Rewriter(point))


def order_without(leaving: Sequence[Operation], loop: Operation) -> None:
    """Adds the barriers that the accesses in `loop` need once the ops `leaving` have moved behind it."""
    if barriers := set(filter(synchronizes, leaving)):
        overlaps = Overlaps()
        for op in filter(accesses_global, nested_ops(loop)):
            passing = [x for x in conflicts_before(op, notable=barriers.__contains__) if x.passed]
            if conflicts := in_other_threads(op, passing, overlaps):
                separate(op, conflicts, barriers.__contains__)


def _runs_within(earlier: Earlier, control: Operation) -> bool:
    """Whether no path from it has left `control`."""
    return earlier.access is not None and all(
        control.is_ancestor(op) for op in (earlier.access, earlier.loop) if op
    )


def separate(
    access: Operation, conflicts: Sequence[Earlier], preferred: Callable[[Operation], bool] = lambda _: False
) -> None:
    """Adds one barrier between all the conflicts and `access`, in no loop that does not need it.

    It stands at a `preferred` op if one is on the way. Else it follows the last op with an effect, since
    warps that meet right after they have issued their loads do not wait for the data. Code that only some
    threads may run gets its barrier in front, and none between its own accesses.
    """
    point = access
    if divergent := divergent_around(access):
        point, conflicts = divergent, [x for x in conflicts if not _runs_within(x, divergent)]
        if not conflicts or isinstance(divergent, tt.FuncOp):
            return
    holders = {op for x in conflicts if x.access for op in (x.access, *ancestors(x.access))}
    for outer in ancestors(point):
        if outer in holders:
            break
        if isinstance(outer, scf.LoopOp):
            point = outer
    op, sliding = point.prev_op, True
    while op is not None and op not in holders:
        if preferred(op):
            point = op
            break
        if sliding := sliding and not effects_of(op):
            point = op
        op = op.prev_op
    rewriter = Rewriter(point)
    rewriter.location = access.location
    add_barrier(rewriter)
