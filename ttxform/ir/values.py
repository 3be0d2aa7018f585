"""Leaner forms of xDSL's value containers, and edits to values that keep their identity."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues, Use
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.attribute import PlainChecks

OpT = TypeVar("OpT", bound=Operation)


class Result(OpResult[Any], metaclass=PlainChecks):
    __eq__ = object.__eq__  # pyright: ignore[reportAssignmentType]
    __hash__ = object.__hash__

    def __init__(self, of: Attribute, op: Operation, index: int) -> None:
        self.first_use = self._name = None
        self._type, self.op, self.index = of, op, index

    if not TYPE_CHECKING:
        type = property(attrgetter("_type"))


class Results(SSAValues[Any]):
    __getitem__ = tuple.__getitem__  # pyright: ignore[reportAssignmentType]


class Operands(list[SSAValue]):
    """An op's operands. Assigning to one updates the use lists; to change their number, assign all."""

    __slots__ = ("uses",)
    uses: list[Use]

    def __setitem__(self, index: Any, value: Any) -> None:
        use = self.uses[index]
        self[index].remove_use(use)
        value.add_use(use)
        list.__setitem__(self, index, value)

    def __hash__(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        return hash(tuple(self))


class ForwardValue(SSAValue[Any]):
    """Stands in for a value whose definition comes later in the text."""

    def __init__(self, label: str, offset: int) -> None:
        self._type, self.label, self.offset = None, label, offset

    @property
    def owner(self) -> Operation:
        raise VerifyException("uses a value that is not defined yet")


def set_type(value: SSAValue, new: Attribute) -> None:
    """Retypes a value in place; unlike xDSL's way this keeps its identity and location."""
    value._type = new


def set_name(value: SSAValue, name: str) -> None:
    """Keeps the name as it is; `name_hint` refuses some and cuts a suffix off others."""
    value._name = name


def set_arguments(block: Block, types: Iterable[Attribute]) -> None:
    """Gives a block that has none its arguments."""
    block._args = Block(arg_types=types).args
    for argument in block._args:
        argument.block = block


def append_result(op: Operation, of: Attribute) -> OpResult:
    result = Result(of, op, len(op.results))
    op.results = Results((*op.results, result))
    return result


def erase_results(op: Operation, indices: Collection[int]) -> None:
    """Drops results that have no uses left."""
    op.results = Results([result for result in op.results if result.index not in indices])
    for index, result in enumerate(op.results):
        result.index = index


def users(value: SSAValue) -> list[Operation]:
    """The ops that use `value`, once per use, the most recently added use first."""
    found: list[Operation] = []
    use = value.first_use
    while use is not None:
        found.append(use._operation)
        use = use._next_use
    return found


def is_unused(op: Operation) -> bool:
    for result in op.results:  # noqa: SIM110 (a generator would double the cost of this hot check)
        if result.first_use is not None:
            return False
    return True


def types_of(values: Iterable[SSAValue]) -> list[Attribute]:
    return [value._type for value in values]


def defining_op(value: SSAValue) -> Operation:
    """For a block argument, the op that holds the block."""
    owner = value.owner
    return cast(Operation, owner.parent_op() if isinstance(owner, Block) else owner)


def producer(value: SSAValue | None, kind: type[OpT] | tuple[type[OpT], ...]) -> OpT | None:
    """The op that defines `value`, if it is of that kind."""
    op = getattr(value, "op", None)
    return op if isinstance(op, kind) else None
