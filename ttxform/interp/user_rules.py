"""The meaning of users' own ops."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from xdsl.ir import Attribute, Operation

from ttxform.dialects.registry import is_known_dialect
from ttxform.interp.numbers import Value, dtype_of, full
from ttxform.interp.table import ELEMENTWISE
from ttxform.ir.types import TensorType, is_float, is_int
from ttxform.rewrite.rules import annotated_classes

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def _shaped(value: Value, of: Attribute) -> Value:
    return full(value, of.dims) if isinstance(of, TensorType) else value


def _typed(value: Value, of: Attribute) -> Value:
    if isinstance(of, TensorType) or is_int(of) or is_float(of):
        return _shaped(np.asarray(value).astype(dtype_of(of))[()], of)
    return value


def interpreter_rule(function: FunctionT) -> FunctionT:
    """Registers `def subtract(op: SubOp, a, b): return a - b`, for the class that `op` is annotated with.

    It gets one NumPy value for each operand, and returns the result, or a sequence of them.
    """

    def bound(op: Operation) -> Callable[..., Value]:
        def run(*operands: Value) -> Value:
            produced = function(op, *map(_shaped, operands, op.operand_types))
            if len(op.results) == 1:
                return _typed(produced, op.results[0].type)
            return list(map(_typed, produced or (), op.result_types))

        return run

    for kind in annotated_classes(function):
        if is_known_dialect(kind.name):
            raise ValueError(f"'{kind.name}' is built in: an interpreter rule is for an op of your own")
        ELEMENTWISE[kind.name] = bound
    return function
