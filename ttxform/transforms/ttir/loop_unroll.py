from dataclasses import dataclass

from xdsl.ir import SSAValue

from ttxform.dialects import arith, scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import clone
from ttxform.ir.constants import int_attr, splat_raw, to_unsigned
from ttxform.ir.diagnostics import warn_at
from ttxform.ir.types import bit_width
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.limits import MAX_UNROLLED_OPS
from ttxform.rewrite.hoisting import loops_innermost_first
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass

_FACTOR = "tt.loop_unroll_factor"


@dataclass(frozen=True)
class LoopUnroll(Pass):
    """Unrolls each loop by its `tt.loop_unroll_factor`."""

    name = "triton-loop-unroll"

    def run(self, module: ModuleOp) -> None:
        budget = MAX_UNROLLED_OPS
        for loop in loops_innermost_first(module):
            factor = splat_raw(loop.attributes.get(_FACTOR)) or 1
            if factor <= 1 or not isinstance(loop, scf.ForOp):
                continue
            del loop.attributes[_FACTOR]
            if loop.body.first_op is loop.yield_op:
                continue
            bounds = _constant_bounds(loop)
            if bounds is not None and _trips(bounds) < factor:
                _keep_as_remainder(loop, bounds)
            elif (growth := factor * len(nested_ops(loop))) > budget:
                warn_at(
                    loop, f"the loop is not unrolled {factor} times: it would add over {MAX_UNROLLED_OPS} ops"
                )
            elif not 0 < (arith.constant_int(loop.step) or 1) * factor <= _largest_step(loop):
                warn_at(loop, f"the loop is not unrolled {factor} times: its step would not fit its type")
            else:
                budget -= growth
                if bounds is None:
                    _unroll_with_run_time_bounds(loop, factor)
                else:
                    _unroll_with_constant_bounds(loop, factor, bounds)


def _largest_step(loop: scf.ForOp) -> int:
    return (1 << bit_width(loop.step.type) - 1) - 1


def _constant_bounds(loop: scf.ForOp) -> range | None:
    lower, upper, step = map(arith.constant_int, loop.bounds)
    if lower is None or upper is None or step is None or step <= 0:
        return None
    if loop.unsignedCmp:
        lower, upper = (to_unsigned(bound, bit_width(loop.step.type)) for bound in (lower, upper))
    return range(lower, upper, step)


def _trips(bounds: range) -> int:
    """The length of a range. Unlike `len`, not limited to 63 bits."""
    return max(0, -((bounds.start - bounds.stop) // bounds.step))


def _keep_as_remainder(loop: scf.ForOp, bounds: range) -> None:
    """Keeps the whole loop as the remainder: with fewer trips than the factor there is no main loop."""
    if bounds:
        loop.lowerBound = Rewriter(loop).constant(loop.step.type, bounds.start)
        loop.attributes["tt.num_stages"] = int_attr(1)
    _dissolve_if_short(loop, _trips(bounds))


def _unroll_with_constant_bounds(loop: scf.ForOp, factor: int, bounds: range) -> None:
    rewriter = Rewriter(loop)
    main_trips, left_over = divmod(_trips(bounds), factor)
    if left_over:
        split = rewriter.constant(loop.step.type, bounds[main_trips * factor])
        _dissolve_if_short(_split_off_remainder(loop, split), left_over)
    _repeat_body(loop, factor, rewriter.constant(loop.step.type, bounds.step * factor))
    _dissolve_if_short(loop, main_trips)


def _unroll_with_run_time_bounds(loop: scf.ForOp, factor: int) -> None:
    rewriter = Rewriter(loop)
    add, (lower, upper, step) = rewriter.add, loop.bounds
    zero, one, times = (rewriter.constant(step.type, number) for number in (0, 1, factor))
    unrolled = add(arith.CmpIOp(lower, upper, predicate="ult" if loop.unsignedCmp else "slt"))
    long_step = add(arith.MulIOp(step, times))
    if arith.constant_int(step) is None:
        limit = rewriter.constant(step.type, _largest_step(loop) // factor)
        fits = add(arith.CmpIOp(step, limit, predicate="ule"))
        unrolled = add(arith.AndIOp(unrolled, fits))
        long_step = add(arith.SelectOp(fits, long_step, step))
    # (upper - lower - 1) / step + 1 is exact in unsigned arithmetic whenever the loop runs.
    last = add(arith.SubIOp(add(arith.SubIOp(upper, lower)), one))
    trips = add(arith.SelectOp(unrolled, add(arith.AddIOp(add(arith.DivUIOp(last, step)), one)), zero))
    main_trips = add(arith.DivUIOp(trips, times))
    _split_off_remainder(loop, add(arith.AddIOp(lower, add(arith.MulIOp(main_trips, long_step)))))
    _repeat_body(loop, factor, long_step)


def _split_off_remainder(loop: scf.ForOp, split: SSAValue) -> scf.ForOp:
    """Ends `loop` at `split`, and returns a copy that does the rest."""
    rewriter = Rewriter(loop).after(loop)
    remainder = rewriter.insert(clone(loop))
    for old, new in zip(loop.results, remainder.results):
        rewriter.replace_all_uses_with(old, new)
    remainder.operands = [split, loop.upperBound, loop.step, *loop.results]
    remainder.attributes["tt.num_stages"] = int_attr(1)
    loop.upperBound = split
    return remainder


def _repeat_body(loop: scf.ForOp, factor: int, long_step: SSAValue) -> None:
    *body, terminator = block_ops(loop.body)
    counter, carried = loop.induction_var, list(terminator.operands)
    counter_is_used = counter.first_use is not None
    rewriter = Rewriter(terminator)
    rewriter.location = loop.location
    for copy in range(1, factor):
        values: dict[SSAValue, SSAValue] = dict(zip(loop.iter_args, carried))
        if counter_is_used:
            ahead = rewriter.add(arith.MulIOp(loop.step, rewriter.constant(counter.type, copy)))
            values[counter] = rewriter.add(arith.AddIOp(counter, ahead))
        rewriter.insert([clone(op, values) for op in body])
        carried = [values.get(value, value) for value in terminator.operands]
    terminator.operands = carried
    loop.step = long_step


def _dissolve_if_short(loop: scf.ForOp, trips: int) -> None:
    rewriter = Rewriter(loop)
    if trips == 0:
        rewriter.replace_with(loop, *loop.initArgs)
    elif trips == 1:
        rewriter.replace_with(loop, *rewriter.inline_body(loop.body, loop, [loop.lowerBound, *loop.initArgs]))
