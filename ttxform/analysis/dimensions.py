"""Which dimensions of which tensors run over the same positions, and so share one extent."""

from __future__ import annotations

from dataclasses import dataclass, field

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.origins import defined_values
from ttxform.dialects import arith, tt
from ttxform.ir.constants import splat_raw
from ttxform.ir.control_flow import edges_from, sources
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import dims_of
from ttxform.ir.walk import nested_ops

Dimension = tuple[SSAValue, int]


@dataclass(eq=False)
class DimensionGroup:
    members: list[Dimension] = field(default_factory=list)
    mixed: bool = False
    """Some op combines or moves elements along it, or is not understood."""

    @property
    def extent(self) -> int:
        value, dim = self.members[0]
        return dims_of(value.type)[dim]

    def dims_in(self, value: SSAValue) -> list[int]:
        return [dim for member, dim in self.members if member is value]


class DimensionGroups:
    """For a function of TTIR. Along a group that is not mixed, each position is computed on its own."""

    def __init__(self, function: tt.FuncOp) -> None:
        self._groups: dict[Dimension, DimensionGroup] = {}
        self._mix([argument for block in function.body.blocks for argument in block.args])
        for op in nested_ops(function):
            self._visit(op)

    def __getitem__(self, dimension: Dimension) -> DimensionGroup:
        if (group := self._groups.get(dimension)) is None:
            group = self._groups[dimension] = DimensionGroup([dimension])
        return group

    def _link(self, first: Dimension, second: Dimension) -> None:
        small, large = sorted((self[first], self[second]), key=lambda group: len(group.members))
        if small is not large:
            large.members += small.members
            large.mixed |= small.mixed
            self._groups.update(dict.fromkeys(small.members, large))

    def _link_all(self, values: list[SSAValue]) -> None:
        tensors = [value for value in values if dims_of(value.type)]
        for other in tensors[1:]:
            for dim in range(len(dims_of(other.type))):
                self._link((tensors[0], dim), (other, dim))

    def _mix(self, values: list[SSAValue]) -> None:
        for value in values:
            for dim in range(len(dims_of(value.type))):
                self[value, dim].mixed = True

    def _visit(self, op: Operation) -> None:
        values = [*op.operands, *op.results]
        match op:
            case tt.MakeRangeOp() | tt.SplatOp() | tt.AssertOp():
                pass
            case arith.ConstantOp() if splat_raw(op.value) is not None:
                pass
            case tt.ExpandDimsOp():
                for dim in range(op.src.type.rank):
                    self._link((op.src, dim), (op.result, dim + (dim >= op.axis)))
            case tt.BroadcastOp():
                for dim, (old, new) in enumerate(zip(op.src.type.dims, op.result.type.dims)):
                    if old == new:
                        self._link((op.src, dim), (op.result, dim))
            case tt.TransOp():
                for dim, source in enumerate(op.order):
                    self._link((op.src, source), (op.result, dim))
            case tt.ReduceOp():
                self._link_all(list(op.operands))
                self[op.operands[0], op.axis].mixed = True
                for result in op.results:
                    for dim in range(len(dims_of(result.type))):
                        self._link((op.operands[0], dim + (dim >= op.axis)), (result, dim))
            case _ if edges_from(op) and not op.successors:
                for value in defined_values([op]):
                    self._link_all([value, *sources(value)])
            case tt.PointerAccessOp():
                self._link_all(values)
            case _ if op.has_trait(Elementwise) and not op.regions and getattr(op, "packed_element", 1) == 1:
                self._link_all(values)
            case _:
                self._mix(values)
