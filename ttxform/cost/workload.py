"""How often each op of a kernel runs: from its constants, from a launch, or else by assumption."""

from collections.abc import Mapping
from typing import NamedTuple

from xdsl.ir import Attribute, Operation, Region, SSAValue

from ttxform.analysis.origins import callers_first
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.analysis.versions import is_fallback
from ttxform.dialects import scf, tt
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.types import is_int
from ttxform.ir.walk import block_ops, find_all

# A loop with unknown bounds is taken to cover this many elements, within these limits on its trips.
_SPAN, _FEWEST_TRIPS, _MOST_TRIPS = 2048, 4, 32
_TRIPS_OF_UNKNOWN_STEP = 16


class Workload(NamedTuple):
    """What is known of a launch. Without a grid, it is taken to fill the GPU many times."""

    grid: tuple[int, ...] | None = None
    arguments: Mapping[int, int] = {}
    """The integer arguments, by position."""
    trips: Mapping[Attribute, int] = {}
    """By the location of a loop. With these, two builds of one kernel do the same work."""


def _given(module: Operation, workload: Workload) -> dict[SSAValue, Interval]:
    """The program in the middle of the grid stands for all."""
    numbers: dict[SSAValue, int] = {}
    for kernel in (function for function in tt.defined_functions(module) if function.is_public):
        known = (x for x in kernel.args if x.index in workload.arguments and is_int(x.type))
        numbers |= {x: workload.arguments[x.index] for x in known}
    for op in find_all(module, (tt.GetProgramIdOp, tt.GetNumProgramsOp)) if workload.grid else ():
        count = (*(workload.grid or ()), 1, 1)["xyz".index(op.axis)]
        numbers[op.result] = count // 2 if isinstance(op, tt.GetProgramIdOp) else count
    return {value: Interval(number, number) for value, number in numbers.items()}


class Runs:
    """`runs[op]` is how often one program runs an op."""

    def __init__(self, module: Operation, workload: Workload) -> None:
        self._workload = workload
        self._ranges = RangeAnalysis(module, given=_given(module, workload))
        self._runs: dict[Operation, float] = {}
        self._calls: dict[str, float] = {}
        self.trips: dict[Operation, int] = {}
        self.assumed: set[Operation] = set()
        """The loops whose trips are not known."""
        functions = tt.defined_functions(module)
        for function in callers_first(functions) or functions:
            self._count(function.body, self._calls.get(function.sym_name, 1))

    def __getitem__(self, op: Operation) -> float:
        return self._runs.get(op, 0)

    def pinned(self) -> Workload:
        """The workload, with the trips that it led to here."""
        trips = {loop.location: count for loop, count in self.trips.items() if loop.location is not UNKNOWN}
        return self._workload._replace(trips=trips)

    def _count(self, region: Region, runs: float) -> None:
        for op in (op for block in region.blocks for op in block_ops(block)):
            self._runs[op] = runs
            if isinstance(op, tt.CallOp):
                self._calls[op.callee] = self._calls.get(op.callee, 0) + runs
            elif isinstance(op, scf.IfOp):
                for arm, share in zip(op.regions, self._shares(op)):
                    self._count(arm, runs * share)
            elif op.regions and not isinstance(op, (tt.CombiningOp, tt.MapElementwiseOp)):
                if isinstance(op, scf.LoopOp):
                    self.trips[op] = self._trips(op)
                for body in op.regions:
                    self._count(body, runs * self.trips.get(op, 1))

    def _shares(self, branch: scf.IfOp) -> list[float]:
        """Unless the condition is known, the arms that hold any work take turns."""
        if (truth := self._ranges.truth(branch.operands[0], branch)) is not None:
            return [truth, not truth]
        firsts = (arm.first_block and arm.first_block.first_op for arm in branch.regions)
        busy = [bool(first and first.next_op and not is_fallback(first)) for first in firsts]
        return [is_busy / max(sum(busy), 1) for is_busy in busy]

    def _trips(self, loop: Operation) -> int:
        most, step = None, None
        if isinstance(loop, scf.ForOp):
            bounds = [self._ranges.at(bound, loop).constant for bound in loop.bounds]
            most, step = self._ranges.trips(loop), bounds[2]
            if most is not None and None not in bounds:
                return most
        self.assumed.add(loop)
        if loop.location in self._workload.trips:
            return self._workload.trips[loop.location]
        trips = min(max(_SPAN // step, _FEWEST_TRIPS), _MOST_TRIPS) if step else _TRIPS_OF_UNKNOWN_STEP
        return trips if most is None else min(trips, most)
