"""The interpreter's rules, by op name, so that no dialect is loaded for their sake."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ttxform.interp.numbers import Value

Function = Callable[..., Value]
FunctionT = TypeVar("FunctionT", bound=Function)


class Semantics(NamedTuple):
    function: Function
    compact: bool


RULES: dict[str, Semantics] = {}
ELEMENTWISE: dict[str, Callable[[Any], Function]] = {}


def rule(*names: str, compact: bool = False) -> Callable[[FunctionT], FunctionT]:
    """Registers `function(machine, op, *operands)`, which returns the result, or a list of them.

    It gets one argument for each operand field: None for an absent one, a list for a variadic one.
    Tensors come at their full shape, unless the rule can take them `compact`.
    """

    def register(function: FunctionT) -> FunctionT:
        RULES.update(dict.fromkeys(names, Semantics(function, compact)))
        return function

    return register


def elementwise(*names: str) -> Callable[[FunctionT], FunctionT]:
    """Registers `function(op)`, which returns a NumPy function of the operands that broadcasts them."""

    def register(function: FunctionT) -> FunctionT:
        ELEMENTWISE.update(dict.fromkeys(names, function))
        return function

    return register


def plain(functions: dict[str, Function]) -> None:
    """Registers elementwise ops whose meaning does not depend on their types or properties."""
    ELEMENTWISE.update({name: lambda _, known=function: known for name, function in functions.items()})
