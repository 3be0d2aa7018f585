"""Peels the elements before a row's first aligned address off the loop that sweeps the row.

With rows of 50,257 elements no access can be wide. But if a first loop takes the `-(row * 50257) % 64`
elements up to the next cache line, the tiles of a second are aligned. Each element then lands in another
place of its tile, which must not show: the loop stores under its mask, or carries what is reduced afterwards.
"""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, AxisInfo, Mode, write_hints
from ttxform.analysis.graphs import reachable
from ttxform.analysis.induction import is_invariant, is_uniform, unspread
from ttxform.analysis.versions import RARE, is_rare
from ttxform.cost.transactions import LINE_BYTES
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import UNIT
from ttxform.ir.effects import is_pointwise
from ttxform.ir.traits import ConstantLike, Spreads
from ttxform.ir.types import TensorType, dims_of, encoding_of
from ttxform.ir.values import producer, users
from ttxform.ir.walk import block_ops, find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.lookahead import compute
from ttxform.transforms.ttx.softmax_states import feeds_its_steps, is_seen_elsewhere, softmax_behind


class _Sweep(NamedTuple):
    """`for start in range(0, n, len(lanes))`, with `column = start + lanes`."""

    column: SSAValue[TensorType]
    inside: arith.CmpIOp
    """`column < n`"""
    offsets: arith.AddIOp
    """`column + row`"""
    row: SSAValue


def _is_bound(value: SSAValue, bound: SSAValue) -> bool:
    number = arith.constant_int(bound)
    return unspread(value) is bound or (number is not None and arith.constant_int(value) == number)


def _sweep(loop: scf.ForOp) -> _Sweep | None:
    counter = loop.induction_var
    if loop.unsignedCmp or arith.constant_int(loop.lowerBound) != 0 or not counter.has_one_use():
        return None
    if not isinstance(splat := users(counter)[0], tt.SplatOp) or not splat.result.has_one_use():
        return None
    if not isinstance(total := users(splat.result)[0], arith.AddIOp) or encoding_of(total.result.type):
        return None
    lanes, column = producer(unspread(total.rhs), tt.MakeRangeOp), cast(SSAValue[TensorType], total.result)
    if (
        not lanes
        or lanes.start
        or not lanes.end == column.type.size == column.type.dims[-1] == arith.constant_int(loop.step)
    ):
        return None
    tests = [op for op in users(column) if isinstance(op, arith.CmpIOp) and op.predicate == "slt"]
    inside = next((op for op in tests if _is_bound(op.rhs, loop.upperBound)), None)
    for op in users(column):
        if (
            inside
            and isinstance(op, arith.AddIOp)
            and any(isinstance(x, tt.AddPtrOp) for x in users(op.result))
        ):
            row = unspread(op.rhs if op.lhs is column else op.lhs)
            if not dims_of(row.type) and is_invariant(row, loop):
                return _Sweep(column, inside, op, row)
    return None


def _implies(mask: SSAValue | None, inside: SSAValue) -> bool:
    def conjuncts(value: SSAValue) -> list[SSAValue]:
        return list(op.operands) if (op := producer(value, arith.AndIOp)) else []

    return mask is not None and inside in reachable([mask], conjuncts)


def _is_summed(loop: scf.ForOp, slot: int, inside: SSAValue) -> bool:
    """Whether the loop adds to a carried tensor under the mask, and only the sum of its elements is used."""
    old, result = loop.iter_args[slot], loop.results[slot]
    select = producer(loop.yield_op.operands[slot], arith.SelectOp)
    update = select and producer(select.true_value, (arith.AddFOp, arith.AddIOp))
    if not select or not update or select.false_value is not old or not _implies(select.condition, inside):
        return False
    private = users(old) in ([select, update], [update, select]) and update.result.has_one_use()
    return (
        private
        and select.result.has_one_use()
        and all(
            isinstance(op, tt.ReduceOp)
            and op.axis == op.srcs[0].type.rank - 1
            and type(op.single_combiner()) is type(update)
            for op in users(result)
        )
    )


def _softmax_states(loop: scf.ForOp, inside: SSAValue) -> set[SSAValue]:
    """The results that are states of an online softmax along the row."""
    after = [op for op in block_ops(loop.parent) if isinstance(op, tt.ReduceOp)] if loop.parent else []
    return {
        value
        for found in filter(None, map(softmax_behind, after))
        if found.sum.axis == found.sum.srcs[0].type.rank - 1
        and all(_implies(step.mask, inside) for step in found.steps.values())
        and not is_seen_elsewhere(found)
        and not feeds_its_steps(found)
        for value in found.last
    }


def _hides_places(loop: scf.ForOp, sweep: _Sweep) -> bool:
    """Whether the loop does the same if its elements come in other places of their tiles."""
    inside, body = sweep.inside.result, block_ops(loop.body)[:-1]
    lanes = sweep.column.owner
    # A hint speaks of the tiles where they were.
    if any(name.startswith(tt.HINTS) for op in (loop, *body) for name in op.attributes):
        return False
    for op in body:
        if isinstance(op, (tt.LoadOp, tt.StoreOp)):
            if getattr(op, "isVolatile", False) or not _implies(op.mask, inside):
                return False
        elif not (is_pointwise(op) or op.has_trait(Spreads) or op.has_trait(ConstantLike)) or op.regions:
            return False
        for x in op.operands if op is not lanes else ():
            made_here = (
                isinstance(x.owner, Operation)
                and x.owner.parent is loop.body
                and not x.owner.has_trait(ConstantLike)
            )
            same_along_row = is_uniform(x) or prod(dims_of(unspread(x).type)) == 1
            if not (made_here or same_along_row or x in loop.iter_args):
                return False
    states = _softmax_states(loop, inside) if loop.results else ()
    return all(x in states or _is_summed(loop, x.index, inside) for x in loop.results)


def _peel(loop: scf.ForOp, sweep: _Sweep, multiple: int, aligned: AxisInfo) -> None:
    rewriter, kind = Rewriter(loop), loop.upperBound.type
    add, [row] = rewriter.add, compute(rewriter, loop, [sweep.row], {})
    missing = add(arith.SubIOp(rewriter.constant(kind, 0), row))
    head = add(arith.AndIOp(missing, rewriter.constant(kind, multiple - 1)))
    end, copies = add(arith.MinSIOp(head, loop.upperBound)), ValueMap()
    ends = add(tt.SplatOp(end, type=sweep.column.type))
    first = rewriter.insert(clone(loop, copies))
    first.operands[1], first.attributes[RARE] = end, UNIT
    cast(Operation, copies[sweep.inside.result].owner).operands[1] = ends
    loop.operands = [head, loop.upperBound, loop.step, *first.results]
    write_hints(sweep.offsets, aligned)


@dataclass(frozen=True)
class AlignRows(KernelPass):
    """Starts the loop over a row at its first aligned element, so that its accesses can be wide."""

    name = "ttx-align-rows"

    def rewrite(self, function: tt.FuncOp) -> bool:
        found = [(x, sweep) for x in find_all(function, scf.ForOp) if not is_rare(x) and (sweep := _sweep(x))]
        return any([self._rewrite(function, loop, sweep) for loop, sweep in found])

    def _rewrite(self, function: tt.FuncOp, loop: scf.ForOp, sweep: _Sweep) -> bool:
        axes, accesses = AxisAnalysis(function, Mode.SHARP), self.accesses(block_ops(loop.body))
        if all(x.width(axes, masked=False) == x.best_width for x in accesses):
            return False
        multiple = min(LINE_BYTES // min(x.element_bytes for x in accesses), sweep.column.type.size)
        *outer, last = axes[sweep.offsets.result].axes
        aligned = AxisInfo((*outer, last._replace(divisibility=multiple)))
        *outer, last = axes[sweep.column].axes
        shifted = AxisInfo((*outer, last._replace(divisibility=1)))
        after = axes.assuming({sweep.offsets.result: aligned, sweep.column: shifted})
        old, new = (sum(x.held / x.width(facts, masked=False) for x in accesses) for facts in (axes, after))
        stores = [x.addresses for x in accesses if isinstance(x.op, tt.StoreOp)]
        legal = all(axes[x].contiguity[-1] == sweep.column.type.size for x in stores) and _hides_places(
            loop, sweep
        )
        candidate = choose(
            "align-rows",
            loop,
            illegal="" if legal else "the place of an element in its tile may matter",
            trips=axes.ranges.trips(loop) if arith.constant_int(loop.upperBound) else 0,
            saved_accesses=1 - new / old,
        )
        if candidate:
            _peel(loop, sweep, multiple, aligned)
        return bool(candidate)
