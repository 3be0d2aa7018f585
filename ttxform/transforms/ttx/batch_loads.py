"""Starts the loads of several iterations at once.

A loop that loads a little, waits and computes leaves the memory system idle unless many programs share
the multiprocessor. Here each trip of the new loop first issues the loads of up to eight old iterations,
then runs those iterations. If the loop also stores, the addresses are bounded at run time; where they
might overlap, each trip runs just one iteration.
"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.axis.info import step_of
from ttxform.analysis.induction import slope_of
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.effects import effects_of
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.loops import new_for, new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.lookahead import (
    advanced,
    compute,
    held_elements,
    innermost_loops,
    load_registers,
    only_if,
    predictable_loads,
)
from ttxform.transforms.ttx.versions import all_of, functions_with_bodies

_MAX_BATCH = 8


def _ends_before(first: Bounds, earlier: SSAValue, second: Bounds, later: SSAValue) -> SSAValue:
    """Whether all bytes at the pointers `earlier` lie below those at `later`."""
    before, after = first.of(earlier), second.of(later)
    end = first.combine(arith.AddIOp, before.high, first.constant(step_of(earlier.type)))
    try:
        return all_of(first.rewriter, before.needs + after.needs + first.compare("sle", end, after.low))
    except UnboundedError:
        return first.rewriter.add(arith.CmpIOp(end.value, end.value, predicate="ne"))


def _independent(
    loop: scf.ForOp, loads: list[tt.LoadOp], stores: list[tt.StoreOp], ranges: RangeAnalysis
) -> list[SSAValue]:
    """Conditions under which no store can change what a later load reads."""
    whole, tests = Bounds(loop, ranges), []
    order = {op: index for index, op in enumerate(block_ops(loop.body))}
    for load in loads:
        for store in stores:
            if load.ptr is store.ptr:
                # An update in place is safe if each iteration has moved past the one before.
                if slope_of(load.ptr, loop) is None or order.get(store, -1) < order[load]:
                    raise UnboundedError
                first, second = (Bounds(loop, ranges, {loop: number}) for number in (0, 1))
                tests.append(_ends_before(first, load.ptr, second, load.ptr))
            else:
                pairs = ((load.ptr, store.ptr), (store.ptr, load.ptr))
                tests.append(
                    whole.rewriter.add(arith.OrIOp(*[_ends_before(whole, a, whole, b) for a, b in pairs]))
                )
    return tests


def _run_iteration(rewriter: Rewriter, loop: scf.ForOp, values: ValueMap) -> list[SSAValue]:
    for op in block_ops(loop.body)[:-1]:
        if not (isinstance(op, tt.LoadOp) and op.result in values):
            rewriter.insert(clone(op, values))
    return [values.get(value, value) for value in loop.yield_op.operands]


def _batch(loop: scf.ForOp, loads: list[tt.LoadOp], size: int, tests: list[SSAValue]) -> None:
    rewriter = Rewriter(loop)
    add, (lower, upper, step), counter = rewriter.add, loop.operands[:3], loop.induction_var

    def number(value: int) -> SSAValue:
        return rewriter.constant(step.type, value)

    # The new loop counts batches: a longer step could overflow where the old one does not.
    shift = number(size.bit_length() - 1)
    safe = all_of(rewriter, tests)
    shift = add(arith.SelectOp(safe, shift, number(0)))
    span = add(arith.SubIOp(add(arith.SubIOp(upper, lower)), number(1)))
    last = add(arith.DivUIOp(span, add(arith.MaxUIOp(step, number(1)))))
    batches = add(arith.AddIOp(add(arith.ShRUIOp(last, shift)), number(1)))
    batches = add(arith.SelectOp(add(arith.CmpIOp(lower, upper, predicate="slt")), batches, number(0)))
    outer = rewriter.insert(new_for(number(0), batches, number(1), loop.initArgs))
    outer.attributes = dict(loop.attributes)

    rewriter.before(outer.yield_op)
    first = add(arith.ShLIOp(outer.induction_var, shift))
    remaining = add(arith.SelectOp(safe, add(arith.SubIOp(last, first)), number(0)))
    now: ValueMap = dict(
        zip(loop.body.args, [add(arith.AddIOp(lower, add(arith.MulIOp(first, step)))), *outer.iter_args])
    )
    iterations: list[tuple[SSAValue | None, ValueMap]] = []
    for ahead in range(size):
        runs = add(arith.CmpIOp(remaining, number(ahead), predicate="uge")) if ahead else None
        loaded: ValueMap = {counter: now[counter]}
        for load in loads:
            operands = dict(zip(load.operands, compute(rewriter, loop, list(load.operands), now)))
            early = clone(load, operands)
            if runs is not None:
                early.mask = only_if(rewriter, runs, early.ptr, early.mask)
            loaded[load.result] = add(early)
        iterations.append((runs, loaded))
        now = advanced(rewriter, loop, now)

    carried: list[SSAValue] = list(outer.iter_args)
    for runs, loaded in iterations:
        values = loaded | dict(zip(loop.iter_args, carried))
        if runs is None:
            carried = _run_iteration(rewriter, loop, values)
            continue
        branch = rewriter.insert(new_if(runs, types_of(carried)))
        taken, skipped = branch.yields
        taken.operands, skipped.operands = _run_iteration(Rewriter(taken), loop, values), carried
        carried = list(branch.results)
    outer.yield_op.operands = carried
    rewriter.replace_with(loop, *outer.results)


def _registers(value: SSAValue) -> int:
    return held_elements(value) * max(1, bit_width(value.type) // 32)


def _work(ops: list[Operation]) -> int:
    return sum(held_elements(op.results[0]) for op in ops if op.results)


@dataclass(frozen=True)
class BatchLoads(Pass):
    """Issues the loads of several iterations of a loop together, so that their latencies overlap."""

    name = "ttx-batch-loads"
    registers: int = 32
    """How many each thread may spend on loads in flight."""
    max_work: int = 2048
    """The elementwise steps for each thread that the copies of a loop's body may add up to."""

    def run(self, module: ModuleOp) -> None:
        for function in functions_with_bodies(module):
            loops = [
                (loop, loads) for loop in innermost_loops(function) if (loads := predictable_loads(loop))
            ]
            if not loops:
                continue
            axes = AxisAnalysis(function, Mode.TRITON)
            sizes = [self._size(loop, loads, axes) for loop, loads in loops]
            for (loop, loads), size in zip(loops, sizes):
                if size > 1:
                    stores = [op for op in nested_ops(loop) if isinstance(op, tt.StoreOp)]
                    try:
                        _batch(loop, loads, size, _independent(loop, loads, stores, axes.ranges))
                    except UnboundedError:
                        continue
            if max(sizes) > 1:
                apply_patterns(function)

    def _size(self, loop: scf.ForOp, loads: list[tt.LoadOp], axes: AxisAnalysis) -> int:
        ops = nested_ops(loop)
        plain = all(
            op.regions
            or not effects_of(op)
            or isinstance(op, tt.StoreOp)
            or (isinstance(op, tt.LoadOp) and not op.isVolatile)
            for op in ops
        )
        laid_out = all(x.type.encoding for op in loads for x in op.results if isinstance(x.type, TensorType))
        if not plain or not laid_out or bit_width(loop.step.type) < 32 or any("dot" in op.name for op in ops):
            return 1
        # A thread of a large program has few registers to spare.
        budget = self.registers // max(1, (inherited_int(loop, "ttg.num-warps") or 4) // 8)
        size = min(
            _MAX_BATCH,
            budget // sum(load_registers(axes, load) for load in loads),
            self.max_work // max(1, _work(ops)),
            axes.ranges.trips(loop) or 1,
        )
        return 1 << max(size, 1).bit_length() - 1
