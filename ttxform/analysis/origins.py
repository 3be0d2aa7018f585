"""Where a handle, such as a tensor descriptor, can have been made: across control flow and calls."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from xdsl.ir import Block, Operation, OpResult, SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.concurrency import ForwardsOperands
from ttxform.ir.control_flow import sources
from ttxform.ir.walk import find_all, nested_ops


def defined_values(ops: Iterable[Operation]) -> list[SSAValue]:
    """The results of `ops`, and the arguments of their blocks."""
    values: list[SSAValue] = []
    for op in ops:
        values += op.results
        for region in op.regions:
            values += [argument for block in region.blocks for argument in block.args]
    return values


def handed_over(value: SSAValue) -> Sequence[SSAValue]:
    """The values of which `value` is one, unchanged: through control flow, `select`, captures and waits."""
    owner = value.owner
    if isinstance(owner, arith.SelectOp):
        return [owner.true_value, owner.false_value]
    if isinstance(value, OpResult) and value.op.has_trait(ForwardsOperands):
        return [value.op.operands[value.index]]
    return sources(value)


class Origins:
    """Follows values back through loops, branches, selects and calls within `root`."""

    def __init__(self, root: Operation) -> None:
        self._functions: dict[str, tt.FuncOp] = {}
        self._calls: dict[str, list[tt.CallOp]] = {}
        for op in nested_ops(root):
            if isinstance(op, tt.FuncOp):
                self._functions[op.sym_name] = op
            elif isinstance(op, tt.CallOp):
                self._calls.setdefault(op.callee, []).append(op)

    def incoming(self, value: SSAValue) -> list[SSAValue]:
        """The values that `value` may be a copy of; none if it is computed, or comes from the host."""
        owner, index = value.owner, getattr(value, "index", 0)
        if isinstance(owner, tt.CallOp):
            callee = self._functions.get(owner.callee)
            return [end.operands[index] for end in callee.returns()] if callee else []
        if isinstance(owner, Block) and owner.parent and owner is owner.parent.first_block:
            parent = owner.parent_op()
            if isinstance(parent, tt.FuncOp):
                return [call.operands[index] for call in self._calls.get(parent.sym_name, ())]
        return list(handed_over(value))

    def history(self, value: SSAValue) -> list[SSAValue]:
        """`value`, and all that it may be a copy of."""
        found, seen = [value], {value}
        for current in found:
            for source in self.incoming(current):
                if source not in seen:
                    seen.add(source)
                    found.append(source)
        return found

    def of(self, value: SSAValue) -> list[SSAValue]:
        """The values at which the history of `value` starts. Poison is left out."""
        return [
            start
            for start in self.history(value)
            if is_kernel_argument(start) or not (self.incoming(start) or isinstance(start.owner, PoisonOp))
        ]

    def families(self, values: Iterable[SSAValue]) -> list[list[SSAValue]]:
        """Groups values so that each is with all that it may be a copy of."""
        neighbours: dict[SSAValue, list[SSAValue]] = {value: [] for value in values}
        for value in list(neighbours):
            for source in self.incoming(value):
                neighbours[value].append(source)
                neighbours.setdefault(source, []).append(value)
        families = []
        for start in list(neighbours):
            family, pending = [], [start]
            while pending:
                if (others := neighbours.pop(current := pending.pop(), None)) is not None:
                    family.append(current)
                    pending += others
            if family:
                families.append(family)
        return families


class AdvancingOrigins(Origins):
    """Also follows a block pointer back through each `tt.advance`."""

    def incoming(self, value: SSAValue) -> list[SSAValue]:
        return [value.owner.ptr] if isinstance(value.owner, tt.AdvanceOp) else super().incoming(value)


def is_kernel_argument(value: SSAValue) -> bool:
    owner = value.owner
    function = owner.parent_op() if isinstance(owner, Block) else None
    return isinstance(function, tt.FuncOp) and function.is_public and owner is function.body.first_block


def callers_first(functions: list[tt.FuncOp]) -> list[tt.FuncOp] | None:
    """Sorts functions before their callees; None if one calls itself, directly or not."""
    callers: dict[str, list[str]] = {function.sym_name: [] for function in functions}
    for function in functions:
        for call in find_all(function, tt.CallOp):
            callers.setdefault(call.callee, []).append(function.sym_name)
    try:
        order = {name: index for index, name in enumerate(TopologicalSorter(callers).static_order())}
    except CycleError:
        return None
    return sorted(functions, key=lambda function: order[function.sym_name])
