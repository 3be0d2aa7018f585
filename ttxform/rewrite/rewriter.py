"""The rewriter that patterns and passes edit IR with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self, cast

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from ttxform.dialects.arith import ConstantOp
from ttxform.ir.links import link, move_uses, unlink
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import dims_of
from ttxform.ir.values import set_type
from ttxform.ir.walk import block_ops, nested_ops


class Rewriter(PatternRewriter):
    """xDSL's rewriter, except that new ops get a location and replacements keep hints.

    `Rewriter(op)` inserts before `op`, with its location; passes that need no driver use it alone.
    A change made behind its back must be announced with `notify_op_modified`.
    """

    def __init__(self, anchor: Operation) -> None:
        self.operation_insertion_handler, self.block_creation_handler = [], []
        self.operation_removal_handler, self.operation_modification_handler = [], []
        self.operation_replacement_handler = []
        self._current_operation, self._name_hint, self.has_done_action = anchor, None, False
        self.before(anchor)

    def before(self, op: Operation) -> Self:
        """From now on inserts before `op`, with its location."""
        self._block, self._next, self.location = op.parent, op, op.location
        return self

    def after(self, op: Operation) -> Self:
        self._block, self._next, self.location = op.parent, op._next_op, op.location
        return self

    def at_start(self, block: Block, location: LocationAttr | None = None) -> Self:
        self._block, self._next, self.location = block, block.first_op, location or self.location
        return self

    def at_end(self, block: Block, location: LocationAttr | None = None) -> Self:
        self._block, self._next, self.location = block, None, location or self.location
        return self

    def after_definition(self, value: SSAValue) -> Self:
        """From now on inserts at the first place where `value` exists, keeping the location."""
        owner, location = value.owner, self.location
        self.at_start(owner) if isinstance(owner, Block) else self.after(owner)
        self.location = location
        return self

    @property
    def insertion_point(self) -> InsertPoint:
        return InsertPoint.before(self._next) if self._next else InsertPoint(cast(Block, self._block))

    @insertion_point.setter
    def insertion_point(self, point: InsertPoint) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._block, self._next = point.block, point.insert_before

    def insert(self, op: Any, insertion_point: InsertPoint | None = None) -> Any:
        """Inserts an op or a sequence of ops, and returns it."""
        point = insertion_point
        block, following = (point.block, point.insert_before) if point else (self._block, self._next)
        for new in op if isinstance(op, (list, tuple)) else (op,):
            self._place(new, block, following, self.location)
        return op

    def _place(
        self, op: Operation, block: Block | None, following: Operation | None, location: LocationAttr
    ) -> None:
        if op.location is UNKNOWN:
            for unplaced in (op, *nested_ops(op)) if op.regions else (op,):
                if unplaced.location is UNKNOWN:
                    unplaced.location = location
        link(op, cast(Block, block if following is None else following.parent), following)
        self.has_done_action = True
        self.handle_operation_insertion(op)

    def add(self, op: Operation) -> OpResult[Any]:
        """Inserts `op` and returns its first result."""
        self._place(op, self._block, self._next, self.location)
        return op.results[0]

    def constant(self, of: Attribute, number: float) -> OpResult[Any]:
        """Inserts a scalar or splat constant."""
        return self.add(ConstantOp.number(of, number))

    def replace(
        self,
        op: Operation,
        new_ops: Operation | Sequence[Operation],
        new_results: Sequence[SSAValue | None] | None = None,
        safe_erase: bool = True,
    ) -> None:
        """Puts `new_ops` in the place of `op`. The one that gives its value inherits its attributes."""
        new_ops = (new_ops,) if isinstance(new_ops, Operation) else new_ops
        if new_results is None:
            new_results = new_ops[-1].results if new_ops else ()
        if op.attributes and new_ops and (heir := _heir(op, new_ops, new_results)):
            heir.attributes = op.attributes | heir.attributes
        for new in new_ops:
            self._place(new, op.parent, op, op.location)
        self.replace_with(op, *new_results)

    def replace_with(self, op: Operation, *values: SSAValue | None) -> None:
        """Erases `op`, giving its users `values`, which are in the IR already. Its hints are dropped."""
        if len(values) != len(op.results):
            raise ValueError(
                f"{op.name} has {len(op.results)} results, but is replaced by {len(values)} values"
            )
        for old, new in zip(op.results, values):
            if new is not None:
                self.replace_all_uses_with(old, new)
        self.erase(op)

    def replace_all_uses_with(
        self, from_value: SSAValue, to_value: SSAValue | None, safe_erase: bool = True
    ) -> None:
        if to_value is None:
            from_value.erase(safe_erase)
        elif to_value is not from_value:
            for user in move_uses(from_value, to_value):
                self.notify_op_modified(user)

    def revisit_producers(self, op: Operation) -> None:
        """Announces that `op` is about to lose operands, whose producers may then be dead."""

    def set_operand(self, op: Operation, index: int, value: SSAValue) -> None:
        self.revisit_producers(op)
        op.operands[index] = value
        self.notify_op_modified(op)

    def replace_value_with_new_type(self, val: SSAValue, new_type: Attribute) -> SSAValue:
        set_type(val, new_type)
        self.has_done_action = True
        for op in (val.owner, *(use.operation for use in val.uses)):
            if isinstance(op, Operation):
                self.notify_op_modified(op)
        return val

    def erase(self, op: Operation, safe_erase: bool = True) -> None:
        for result in op.results:
            if result.first_use is not None:
                if safe_erase:
                    raise ValueError(
                        f"{op.name} is erased, but {result.first_use.operation.name} still uses it"
                    )
                result.erase(safe_erase=False)
        self.has_done_action = True
        self.handle_operation_removal(op)
        self._detach(op)
        op.drop_all_references()

    def _detach(self, op: Operation) -> None:
        if op is self._next:
            self._block, self._next = op.parent, op._next_op
        unlink(op)

    def move_before(self, op: Operation, following: Operation) -> None:
        if op is not following:
            self._detach(op)
            link(op, cast(Block, following.parent), following)
            self.notify_op_modified(op)

    def move_after(self, op: Operation, preceding: Operation) -> None:
        if op is not preceding:
            self._detach(op)
            link(op, cast(Block, preceding.parent), preceding._next_op)
            self.notify_op_modified(op)

    def inline_body(
        self, block: Block, following: Operation, arguments: Sequence[SSAValue] = ()
    ) -> list[SSAValue]:
        """Moves the ops of `block` before `following`, and returns what its terminator gave."""
        for argument, value in zip(block.args, arguments, strict=True):
            self.replace_all_uses_with(argument, value)
        *ops, terminator = block_ops(block)
        for op in ops:
            self.move_before(op, following)
        values = list(terminator.operands)
        self.erase(terminator)
        return values


def _heir(op: Operation, new_ops: Sequence[Operation], values: Sequence[SSAValue | None]) -> Operation | None:
    """The new op that stands for `op`. Hints describe a shape, and would only keep constants apart."""
    if not op.results:
        return new_ops[-1] if type(new_ops[-1]) is type(op) else None
    value = values[0]
    if value is None or value.owner not in new_ops or dims_of(value.type) != dims_of(op.results[0].type):
        return None
    heir = cast(Operation, value.owner)
    return None if heir.has_trait(ConstantLike) else heir
