"""What a loop does with the accumulator and the operands of a `tcgen05` dot."""

from collections.abc import Callable, Iterator
from typing import Any

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, scf, tt, ttg, ttng
from ttxform.ir.values import producer, users
from ttxform.ir.walk import follows, is_defined_inside
from ttxform.transforms.pipelining.candidates import unfit_for_copy

_ALLOCATIONS = (ttg.LocalAllocOp, ttng.TMEMAllocOp)


def buffers_read(dot: Any) -> list[SSAValue]:
    return [dot.a, dot.b, *([dot.a_scale, dot.b_scale] if isinstance(dot, ttng.TCGen5MMAScaledOp) else [])]


class Accumulator:
    def __init__(self, dot: Any, loop: scf.ForOp) -> None:
        self.dot, self.loop = dot, loop
        allocation = producer(dot.d, ttng.TMEMAllocOp)
        self.allocation = None if is_defined_inside(dot.d, loop) else allocation
        """None unless it is a buffer of its own, made before the loop."""
        self.users = [user for user in users(dot.d) if loop.is_ancestor(user)]
        self.loads = [op for op in self.users if isinstance(op, ttng.TMEMLoadOp)]
        self.stores = [op for op in self.users if isinstance(op, ttng.TMEMStoreOp)]

    def is_read(self) -> bool:
        return self.allocation is None or bool(self.loads)

    def is_read_after(self, op: Operation) -> bool:
        return any(follows(load, op) for load in self.loads if self.allocation)

    def restarts(self) -> bool:
        """Whether some iterations may begin a new sum, by a store or by the dot's flag."""
        flag, initial = self.dot.useD, None
        if isinstance(flag, BlockArgument) and flag in self.loop.iter_args:
            flag, initial = self.loop.next_value(flag), self.loop.initial_value(flag)
        cleared = 0 in (arith.constant_int(self.dot.useD), arith.constant_int(initial))
        computed = is_defined_inside(flag, self.loop) and arith.constant_int(flag) is None
        return cleared or computed or bool(self.allocation and self.stores)

    def is_modified(self) -> bool:
        """Whether the loop reads it, computes with that, and writes the result back."""

        def onward(node: tuple[SSAValue, bool]) -> Iterator[tuple[SSAValue, bool]]:
            for use in node[0].uses:
                user, parent = use.operation, use.operation.parent_op()
                if user is self.loop.yield_op:
                    yield self.loop.iter_args[use.index], node[1]
                elif isinstance(user, scf.YieldOp) and isinstance(parent, scf.IfOp):
                    yield parent.results[use.index], node[1]
                elif user not in self.stores:
                    yield from ((result, True) for result in user.results)

        reached = reachable([(load.result, False) for load in self.loads], onward)
        return self.allocation is None or any((store.src, True) in reached for store in self.stores)


def late_operands(dot: Any, loop: scf.ForOp, early: Callable[[Operation], bool]) -> list[Operation] | None:
    """The ops that fill an operand anew in each iteration, other than the `early` loads, which get rings.

    None if it is not known what fills one.
    """
    if Accumulator(dot, loop).allocation is None:
        return None
    scales = buffers_read(dot)[2:]
    if any(is_defined_inside(scale, loop) and not scale.type.is_shared for scale in scales):  # pyright: ignore
        return None
    if not all(isinstance(op, _ALLOCATIONS) for op in _makers(dot, loop)):
        return None
    return late_allocations(dot, loop, early)


def _makers(dot: Any, loop: scf.ForOp) -> Iterator[Any]:
    """What gives each buffer that the dot reads, if that is in the loop."""
    for buffer in buffers_read(dot):
        while view := producer(buffer, (ttg.MemDescTransOp, ttg.MemDescReshapeOp)):
            buffer = view.src
        if is_defined_inside(buffer, loop):
            yield buffer.owner


def late_allocations(dot: Any, loop: scf.ForOp, early: Callable[[Operation], bool]) -> list[Operation]:
    """The same for the operands that the loop allocates, whatever fills the others."""
    late: list[Operation] = []
    for allocation in (op for op in _makers(dot, loop) if isinstance(op, _ALLOCATIONS)):
        source, is_shared = allocation.src, isinstance(allocation, ttg.LocalAllocOp)
        if is_shared and source and not is_defined_inside(source, loop):
            continue
        load = producer(source, tt.LOADS) if is_shared else None
        if (
            load is None
            or not early(load)
            or (not isinstance(load, tt.LoadOp) and unfit_for_copy(load, None))
        ):
            late.append(load or allocation)
    return late
