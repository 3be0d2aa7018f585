"""The rewriter that patterns and passes edit IR with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self, cast

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from ttxform.dialects import scf
from ttxform.dialects.arith import ConstantOp
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.foreign import adopt_parts
from ttxform.ir.links import link, move_uses, unlink
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.op import Op
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import dims_of
from ttxform.ir.values import set_type
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.loops import new_for, new_if

Body = Callable[..., Sequence[SSAValue] | SSAValue | None]


class Rewriter(PatternRewriter):
    """xDSL's rewriter, except that new ops get a location and replacements keep hints.

    `Rewriter(op)` inserts before `op`, with its location; passes that need no driver use it alone.
    A change made behind its back must be announced with `notify_op_modified`.
    """

    def __init__(self, anchor: Operation) -> None:
        self.operation_insertion_handler, self.block_creation_handler = [], []
        self.operation_removal_handler, self.operation_modification_handler = [], []
        self.operation_replacement_handler = []
        self.current_operation, self.has_done_action = anchor, False
        self.before(anchor)

    def before(self, op: Operation) -> Self:
        """From now on inserts before `op`, with its location."""
        self._block, self._next, self.location = op.parent, op, op.location
        return self

    def after(self, op: Operation) -> Self:
        self._block, self._next, self.location = op.parent, op.next_op, op.location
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
        if not isinstance(op, Op):
            adopt_parts(op)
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

    def copy_body(self, block: Block, arguments: Sequence[SSAValue] = ()) -> list[SSAValue]:
        """Inserts copies of the ops of `block`, run on `arguments`, and returns what its terminator gives."""
        values: ValueMap = dict(zip(block.args, arguments, strict=True))
        *ops, terminator = block_ops(block)
        self.insert([clone(op, values) for op in ops])
        return [values.get(value, value) for value in terminator.operands]

    def build_for(
        self, lower: SSAValue, upper: SSAValue, step: SSAValue, initial: Sequence[SSAValue], body: Body
    ) -> scf.ForOp:
        """Inserts a loop. `body(counter, *carried)` inserts its ops, and returns the next carried values."""
        loop = self.insert(new_for(lower, upper, step, initial))
        self._fill(loop.yield_op, body, loop.body.args)
        return loop

    def build_if(self, condition: SSAValue, then: Body, otherwise: Body | None = None) -> scf.IfOp:
        """Inserts a branch. Each function inserts the ops of an arm, and returns that arm's results."""
        branch = self.insert(new_if(condition, with_else=otherwise is not None))
        for end, arm in zip(branch.yields, filter(None, (then, otherwise))):
            self._fill(end, arm)
        branch.set_result_types(branch.yields[0].operand_types)
        return branch

    def _fill(self, end: Operation, body: Body, arguments: Sequence[SSAValue] = ()) -> None:
        outside = self._block, self._next, self.location
        self.before(end)
        given = body(*arguments)
        end.operands = [given] if isinstance(given, SSAValue) else given or ()
        self._block, self._next, self.location = outside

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
        self.handle_operation_replacement(op, values)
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
            self._block, self._next = op.parent, op.next_op
        unlink(op)

    def move_before(self, op: Operation, following: Operation) -> None:
        if op is not following:
            self._detach(op)
            link(op, cast(Block, following.parent), following)
            self.notify_op_modified(op)

    def move_after(self, op: Operation, preceding: Operation) -> None:
        if op is not preceding:
            self._detach(op)
            link(op, cast(Block, preceding.parent), preceding.next_op)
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
