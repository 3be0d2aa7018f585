"""Which ops are linked by values, in either direction and at any distance."""

from functools import cached_property

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.ir.traits import IsolatedFromAbove
from ttxform.ir.values import defining_op
from ttxform.ir.walk import nested_ops


class Connectivity:
    """Ops that share a value form a group. A group also reaches the groups nested in its ops.

    A loop's arguments link their users to the loop. A function's arguments link nothing.
    """

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._reached: dict[Operation, dict[Operation, None]] = {}

    @cached_property
    def _leaders(self) -> dict[Operation, Operation]:
        leaders = {op: op for op in nested_ops(self._root)}

        def leader(op: Operation) -> Operation:
            while leaders[op] is not op:
                leaders[op] = leaders[leaders[op]]
                op = leaders[op]
            return op

        for op in leaders:
            for operand in op.operands:
                source = defining_op(operand)
                if source in leaders and (source is operand.owner or not source.has_trait(IsolatedFromAbove)):
                    leaders[leader(op)] = leader(source)
        return {op: leader(op) for op in leaders}

    @cached_property
    def _nested(self) -> dict[Operation, set[Operation]]:
        nested: dict[Operation, set[Operation]] = {}
        for op, leader in self._leaders.items():
            if (parent := op.parent_op()) and parent in self._leaders:
                nested.setdefault(self._leaders[parent], set()).add(leader)
        return nested

    def reaches(self, start: Operation, end: Operation) -> bool:
        first = self._leaders[start]
        if first not in self._reached:
            self._reached[first] = reachable([first], lambda group: self._nested.get(group, ()))
        return self._leaders[end] in self._reached[first]
