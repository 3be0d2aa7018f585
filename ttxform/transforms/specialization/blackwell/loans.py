"""Who may touch a buffer that both dots and threads access: an accumulator, or a computed operand.

It belongs to the partition of the dots, which lends it for each run of loads and stores:

    dots       mma  mma  commit(full)                    wait(empty)  mma
    threads              wait(full)  load  store  arrive(empty)

If the dots then begin a new sum, there are two buffers, and the wait is for the loan before.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.analysis.memory.bases import is_allocation
from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.ir.effects import operands_written
from ttxform.ir.types import i1
from ttxform.ir.values import producer, users
from ttxform.ir.walk import ancestors, enclosing, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.specialization.blackwell.tiles import accessors, in_order
from ttxform.transforms.specialization.rings import Ring
from ttxform.transforms.specialization.scopes import Unsuitable
from ttxform.transforms.ttgir.buffer_reuse import can_substitute, substitute


@dataclass(eq=False)
class Loan:
    buffer: SSAValue[Any]
    accesses: list[Operation]
    """They stand in one block, with no other access to the buffer between them."""
    ring: Ring
    """It has only barriers."""


def buffers_of(op: Operation) -> list[SSAValue]:
    return [x for operand in op.operands if isinstance(operand.type, ttg.MemDescType) for x in bases(operand)]


def _hoist(allocation: Any, loop: scf.ForOp) -> SSAValue:
    """Moves an allocation before the loop. A store takes its place if it has a value."""
    of, rewriter = allocation.result.type.replace(mutable=True), Rewriter(allocation)
    if not can_substitute(allocation.result, of):
        raise Unsuitable("a buffer cannot be made mutable")
    buffer = Rewriter(loop).add(ttg.LocalAllocOp(type=of) if of.is_shared else ttng.TMEMAllocOp(type=[of]))
    if allocation.src is not None and of.is_shared:
        rewriter.insert(ttg.LocalStoreOp(allocation.src, buffer))
    elif allocation.src is not None:
        rewriter.insert(ttng.TMEMStoreOp(buffer, None, allocation.src, rewriter.constant(i1, 1), type=[]))
    substitute(allocation, buffer, rewriter)
    return buffer


def _clearing_loop(dot: Any) -> scf.ForOp | None:
    """The loop that runs `dot` in every trip, if the first of them ignores the accumulator."""
    loop = dot.parent_op()
    if not isinstance(loop, scf.ForOp) or arith.constant_int(dot.pred) in (0, None):
        return None
    first = loop.initial_value(dot.useD) if dot.useD in loop.iter_args else dot.useD
    return loop if arith.constant_int(first) == 0 else None


def _sink_first_store(store: Any, dot: Any, load: Any) -> bool:
    """store; for { dot }; load  ->  for { dot }; store if there was no trip; load

    That leaves one loan of the two, so the dots need not wait for the threads before each tile.
    """
    loop = _clearing_loop(dot)
    if not (loop and isinstance(store, ttng.TMEMStoreOp) and isinstance(load, ttng.TMEMLoadOp)):
        return False
    is_plain = store.dst is dot.d is load.src and arith.constant_int(store.pred) not in (0, None)
    if not (is_plain and store.parent is loop.parent is load.parent):
        return False
    rewriter, (lower, upper, _) = Rewriter(load), loop.bounds
    store.pred = rewriter.add(arith.CmpIOp(lower, upper, predicate="uge" if loop.unsignedCmp else "sge"))
    rewriter.move_before(store, load)
    return True


def _restarts_after(dot: Any, access: Operation) -> bool:
    """Whether the next `dot` after `access` ignores the accumulator, in every trip or under one condition."""
    if (loop := _clearing_loop(dot)) is None:
        return False
    if dot.useD not in loop.iter_args:
        return enclosing(access, scf.LoopOp) is loop
    branch, flag = access.parent_op(), loop.next_value(dot.useD)
    if not isinstance(branch, scf.IfOp) or branch.parent is not loop.body:
        return False
    select = producer(flag, arith.SelectOp)
    cleared = (
        select and select.operands[0] is branch.condition and arith.constant_int(select.operands[1]) == 0
    )
    return bool(cleared) and access.parent_region() is branch.thenRegion


def _runs(accesses: list[Operation]) -> list[list[Operation]]:
    runs: list[list[Operation]] = []
    for previous, op in zip([None, *accesses], accesses):
        if isinstance(op, ttng.MMAv5Op):
            continue
        if not (runs and runs[-1][-1] is previous and op.parent is runs[-1][-1].parent):
            runs.append([])
        runs[-1].append(op)
    return runs


def _loans_of(buffer: SSAValue, loop: scf.ForOp, doubles: bool) -> list[Loan]:
    def accesses() -> list[Operation]:
        found = set(accessors(buffer))
        return [op for op in nested_ops(loop) if op in found]

    inside = accesses()
    if not any(buffer in bases(x) for op in inside for x in operands_written(op)):
        return []
    is_sunk = len(inside) == 3 and isinstance(inside[1], ttng.MMAv5Op) and _sink_first_store(*inside)
    inside = accesses()
    runs, dot = _runs(inside), inside[0]
    outside = [op for op in users(buffer) if op not in inside]
    if (
        doubles
        and runs == [inside[1:]]
        and getattr(dot, "d", None) is buffer
        and all(isinstance(op, ttng.TMEMStoreOp) for op in outside)
        and not any("tt.disallow_acc_multi_buffer" in op.attributes for op in ancestors(dot))
        and (is_sunk or _restarts_after(dot, inside[1]))
    ):
        for store in outside:
            Rewriter(store).replace_with(store, *[getattr(store, "dep", None)][: len(store.results)])
        return [Loan(buffer, runs[0], Ring([], 1, 1, depth=2))]
    return [Loan(buffer, run, Ring([], 1, 1)) for run in runs]


def plan_loans(loop: scf.ForOp, slots: Container[SSAValue], doubles: bool) -> list[Loan]:
    """In the loop's order. `slots` are the buffers that the loader fills."""
    loans: list[Loan] = []
    for buffer in dict.fromkeys(x for dot in find_all(loop, ttng.MMAv5Op) for x in buffers_of(dot)):
        if not is_allocation(buffer):
            raise Unsuitable("a dot uses a buffer whose allocation is not known")
        if buffer not in slots:
            allocation: Any = buffer.owner
            loans += _loans_of(
                _hoist(allocation, loop) if loop.is_ancestor(allocation) else buffer, loop, doubles
            )
    order = {op: number for number, op in enumerate(nested_ops(loop))}
    return sorted(loans, key=lambda loan: order[loan.accesses[0]])


def lent_after(loan: Loan, loans: list[Loan]) -> Operation | None:
    """The op of its block after which the buffer can be lent; None for the start of the block.

    It is as early as may be, so that the threads seldom wait, but behind the loans of doubled buffers.
    """
    first: Any = loan.accesses[0]
    doubled = [other.accesses[-1] for other in loans if other.ring.depth > 1]
    dots = find_all(first.parent_op(), ttng.MMAv5Op)
    holders = in_order(first, [*accessors(loan.buffer), *dots, *doubled])
    bounds = [op for op in holders if op.is_before_in_block(first)]
    return bounds[-1] if bounds else None
