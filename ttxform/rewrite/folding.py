"""Folds: simplifications that make no op but a constant. Every driver applies them all."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.rewrite.rules import annotated_classes

Folded = SSAValue | Attribute | Sequence[SSAValue | Attribute] | None
"""What the results equal; the op's own result if it was changed in place; None if nothing applies."""

_FOLDS: dict[type, Callable[[Any], Folded]] = {}


def folds(function: Callable[[Any], Folded]) -> Callable[[Any], Folded]:
    """Registers `def fold_addi(op: AddIOp) -> Folded` for the annotated classes."""
    _FOLDS.update(dict.fromkeys(annotated_classes(function), function))
    return function


def fold(op: Operation) -> Folded:
    function = _FOLDS.get(type(op))
    return function and function(op)
