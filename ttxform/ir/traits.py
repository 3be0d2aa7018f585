"""What passes may ask about any op, with `op.has_trait(...)`. Effects are in `effects.py`."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.ir import Attribute, Operation
from xdsl.traits import (
    Commutative,
    ConstantLike,
    IsolatedFromAbove,
    IsTerminator,
    NoMemoryEffect,
    NoTerminator,
    OpTrait,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
)
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.types import TensorType, dims_of, element_type
from ttxform.ir.values import types_of

__all__ = [
    "Commutative",
    "ConstantLike",
    "IsTerminator",
    "IsolatedFromAbove",
    "NoMemoryEffect",
    "NoTerminator",
    "Pure",
    "RecursiveMemoryEffect",
    "RecursivelySpeculatable",
]


class Checked(OpTrait):
    """A trait whose `verify` our verifier calls. It covers xDSL's structural traits in one walk."""


def _require_alike(op: Operation, what: str, key: Callable[[Attribute], object], tensors_only: bool) -> None:
    types = types_of((*op.operands, *op.results))
    if tensors_only:
        types = [given for given in types if isinstance(given, TensorType)]
    for other in types[1:]:
        if key(other) != key(types[0]):
            raise VerifyException(
                f"needs one {what} for operands and results, but has {types[0]} and {other}"
            )


class SameType(Checked):
    def verify(self, op: Operation) -> None:
        _require_alike(op, "type", lambda given: given, tensors_only=False)


class SameShape(Checked):
    def verify(self, op: Operation) -> None:
        _require_alike(op, "shape", dims_of, tensors_only=False)


class SameElementType(Checked):
    def verify(self, op: Operation) -> None:
        _require_alike(op, "element type", element_type, tensors_only=False)


class SameEncoding(Checked):
    """All tensor operands and results have one encoding, which a pass may change for all at once."""

    def verify(self, op: Operation) -> None:
        _require_alike(op, "encoding", lambda given: getattr(given, "encoding", None), tensors_only=True)


class Elementwise(SameEncoding):
    """Each result element depends only on the operand elements at its position, and on scalars."""

    def verify(self, op: Operation) -> None:
        _require_alike(op, "shape", dims_of, tensors_only=True)
        tensor_in = any(isinstance(operand.type, TensorType) for operand in op.operands)
        if op.operands and any(isinstance(result.type, TensorType) != tensor_in for result in op.results):
            raise VerifyException("gives tensors exactly when it takes one")
        super().verify(op)


class View(OpTrait):
    """The results hold the operands' elements, rearranged or repeated: no arithmetic, no memory."""


class SharedMemoryDot(OpTrait):
    """A matrix instruction that can read its first two operands straight from shared memory."""


class LayoutDependent(OpTrait):
    """The op's method `depends_on_layout()` tells whether another encoding may give other values.

    Such an op may change its encoding, but must not exist twice.
    """


class SingleBlock(Checked):
    """No region has more than one block."""

    def verify(self, op: Operation) -> None:
        if any(region.first_block is not region.last_block for region in op.regions):
            raise VerifyException("allows only one block in a region")


@dataclass(frozen=True, init=False)
class Within(Checked):
    """The op stands directly in an op with one of these names."""

    parents: tuple[str, ...]

    def __init__(self, *parents: str) -> None:
        object.__setattr__(self, "parents", parents)

    def verify(self, op: Operation) -> None:
        parent = op.parent_op()
        if parent is None or parent.name not in self.parents:
            raise VerifyException(f"must stand directly in {' or '.join(self.parents)}")
