"""What passes may ask about any op, with `op.has_trait(...)`. Effects are in `effects.py`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.ir import Attribute, Operation, SSAValue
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


@dataclass(frozen=True)
class MovesElements(OpTrait):
    """Each element of a result is an element of an operand: no arithmetic, no memory."""

    operands: int | None = None
    """How many of the first operands give elements, if the others are indices."""


class View(MovesElements):
    """Gives tensors another shape, with layouts in which no data moves between threads."""


class Rearranges(MovesElements):
    """Makes one tensor of the elements of its only operand."""


class Spreads(Rearranges):
    """Repeats elements without moving them against each other."""


class ConvertsLayout(Rearranges):
    """Changes only the encoding."""


class UnpacksNibbles(OpTrait):
    """Makes two elements, along its `axis`, of each byte of its first operand. A second one scales them."""


class SharesScales(OpTrait):
    """Its second operand scales the first, but neighbouring registers all get the first one's scale."""


def moved_elements(op: Operation) -> Sequence[SSAValue]:
    """The operands whose elements `op` only repeats or moves; none for other ops."""
    trait = op.get_trait(MovesElements)
    return () if trait is None else op.operands[: trait.operands]


def producer_with(value: SSAValue, *traits: type[OpTrait]) -> Operation | None:
    """The op that defines `value`, if it has one of these traits."""
    op = getattr(value, "op", None)
    return op if op is not None and any([op.get_trait(trait) is not None for trait in traits]) else None


class Dot(OpTrait):
    """A matrix multiplication, at any level."""


class SharedMemoryDot(Dot):
    """A matrix instruction that can read its first two operands straight from shared memory."""


class WarpGroupDot(SharedMemoryDot):
    """Hopper's `wgmma`, which accumulates in registers."""


class TensorMemoryDot(SharedMemoryDot):
    """Blackwell's `tcgen05.mma`, which accumulates in tensor memory."""


class Allocation(OpTrait):
    """The first result is a new buffer in shared or tensor memory."""


class Atomic(OpTrait):
    """An atomic access to global or shared memory."""


class BufferAccess(OpTrait):
    """Accesses global memory at a tensor of `offsets` from one `ptr`."""


class DescriptorAccess(OpTrait):
    """Accesses a block or rows of global memory through the descriptor `desc`."""


class DirectCopy(OpTrait):
    """Copies elements from their global addresses to shared memory, past the registers."""


@dataclass(frozen=True)
class SharedScratch(OpTrait):
    """The op's lowering borrows this much shared memory, whatever its operands."""

    size: int


class LayoutDependent(OpTrait):
    """The op's method `depends_on_layout()` tells whether another encoding may give other values.

    Such an op may change its encoding, but must not be rematerialized.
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
