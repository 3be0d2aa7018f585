"""Starts the loads of several iterations at once.

A loop that loads a little, waits and computes leaves the memory system idle unless many programs share
the multiprocessor. Here each trip of the new loop first issues the loads of up to eight old iterations,
then runs those iterations; the old loop takes what is left. If the loop also stores, the addresses are
bounded at run time, and where they might overlap the old loop takes everything.
"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.barriers import holds_barrier
from ttxform.analysis.induction import slope_of
from ttxform.analysis.memory import conflicts_before
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.analysis.versions import RARE
from ttxform.cost.accesses import access_of
from ttxform.cost.registers import held_elements
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.dialects.threads import target_of
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import UNIT
from ttxform.ir.effects import effects_of
from ttxform.ir.traits import Dot
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.barriers import add_barrier, is_added_barrier
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.loops import known_trips, new_for
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import parse_target
from ttxform.transforms import policy
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import Candidate, choose
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.lookahead import advanced, compute, loops_with_predictable_loads, only_adds_up
from ttxform.transforms.ttx.overlap import disjoint, ends_before
from ttxform.transforms.ttx.tiles import most_programs
from ttxform.transforms.ttx.versions import all_of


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
                tests.append(ends_before(first, load.ptr, second, load.ptr))
            else:
                tests.append(disjoint(whole, load.ptr, store.ptr))
    return tests


def _batch(loop: scf.ForOp, loads: list[tt.LoadOp], size: int, tests: list[SSAValue]) -> None:
    # The loads of later iterations pass the barriers of the first, which may wait for stores before the loop.
    if holds_barrier(loop) and any(conflicts_before(load, loop) for load in loads):
        add_barrier(Rewriter(loop))
    rewriter = Rewriter(loop)
    add, (lower, upper, step) = rewriter.add, loop.bounds
    zero, one = rewriter.constant(step.type, 0), rewriter.constant(step.type, 1)
    shift = rewriter.constant(step.type, size.bit_length() - 1)
    # Counting only whole steps keeps the split point below the upper bound, where it cannot overflow.
    trips = add(arith.DivUIOp(add(arith.SubIOp(upper, lower)), add(arith.MaxUIOp(step, one))))
    safe = all_of(rewriter, [add(arith.CmpIOp(lower, upper, predicate="slt")), *tests])
    batches = add(arith.SelectOp(safe, add(arith.ShRUIOp(trips, shift)), zero))
    stride = add(arith.ShLIOp(step, shift))
    split = add(arith.AddIOp(lower, add(arith.MulIOp(batches, stride))))
    main = rewriter.insert(new_for(zero, batches, one, loop.initArgs))

    rewriter.before(main.yield_op)
    first = add(arith.AddIOp(lower, add(arith.MulIOp(main.induction_var, stride))))
    now: ValueMap = dict(zip(loop.body.args, [first, *main.iter_args]))
    iterations: list[ValueMap] = []
    for _ in range(size):
        for load in loads:
            compute(rewriter, loop, list(load.operands), now)
            rewriter.insert(clone(load, now))
        iterations.append(now)
        now = advanced(rewriter, loop, now)
    carried: list[SSAValue] = list(main.iter_args)
    for values in iterations:
        values.update(zip(loop.iter_args, carried))
        for op in block_ops(loop.body)[:-1]:
            if not (op.results and op.results[0] in values):
                rewriter.insert(clone(op, values))
        carried = [values.get(value, value) for value in loop.yield_op.operands]
    main.yield_op.operands = carried
    loop.operands = [split, upper, step, *main.results]
    loop.attributes[RARE] = UNIT


def _work(ops: list[Operation]) -> int:
    return sum(held_elements(op.results[0]) for op in ops if op.results)


@dataclass(frozen=True)
class BatchLoads(Pass):
    """Issues the loads of several iterations of a loop together, so that their latencies overlap."""

    name = "ttx-batch-loads"
    iterations: int = policy.BATCH_ITERATIONS
    registers: int = policy.BATCH_REGISTERS
    """How many each thread may spend on loads in flight."""
    max_work: int = policy.BATCH_WORK
    """The elementwise steps for each thread that the copies of a loop's body may add up to."""

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            loops = loops_with_predictable_loads(function)
            if not loops:
                continue
            axes = AxisAnalysis(function, Mode.TRITON)
            taken = [
                (loop, loads, found) for loop, loads in loops if (found := self._choose(loop, loads, axes))
            ]
            for loop, loads, candidate in taken:
                stores = [op for op in nested_ops(loop) if isinstance(op, tt.StoreOp)]
                try:
                    tests = _independent(loop, loads, stores, axes.ranges)
                    _batch(loop, loads, candidate.parameters["iterations"], tests)
                except UnboundedError:
                    candidate.refuse("no guard can tell that its loads miss its stores")
            if taken:
                # Either loop may turn out never to run, and Triton 3.6 cannot lower such a one.
                canonicalize(function)

    def _choose(self, loop: scf.ForOp, loads: list[tt.LoadOp], axes: AxisAnalysis) -> Candidate:
        ops = nested_ops(loop)
        plain = all(
            op.regions
            or not effects_of(op)
            or isinstance(op, tt.StoreOp)
            or is_added_barrier(op)
            or (isinstance(op, tt.LoadOp) and not op.isVolatile)
            for op in ops
        )
        laid_out = all(x.type.encoding for op in loads for x in op.results if isinstance(x.type, TensorType))
        if (
            not plain
            or not laid_out
            or bit_width(loop.step.type) < 32
            or any(op.has_trait(Dot) for op in ops)
        ):
            reason = "it has a dot, other effects than loads and stores, a narrow counter, or no layouts"
            return choose("batch-loads", loop, illegal=reason)
        target, warps = target_of(loop) or parse_target("cuda:90"), inherited_int(loop, "ttg.num-warps") or 4
        programs = most_programs(nested_ops(axes.root))
        crowded = policy.is_crowded(target, programs, warps)
        adds_up = known_trips(loop) is not None and only_adds_up(loop)
        iterations, registers = policy.CROWDED_BATCH if crowded else (self.iterations, self.registers)
        size = min(
            iterations,
            2 * registers // sum(held_elements(load.result) for load in loads),
            registers // sum(access_of(load).registers(axes) for load in loads),
            self.max_work // max(1, _work(ops)),
            axes.ranges.trips(loop) or 1,
        )
        # A large program with so much in flight in each iteration keeps memory busy as it is.
        size = 1 if crowded and size < iterations else size
        return choose(
            "batch-loads",
            loop,
            {"iterations": (1 << max(size, 2).bit_length() - 1, (2, 4, 8, 16, 32))},
            guard="what the loop loads and what it stores do not overlap",
            crowded_and_short=crowded and not policy.is_known_to_be_long(axes.ranges.trips(loop)),
            unrolled_anyway=adds_up and size < 4 and policy.may_fill(target, programs, warps),
            may_end_within_a_batch=known_trips(loop) is None
            and (axes.ranges.trips(loop) or 0) <= self.iterations,
            fitting_iterations=size,
        )
