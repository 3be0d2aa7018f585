"""Runs the rules over loops, branches and calls, and adds what hints promise."""

from collections.abc import Iterable, Mapping
from functools import cached_property, reduce

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.analysis.addresses.congruence import UNKNOWN, exactly, modulo
from ttxform.analysis.addresses.grid import STILL, Grid, Stride, scattered
from ttxform.analysis.addresses.rules import Signed, grid_rule, pointwise
from ttxform.analysis.axis.hints import HINTS, hint_vector
from ttxform.analysis.axis.info import step_of
from ttxform.analysis.flow import ForwardAnalysis
from ttxform.analysis.graphs import reachable
from ttxform.analysis.origins import Origins, callers_first
from ttxform.analysis.ranges import RangeAnalysis, Sign, Signs
from ttxform.dialects import scf, tt
from ttxform.ir.types import bit_width, dims_of, element_type, is_float
from ttxform.ir.walk import find_all


class AddressAnalysis(ForwardAnalysis[Grid]):
    """`addresses[value]` for each of the `wanted` integers and pointers. Pointers count in bytes."""

    def __init__(self, module: Operation, wanted: Iterable[SSAValue]) -> None:
        super().__init__()
        self._module, self._origins = module, Origins(module)
        self._needed = reachable(wanted, self._inputs)
        functions = find_all(module, tt.FuncOp)
        for function in callers_first(functions) or functions:
            for argument, hints in zip(function.args, function.argument_attributes()):
                if argument in self._needed:
                    self.facts[argument] = _with_hints(self._passed(function, argument), argument, hints)
            self.run(function.body)

    def _inputs(self, value: SSAValue) -> list[SSAValue]:
        """The integers and pointers that `value` is made from. Most of a kernel computes data instead."""
        owner, inputs = value.owner, self._origins.incoming(value)
        if isinstance(owner, Operation):
            inputs += () if owner.regions or isinstance(owner, tt.PointerAccessOp) else owner.operands
        elif loop := scf.loop_counted_by(value):
            inputs += [loop.lowerBound, loop.step]
        return [source for source in inputs if not is_float(element_type(source.type))]

    def _passed(self, function: tt.FuncOp, argument: SSAValue) -> Grid:
        """Joins what the calls pass. In a recursion, one that is not analysed yet passes unknown values."""
        grids = [self[value] for value in self._origins.incoming(argument)]
        if function.is_public or not grids:
            return self.unknown(argument)
        return reduce(lambda first, second: self.join(first, second, argument), grids)

    def unknown(self, value: SSAValue) -> Grid:
        return _fitted(scattered(UNKNOWN, len(dims_of(value.type))), value)

    def join(self, first: Grid, second: Grid, value: SSAValue) -> Grid:
        return first.either(second)

    def induction(self, loop: scf.ForOp) -> Grid:
        return Grid(self[loop.lowerBound].first + self[loop.step].first * UNKNOWN)

    @cached_property
    def _signs(self) -> Signs:
        return Signs(RangeAnalysis(self._module))

    def transfer(self, op: Operation) -> None:
        for result in op.results:
            if result in self._needed:
                grid = self._evaluate(op) if len(op.results) == 1 else None
                grid = self.unknown(result) if grid is None else _fitted(grid, result)
                self._merge(result, _with_hints(grid, result, op.attributes))

    def _evaluate(self, op: Operation) -> Grid | None:
        operands = [self[operand] for operand in op.operands]
        if (
            isinstance(op, Signed)
            and not operands[0].is_uniform
            and self._signs.at(op.operands[0], op) is Sign.UNKNOWN
        ):
            return pointwise(op, UNKNOWN, *operands)
        return grid_rule(op, *operands)


def _fitted(grid: Grid, value: SSAValue) -> Grid:
    return grid.fitted(dims_of(value.type), bit_width(value.type))


def _with_hints(grid: Grid, value: SSAValue, attributes: Mapping[str, Attribute]) -> Grid:
    """Adds what the hints say. Only a run that covers its whole dimension tells a stride."""
    if not attributes:
        return grid
    dims = dims_of(value.type)
    runs, divisors, repeats = (hint_vector(attributes.get(name), len(dims) or 1) for name in HINTS)
    strides = list(grid.strides)
    for dim, extent in enumerate(dims):
        if runs and runs[dim] >= extent > 1 and strides[dim].constant is None:
            strides[dim] = Stride(exactly(step_of(value.type)))
        elif repeats and repeats[dim] >= extent:
            strides[dim] = STILL
    first = grid.first
    for dim, divisor in enumerate(divisors or ()):
        multiple = modulo(0, divisor)
        first = first.sharpened(multiple)
        # It holds at the start of each line along `dim`, and so between lines that run in parallel.
        if dims and strides[dim].even:
            strides = [
                s if axis == dim else Stride(s.size.sharpened(multiple), s.even)
                for axis, s in enumerate(strides)
            ]
    return Grid(first, tuple(strides))
