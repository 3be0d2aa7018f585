"""When each buffer in shared or tensor memory is live, as Triton's allocators see it.

They run on branches, not on loops, and keep one interval for each buffer: from the first op at which it
or a view of it is live to the last. Ops are numbered with each one after its regions.
"""

from typing import NamedTuple

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.dialects import scf, ttg
from ttxform.ir.walk import ancestors, block_ops, nested_ops


class Interval(NamedTuple):
    start: int
    end: int
    """One past the last op."""

    def meets(self, other: "Interval") -> bool:
        return self.start < other.end and other.start < self.end


class Lifetimes:
    def __init__(self, function: Operation) -> None:
        self.ops = nested_ops(function, parents_first=False)
        self._number = {op: n for n, op in enumerate(self.ops)}
        self.buffers: dict[SSAValue, Interval] = {}
        """For the result of each allocation."""
        for op in self.ops:
            arguments = [arg for region in op.regions for block in region.blocks for arg in block.args]
            for value in (*op.results, *arguments):
                if isinstance(value.type, ttg.MemDescType):
                    self._extend(value)

    def at(self, op: Operation) -> Interval:
        return Interval(self._number[op], self._number[op] + 1)

    def _extend(self, view: SSAValue) -> None:
        points = [self._definition(view)]
        for use in view.uses:
            points += self._needed_at(view, use.operation)
        for origin in bases(view):
            start, end = self.buffers.get(origin, (points[0], 0))
            self.buffers[origin] = Interval(min(start, *points), max(end, max(points) + 1))

    def _first(self, block: Block) -> int:
        op = block.first_op
        while op is not None and op.regions and (inner := op.regions[0].first_block) and inner.first_op:
            op = inner.first_op
        return 0 if op is None else self._number[op]

    def _definition(self, view: SSAValue) -> int:
        return self._first(view.block) if isinstance(view, BlockArgument) else self._number[view.owner]

    def _needed_at(self, view: SSAValue, user: Operation) -> list[int]:
        home = view.owner if isinstance(view.owner, Block) else view.owner.parent
        # A loop takes its first values before it starts, and needs what it uses from outside to its end.
        starts_loop = isinstance(user, scf.LoopOp)
        points = [self._first(user.regions[0].block) if starts_loop else self._number[user]]
        inner = user
        for outer in ancestors(user):
            if inner.parent is home:
                break
            if (region := inner.parent_region()) and home and region is home.parent:
                # Between blocks there may be a way back, so it lasts to the last block that jumps back.
                return points + self._back_edges(home)
            if not isinstance(outer, scf.IfOp):
                points.append(self._number[outer])
            inner = outer
        return points

    def _back_edges(self, home: Block) -> list[int]:
        after, ends = self._first(home), list[int]()
        for block in home.parent.blocks if home.parent else ():
            for jump in block_ops(block)[-1:]:
                here = self._number[jump]
                ends += [here for target in jump.successors if after < self._first(target) <= here]
        return ends
