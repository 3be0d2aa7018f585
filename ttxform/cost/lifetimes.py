"""When each buffer in shared or tensor memory is live, as Triton's allocators see it.

They run on blocks and branches, not on loops, and keep one interval for each buffer: from the first op at
which it or a view of it is live to the last. Ops are numbered with each one after its regions.

Before that, blocks that are alike and lead to the same place are merged. Where both arms of a conditional
end with the same ops, such as the deallocations after a pipelined loop, their buffers are then live at once.
"""

from itertools import takewhile
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.analysis.origins import defined_values
from ttxform.dialects import scf, ttg
from ttxform.ir.walk import ancestors, block_ops, nested_ops

_CONTROL_FLOW = (scf.LoopOp, scf.IfOp)


class Interval(NamedTuple):
    start: int
    end: int
    """One past the last op."""

    def meets(self, other: "Interval") -> bool:
        return self.start < other.end and other.start < self.end


class Lifetimes:
    def __init__(self, function: Operation) -> None:
        self.ops = nested_ops(function, parents_first=False)
        self._twins: dict[Operation, Operation] = {}
        """For an op of a block that is merged away, the first op of the block that takes its place."""
        self._passed: dict[Operation, Operation] = {}
        """For an op that moves up to a merged block, the conditional whose arms it passes."""
        views = [value for value in defined_values(self.ops) if isinstance(value.type, ttg.MemDescType)]
        for op in [op for op in self.ops if isinstance(op, scf.IfOp)] if views else ():
            self._merge_tails(op)
        self._number = {op: n for n, op in enumerate(self.ops)}
        self.buffers: dict[SSAValue, Interval] = {}
        """For the result of each allocation."""
        for view in views:
            self._extend(view)

    def at(self, op: Operation) -> Interval:
        return Interval(self._number[op], self._number[op] + 1)

    def _merge_tails(self, conditional: scf.IfOp) -> None:
        tails = _tails(conditional)
        outlines = [_outline(tail) for tail in tails]
        for tail, outline in zip(tails, outlines):
            if outline and (first := tails[outlines.index(outline)]) is not tail:
                self._twins |= dict.fromkeys(tail, first[0])
        if len(tails) > 1 and all(tail[0] in self._twins for tail in tails[1:]) and conditional.parent:
            # One way is left to what follows, which so becomes part of the merged block.
            later = block_ops(conditional.parent)
            following = takewhile(_is_straight, later[later.index(conditional) + 1 : -1])
            moved = {inner: conditional for op in following for inner in (*nested_ops(op, False), op)}
            self._passed |= moved
            self.ops = [op for op in self.ops if op not in moved]
            place = self.ops.index(tails[0][-1]) + 1
            self.ops[place:place] = moved

    def _extend(self, view: SSAValue) -> None:
        owner = view.owner
        points = [self._first(owner) if isinstance(owner, Block) else self._number[owner]]
        home = owner if isinstance(owner, Block) else owner.parent
        for user in (use.operation for use in view.uses):
            points += self._needed_at(user, home)
            if user in self._twins and owner not in self._twins:
                points.append(self._number[self._twins[user]])
            if user in self._passed and owner not in self._passed:
                points.append(self._number[self._passed[user]])
        for origin in bases(view):
            start, end = self.buffers.get(origin, (points[0], 0))
            self.buffers[origin] = Interval(min(start, *points), max(end, max(points) + 1))

    def _first(self, block: Block) -> int:
        op = block.first_op
        while op is not None and op.regions and (inner := op.regions[0].first_block) and inner.first_op:
            op = inner.first_op
        return 0 if op is None else self._number[op]

    def _needed_at(self, user: Operation, home: Block | None) -> list[int]:
        """A loop takes its first values before it starts, and needs what it uses from outside to its end."""
        points = [self._first(user.regions[0].block) if isinstance(user, scf.LoopOp) else self._number[user]]
        inner = user
        for outer in ancestors(user):
            if inner.parent is home or home is None:
                break
            if inner.parent_region() is home.parent:
                return points + self._jumps_back(home)
            if not isinstance(outer, scf.IfOp):
                points.append(self._number[outer])
            inner = outer
        return points

    def _jumps_back(self, home: Block) -> list[int]:
        """The ends of the loops of blocks that begin after `home`."""
        after, ends = self._first(home), list[int]()
        for block in home.parent.blocks if home.parent else ():
            for jump in block_ops(block)[-1:]:
                here = self._number[jump]
                ends += [here for target in jump.successors if after < self._first(target) <= here]
        return ends


def _is_straight(op: Operation) -> bool:
    return not isinstance(op, _CONTROL_FLOW)


def _tails(conditional: scf.IfOp) -> list[list[Operation]]:
    """The ops of each block that will lead to the end of the conditional."""
    tails: list[list[Operation]] = []
    for block in (region.first_block for region in conditional.regions):
        if block is None:
            return []
        tail = list(takewhile(_is_straight, reversed(block_ops(block))))[::-1]
        inner = tail[0].prev_op
        tails += _tails(inner) if len(tail) == 1 and isinstance(inner, scf.IfOp) else [tail]
    return tails


def _outline(tail: list[Operation]) -> list[object] | None:
    """Equal for blocks that differ only in the values that they take from outside; None if unmergeable."""
    if len(tail) == 1 or any(op.regions for op in tail):
        return None
    own: dict[SSAValue, int] = {
        result: n for n, result in enumerate(result for op in tail for result in op.results)
    }
    return [
        (op.name, op.properties, op.attributes, op.result_types, [own.get(x, x.type) for x in op.operands])
        for op in tail
    ]
