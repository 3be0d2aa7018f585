"""What types an operand or result may have."""

from collections.abc import Callable
from typing import NamedTuple

from xdsl.ir import Attribute

from ttxform.ir.attribute import Interned
from ttxform.ir.attribute_writer import show
from ttxform.ir.types import TensorType, element_type, i1, i32, i64, index, is_float, is_int


class Constraint(NamedTuple):
    description: str
    allows: Callable[[Attribute], bool]
    only: Attribute | None = None
    """The one type allowed, which the syntax may then leave out."""
    kind: type[Interned] | None = None
    """The one class allowed, whose name the syntax leaves out unless it says `qualified`."""


def exactly(only: Attribute) -> Constraint:
    return Constraint(show(only), lambda given: given == only, only=only)


def instance_of(kind: type[Interned]) -> Constraint:
    return Constraint(kind.spelling(), lambda given: isinstance(given, kind), kind=kind)


def any_of(*options: Constraint) -> Constraint:
    description = " or ".join(option.description for option in options)
    return Constraint(description, lambda given: any(option.allows(given) for option in options))


def tensor_of(element: Constraint) -> Constraint:
    return Constraint(
        f"a tensor of {element.description}",
        lambda given: isinstance(given, TensorType) and element.allows(given.element_type),
    )


def like(element: Constraint) -> Constraint:
    """The scalar, or a tensor of it."""
    return Constraint(
        f"{element.description} (scalar or tensor)", lambda given: element.allows(element_type(given))
    )


ANY = Constraint("any type", lambda _: True)
TENSOR = Constraint("a tensor", lambda given: isinstance(given, TensorType))
INT = Constraint("integer", lambda given: is_int(given) and given.signedness.data.name == "SIGNLESS")
FLOAT = Constraint("float", is_float)
I1, I32, I64, INDEX = exactly(i1), exactly(i32), exactly(i64), exactly(index)
BOOL_LIKE, INT_LIKE, FLOAT_LIKE = like(I1), like(INT), like(FLOAT)
INT_OR_INDEX_LIKE = like(any_of(INT, INDEX))
