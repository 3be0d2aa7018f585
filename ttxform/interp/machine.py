"""Steps through blocks. What each op does is in `rules/`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.dialects import cf, tt
from ttxform.interp.claims import checking_constancy
from ttxform.interp.memory import Memory
from ttxform.interp.numbers import Value, full
from ttxform.interp.races.watch import Scope, Watch
from ttxform.interp.stops import FalseClaim, Stop, Unsupported
from ttxform.interp.table import ELEMENTWISE, RULES, Function
from ttxform.ir.constants import splat_raw
from ttxform.ir.fields import Arity
from ttxform.ir.op import Op
from ttxform.ir.types import TensorType, dims_of
from ttxform.ir.walk import block_ops
from ttxform.limits import MAX_INTERPRETER_STEPS


@dataclass(frozen=True)
class Options:
    reorder: bool = True
    """Ops that are free to reorder elements do so."""
    check_claims: bool = True
    check_hints: bool = False
    """A false `tt.divisibility` on a scalar is a fault, even if no access relies on it."""
    sum_rounding: str | None = None
    """A rounding mode for dots and float sums, to see how much their last bits matter."""
    races: Scope = Scope.NONE
    max_steps: int = MAX_INTERPRETER_STEPS
    on_value: Callable[[SSAValue, Value], None] | None = None
    """Is shown each result and block argument, possibly compact."""
    on_print: Callable[[str], None] | None = None


class Divergence(Exception):
    """A scalar body was run on many elements at once, and they take different branches."""


class _Code(NamedTuple):
    steps: list[tuple[Operation, Function, tuple[SSAValue, ...], Any]]
    """Each op with its function, its operands, and its one result or else a tuple of them."""
    cost: int
    terminator: Any


@dataclass
class Machine:
    module: Operation
    memory: Memory
    grid: tuple[int, ...]
    options: Options
    program: tuple[int, ...] = (0, 0, 0)
    steps: int = 0
    """Of the current program."""
    reordered: bool = False
    outside_window: dict[Operation, int] = field(default_factory=dict)
    """The AMD buffer ops with a lane that is not masked and yet misses memory, and that lane's offset."""
    calls: list[str] = field(default_factory=list)
    state: dict[Any, Any] = field(default_factory=dict)
    """Whatever a family of rules has to remember, under a key of its own."""
    # Kernels do not recurse, so one table serves all calls.
    values: dict[SSAValue, Value] = field(default_factory=dict)
    _code: dict[Block, _Code] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.functions = tt.functions_of(self.module)
        self.watch = Watch(self.module, self.memory, self.options.races)

    def call(self, name: str, arguments: Sequence[Value]) -> list[Value]:
        if name in self.calls:
            raise Unsupported(f"calls @{name} recursively")
        if name not in self.functions or self.functions[name].body.first_block is None:
            raise Unsupported(f"calls @{name}, which has no body here")
        self.calls.append(name)
        try:
            return self.run(self.functions[name].body, arguments)
        finally:
            self.calls.pop()

    def run(self, region: Region, arguments: Sequence[Value] = ()) -> list[Value]:
        """Returns the operands of the terminator that leaves the region."""
        block, values = region.first_block, self.values
        while block is not None:
            last = self._run_block(block, arguments)
            if not isinstance(last, cf.BranchingOp):
                return [values[operand] for operand in last.operands]
            taken = isinstance(last, cf.BranchOp) or truth(values[last.operands[0]])
            block, passed = last.successors[not taken], last.edges()[not taken].values
            arguments = [values[operand] for operand in passed]
        return []

    def foresee(self, steps: int) -> None:
        """Stops now if so many more steps would be too many."""
        if self.steps + steps > self.options.max_steps:
            raise Unsupported(f"would not finish within {self.options.max_steps:,} steps")

    def _run_block(self, block: Block, arguments: Sequence[Value]) -> Operation:
        code = self._code.get(block) or self._code.setdefault(block, self._compile(block))
        values, show = self.values, self.options.on_value
        self.steps += code.cost
        if self.steps > self.options.max_steps:
            raise Unsupported(f"has not finished after {self.options.max_steps:,} steps")
        values.update(zip(block.args, arguments))
        op = code.terminator
        try:
            for op, function, operands, results in code.steps:  # noqa: B007 (the handlers name the op)
                produced = function(*[values[operand] for operand in operands])
                if type(results) is not tuple:
                    values[results] = produced
                elif results:
                    values.update(zip(results, produced, strict=True))
        except Stop as stop:
            raise stop.at(op) from stop.__cause__
        except (ValueError, TypeError, LookupError, AttributeError) as failure:
            raise Unsupported(f"is used in a way that the interpreter cannot run: {failure}").at(
                op
            ) from failure
        if show is not None:
            for value in (*block.args, *(result for step in code.steps for result in step[0].results)):
                show(value, values[value])
        return code.terminator

    def _compile(self, block: Block) -> _Code:
        *ops, terminator = block_ops(block)
        steps, cost = [], 1
        for op in ops:
            try:
                function = self.watch.watching(op, self._function(op))
            except Stop as stop:
                function = partial(_raise, stop)
            if self.options.check_hints and "tt.divisibility" in op.attributes and _is_scalar(op):
                function = partial(_checking_hint, function, splat_raw(op.attributes["tt.divisibility"]))
            results = op.results[0] if len(op.results) == 1 else tuple(op.results)
            steps.append((op, function, tuple(op.operands), results))
            cost += 1 + sum(prod(dims_of(result.type)) for result in op.results) // 1024
        return _Code(steps, cost, terminator)

    def _function(self, op: Operation) -> Function:
        if op.name in ELEMENTWISE:
            return checking_constancy(self, op, ELEMENTWISE[op.name](op))
        if op.name not in RULES or not isinstance(op, Op):
            raise Unsupported("is an op that the interpreter cannot run")
        rule = RULES[op.name]
        function = _with_groups(op, partial(rule.function, self, op))
        shapes = [value.type.dims if isinstance(value.type, TensorType) else None for value in op.operands]
        if rule.compact or not any(shapes):
            return function
        return lambda *flat: function(
            *[v if dims is None else full(v, dims) for v, dims in zip(flat, shapes)]
        )


def _with_groups(op: Op, function: Function) -> Function:
    """Adapts a rule to flat operands, and to a variadic result that is a single value."""
    picks: list[int | slice | None] = []
    start = 0
    for operand, group in zip(op.operand_fields, op.operand_groups()):
        many = operand.arity is Arity.MANY
        picks.append(slice(start, start + len(group)) if many else start if group else None)
        start += len(group)
    single = len(op.results) == 1

    def grouped(*flat: Value) -> Value:
        produced = function(*[None if pick is None else flat[pick] for pick in picks])
        return produced[0] if single and type(produced) is list else produced

    return grouped


def _is_scalar(op: Operation) -> bool:
    return len(op.results) == 1 and not dims_of(op.results[0].type)


def _checking_hint(function: Function, multiple: int | None, *operands: Value) -> Value:
    result = function(*operands)
    if multiple and isinstance(result, np.integer) and int(result) % multiple:
        raise FalseClaim(f"is hinted to be a multiple of {multiple}, but is {result}")
    return result


def _raise(stop: Stop, *_: Value) -> None:
    raise stop


def truth(condition: Value) -> bool:
    if condition.ndim == 0:
        return bool(condition)
    if condition.all() != condition.any():
        raise Divergence
    return bool(condition.all())
