"""Folds: simplifications that make no op but a constant. Every driver applies them all.

A fold takes the op and, for each operand, the constant that it is known to hold or None. It tells what
the results equal and changes nothing, so constant propagation can ask it about supposed constants.
A normalizer edits its op in place, and tells whether it did. Both are in `rewrite/folds/`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.dialects.arith import ConstantOp
from ttxform.dialects.intrinsics import POISON, PoisonOp
from ttxform.ir.traits import Commutative

Constant = Attribute | None
Folded = SSAValue | Attribute | list[SSAValue] | None
FoldT = TypeVar("FoldT", bound=Callable[..., Folded])
Normalizer = Callable[[Any], bool]

_FOLDS: dict[type, Callable[..., Folded]] = {}
_NORMALIZERS: dict[type, Normalizer] = {}
_DIALECT_FILES = {
    "arith": ("integers", "floats", "casts", "comparisons"),
    "math": ("functions",),
    "scf": ("scf",),
    "tt": ("tt",),
    "ttg": ("ttg",),
}


def folds(*kinds: type) -> Callable[[FoldT], FoldT]:
    def register(function: FoldT) -> FoldT:
        _FOLDS.update(dict.fromkeys(kinds, function))
        return function

    return register


def normalizes(*kinds: type) -> Callable[[Normalizer], Normalizer]:
    def register(function: Normalizer) -> Normalizer:
        _NORMALIZERS.update(dict.fromkeys(kinds, function))
        return function

    return register


def constant_of(value: SSAValue) -> Constant:
    """The attribute of the `arith.constant` or `ub.poison` that defines `value`."""
    op: Any = getattr(value, "op", None)
    kind = type(op)
    return op.properties["value"] if kind is ConstantOp else POISON if kind is PoisonOp else None


def constant_op(constant: Attribute, of: Attribute) -> Operation:
    return PoisonOp.create(result_types=[of]) if constant is POISON else ConstantOp.of(constant)


def _move_constant_right(op: Operation) -> bool:
    a, b = op.operands
    if constant_of(a) is None or constant_of(b) is not None:
        return False
    op.operands[0], op.operands[1] = b, a
    return True


@cache
def folds_of(kind: type[Operation]) -> tuple[Callable[..., Folded] | None, Normalizer | None]:
    for file in _DIALECT_FILES.get(kind.name.partition(".")[0], ()):
        import_module(f"ttxform.rewrite.folds.{file}")
    commutes = kind.has_trait(Commutative, value_if_unregistered=False)
    return _FOLDS.get(kind), _NORMALIZERS.get(kind, _move_constant_right if commutes else None)


def fold(op: Operation, constants: Sequence[Constant] | None = None) -> Sequence[SSAValue | Attribute] | None:
    """What each result of `op` equals, given the constants that its operands hold, or those supposed."""
    function = folds_of(type(op))[0]
    if function is None:
        return None
    folded = function(op, *(map(constant_of, op.operands) if constants is None else constants))
    return folded if folded is None or isinstance(folded, list) else [folded]
