"""An op's named operands, results, regions and successors.

The declarations read like xDSL's, and `Op.get_irdl_definition` turns them into its definition on
demand; doing that for every op at start-up, and its accessors, would cost more than most passes.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.ir import Attribute, Block, OpResult, Region, SSAValue

from ttxform.ir.attribute import Interned
from ttxform.ir.constraints import ANY, TENSOR, Constraint, instance_of
from ttxform.ir.types import TensorType
from ttxform.ir.values import Results

if TYPE_CHECKING:
    from ttxform.ir.op import Op

TypeT = TypeVar("TypeT", bound=Interned)

OPERAND_SEGMENTS = "operandSegmentSizes"
RESULT_SEGMENTS = "resultSegmentSizes"


class Arity(Enum):
    ONE = 1
    OPTIONAL = 2
    MANY = 3


class ValueField:
    """A named operand or result, or a group of them."""

    name: str
    index: int
    """Among the op's operand fields, or its result fields."""
    fixed: bool
    """No group of varying size comes before it, so it sits at `index`."""

    def __init__(self, constraint: Constraint, arity: Arity) -> None:
        self.constraint, self.arity = constraint, arity

    def unpack(self, group: Sequence[Any]) -> Any:
        if self.arity is Arity.MANY:
            return Results(group)
        return group[0] if group else None


class OperandField(ValueField):
    def __get__(self, op: Op | None, _: object = None) -> Any:
        if op is None:
            return self
        if self.fixed:
            return op._operands[self.index]
        return self.unpack(op.operand_groups()[self.index])

    def __set__(self, op: Op, value: Any) -> None:
        if self.fixed:
            op.operands[self.index] = value
            return
        groups = op.operand_groups()
        groups[self.index] = list(value) if self.arity is Arity.MANY else [] if value is None else [value]
        op.set_operand_groups(groups)


class ResultField(ValueField):
    def __get__(self, op: Op | None, _: object = None) -> Any:
        if op is None:
            return self
        if self.fixed:
            return op.results[self.index]
        return self.unpack(op.result_groups()[self.index])


class RegionField:
    name: str
    index: int

    def __init__(self, many: bool) -> None:
        self.many = many

    def __get__(self, op: Op | None, _: object = None) -> Any:
        if op is None:
            return self
        return op.regions[self.index :] if self.many else op.regions[self.index]


class SuccessorField:
    name: str
    index: int

    def __get__(self, op: Op | None, _: object = None) -> Any:
        return self if op is None else op._successors[self.index]


def _field(field: object) -> Any:
    return field


def operand_def(constraint: Constraint = ANY) -> SSAValue:
    return _field(OperandField(constraint, Arity.ONE))


def opt_operand_def(constraint: Constraint = ANY) -> SSAValue | None:
    return _field(OperandField(constraint, Arity.OPTIONAL))


def var_operand_def(constraint: Constraint = ANY) -> tuple[SSAValue, ...]:
    return _field(OperandField(constraint, Arity.MANY))


def tensor_operand(constraint: Constraint = TENSOR) -> SSAValue[TensorType]:
    return _field(OperandField(constraint, Arity.ONE))


def var_tensor_operand(constraint: Constraint = TENSOR) -> tuple[SSAValue[TensorType], ...]:
    return _field(OperandField(constraint, Arity.MANY))


def typed_operand(kind: type[TypeT]) -> SSAValue[TypeT]:
    return _field(OperandField(instance_of(kind), Arity.ONE))


def result_def(constraint: Constraint = ANY) -> OpResult:
    return _field(ResultField(constraint, Arity.ONE))


def opt_result_def(constraint: Constraint = ANY) -> OpResult | None:
    return _field(ResultField(constraint, Arity.OPTIONAL))


def var_result_def(constraint: Constraint = ANY) -> tuple[OpResult[Attribute], ...]:
    return _field(ResultField(constraint, Arity.MANY))


def tensor_result(constraint: Constraint = TENSOR) -> OpResult[TensorType]:
    return _field(ResultField(constraint, Arity.ONE))


def typed_result(kind: type[TypeT]) -> OpResult[TypeT]:
    return _field(ResultField(instance_of(kind), Arity.ONE))


def region_def() -> Region:
    return _field(RegionField(many=False))


def var_region_def() -> tuple[Region, ...]:
    return _field(RegionField(many=True))


def successor_def() -> Block:
    return _field(SuccessorField())
