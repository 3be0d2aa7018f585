"""A new order for the body of a loop, which takes effect only if it keeps every dependence."""

from itertools import combinations

from xdsl.ir import Operation

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.memory import may_alias
from ttxform.dialects import scf, ttg
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.effects import Effect, effects_of, operands_read, operands_written
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.prologue import producers_beside

_COUNTING = (ttg.AsyncCommitGroupOp, ttg.AsyncWaitOp, AssumeOp)
"""Tokens order these, and the waits are counted again afterwards."""


def _buffers(op: Operation, written: bool) -> list:  # pyright: ignore[reportMissingTypeArgument]
    named = operands_written(op) if written else operands_read(op) + operands_written(op)
    return [value for value in named if isinstance(value.type, ttg.MemDescType)]


def _conflict(first: Operation, second: Operation) -> bool:
    """Whether two ops without regions may not change places."""
    for one, other in (first, second), (second, first):
        if effects_of(one) & (Effect.WRITE_GLOBAL | Effect.OTHER) and effects_of(other) & Effect.GLOBAL:
            return True
        if effects_of(one) == Effect.UNKNOWN and effects_of(other) & Effect.SHARED:
            return True
        # A read with a token is of a slot that was waited for, and so is not one that is being filled.
        if isinstance(one, ttg.AsyncCopyGlobalToLocalOp) and getattr(other, "token", None):
            continue
        if any(may_alias(a, b) for a in _buffers(one, True) for b in _buffers(other, False)):
            return True
    return False


def _accesses(op: Operation) -> list[Operation]:
    inner = (op, *nested_ops(op))
    return [x for x in inner if not x.regions and effects_of(x) and not isinstance(x, _COUNTING)]


class Order:
    """Ops are put one after another at a cursor. They may be of the body, or new."""

    def __init__(self, loop: scf.ForOp) -> None:
        self.loop, self.old = loop, block_ops(loop.body)
        self.ops, self.cursor = list(self.old), self.old[0]
        self.parts: dict[Operation, list[Operation]] = {}
        """For each op that leaves the body, the new ones that do its work."""

    def go_after(self, op: Operation) -> None:
        self.cursor = op

    def put_before(self, following: Operation, *ops: Operation) -> None:
        for op in ops:
            self.ops.insert(self.ops.index(following), op)

    def put(self, *ops: Operation) -> None:
        for op in ops:
            if op is not self.cursor:
                if op in self.ops:
                    self.ops.remove(op)
                self.ops.insert(self.ops.index(self.cursor) + 1, op)
                self.cursor = op

    def pull(self, op: Operation) -> None:
        """Puts `op`, after those of its producers that stand below the cursor."""
        below = set(self.ops[self.ops.index(self.cursor) + 1 :])
        self.put(*inputs_first([op], lambda user: [x for x in producers_beside(user) if x in below]))

    def replace(self, op: Operation, parts: list[Operation]) -> None:
        """The last part gives the results of `op`. The parts still have to be put."""
        self.parts[op] = parts

    def _is_sound(self, ops: list[Operation]) -> bool:
        position = {op: number for number, op in enumerate(ops)}
        position |= {op: position[parts[-1]] for op, parts in self.parts.items()}
        for op in ops:
            owners = (operand.owner for user in (op, *nested_ops(op)) for operand in user.operands)
            if any(position.get(owner, -1) >= position[op] for owner in owners):  # pyright: ignore
                return False
        for first, second in combinations(filter(effects_of, self.old), 2):
            begins = min(position[part] for part in self.parts.get(second, [second]))
            if begins < position[first] and any(
                _conflict(a, b) for a in _accesses(first) for b in _accesses(second)
            ):
                return False
        return True

    def commit(self) -> bool:
        """Rearranges the body and returns True, or else discards the new ops."""
        ops, rewriter = [op for op in self.ops if op not in self.parts], Rewriter(self.loop)
        if not self._is_sound(ops):
            for op in ops:
                if op.parent is None:
                    op.drop_all_references()
            return False
        end = ops.pop()
        rewriter.before(end).location = self.loop.location if end.location is UNKNOWN else end.location
        for op in ops:
            rewriter.insert(op) if op.parent is None else rewriter.move_before(op, end)
        for op in reversed(self.old):
            if op in self.parts:
                rewriter.replace_with(op, *self.parts[op][-1].results)
        return True
