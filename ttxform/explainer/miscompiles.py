"""Patterns for which stock Triton 3.9 gives wrong code, or fails. ttxform's pipeline gets them all right.

They are looked for in inlined TTIR, before any pass that would hide them.
"""

from collections.abc import Iterator

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.carried_invariants import carried_invariants
from ttxform.analysis.ranges import Sign
from ttxform.dialects import arith, scf, tt
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.wording import value_name
from ttxform.ir.constants import splat_raw
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.types import f16, is_float
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.targets import Target

_REGROUPED = (
    "arith.addf",
    "arith.mulf",
    "arith.maximumf",
    "arith.minimumf",
    "arith.maxnumf",
    "arith.minnumf",
)


def _found(op: Operation, code: str, title: str, text: str, way_around: str) -> Finding:
    cause = Cause(code, text, cure=f"compile through ttxform, or {way_around}")
    return Finding(Kind.MISCOMPILE, Severity.UNSAFE, op, f"stock Triton {title}", [cause])


def overclaimed_indices(module: Operation) -> Iterator[Finding]:
    axes = AxisAnalysis(module)
    for op in axes.corrected:
        name = value_name(op.results[0], "this index")
        if axes.dividends.get(op) is Sign.UNKNOWN:
            text = f"{name} divides an index that can be negative, yet Triton takes its runs to be aligned"
            yield _found(
                op,
                "negative-dividend",
                "may compute or access wrong elements",
                text,
                "add a multiple of the divisor first",
            )
        elif isinstance(op, (arith.TruncIOp, arith.ExtSIOp)):
            text = f"{name} can wrap around in its narrow type, yet Triton takes it to count up"
            yield _found(op, "wrapping-index", "may access wrong elements", text, "keep the index in 32 bits")


def _regrouped_wrongly(op: tt.ReduceOp) -> Iterator[Finding]:
    loop, source, combiner = op.parent_op(), op.srcs[0], op.single_combiner()
    if not isinstance(loop, scf.ForOp) or combiner is None or combiner.name not in _REGROUPED:
        return
    if not isinstance(source.owner, tt.LoadOp) or op.axis == 0 or op.axis != source.type.rank - 1:
        return
    if not op.results[0].has_one_use() or len((update := users(op.results[0])[0]).results) != 1:
        return
    if users(update.results[0]) != [loop.yield_op]:
        return
    slot = loop.yield_op.operands.index(update.results[0])
    carried = loop.iter_args[slot]
    if not arith.constant_value(loop.initArgs[slot]) or not carried.has_one_use():
        return
    if update.name != combiner.name or carried not in update.operands:
        text = (
            f"it keeps partial results of this `{combiner.name}` across iterations, although they are "
            f"combined by `{update.name}`" + ("" if carried in update.operands else " with another value")
        )
        title = "computes a wrong result, or crashes, if a thread holds several elements of a row"
        yield _found(
            op, "regrouped-reduction", title, text, "apply any op to the loaded tensor before reducing it"
        )


def _half_products(op: tt.ReduceOp) -> Iterator[Finding]:
    product, cube = op.srcs[0].owner, op.srcs[0].type
    if not isinstance(product, arith.MulFOp) or cube.rank != 3 or op.axis != 1 or cube.element_type != f16:
        return
    views = [
        factor.owner.src.owner for factor in product.operands if isinstance(factor.owner, tt.BroadcastOp)
    ]
    is_matmul = [getattr(view, "axis", None) for view in views] == [2, 0] and min(cube.dims[::2]) >= 16
    if is_matmul and isinstance(op.single_combiner(), arith.AddFOp):
        text = "it turns this sum of f16 products into a dot with an accumulator of the wrong type"
        yield _found(op, "half-sum-of-products", "fails to compile this", text, "write it as `tl.dot`")


def _reordered_pairs(op: tt.ReshapeOp) -> Iterator[Finding]:
    readers = users(op.result)
    if (
        op.allow_reorder
        or op.result.type.rank != 1
        or not all(isinstance(user, (tt.ReduceOp, tt.HistogramOp)) for user in readers)
    ):
        return
    if any(operand is not op.result for user in readers for operand in user.operands):
        text = "it lets this reshape reorder elements that are then paired with those of another operand"
        yield _found(
            op, "reordered-reshape", "may pair the wrong elements", text, "reduce one axis at a time"
        )


def _unrolled_past_the_end(loop: scf.ForOp) -> Iterator[Finding]:
    factor = splat_raw(loop.attributes.get("tt.loop_unroll_factor")) or 1
    if factor > 1 and None in (arith.constant_int(loop.lowerBound), arith.constant_int(loop.upperBound)):
        text = "it unrolls with an unsigned trip count, so a range that ends before it starts is not empty"
        title = "runs this loop's body if the end is below the start"
        yield _found(loop, "unrolled-empty-loop", title, text, "clamp the end with `tl.maximum(end, start)`")


def _pipelined_flags(loop: scf.ForOp) -> Iterator[Finding]:
    for slot in carried_invariants(loop):
        name = value_name(loop.iter_args[slot], "a carried value")
        text = f"its pipeliner loses track of {name}, which the loop sets to a value from outside it"
        title = "may compute a wrong result if this loop has fewer trips than stages"
        yield _found(loop, "pipelined-flag", title, text, "test the loop's counter instead")


def _loads_merged_across_assembly(op: tt.ForeignCodeOp) -> Iterator[Finding]:
    def reachable(ops: list[Operation]) -> Iterator[tt.LoadOp]:
        for other in ops:
            if isinstance(other, tt.LoadOp) and not other.isVolatile:
                yield other
            elif effects_of(other) & Effect.WRITE_GLOBAL and not isinstance(other, tt.ForeignCodeOp):
                return

    ops = block_ops(op.parent) if op.parent and not op.pure else []
    if ops:
        earlier = {tuple(load.operands) for load in reachable(ops[: ops.index(op)][::-1])}
        for load in reachable(ops[ops.index(op) + 1 :]):
            if tuple(load.operands) in earlier:
                text = (
                    "it reuses an earlier load of the same address, across impure code that may write there"
                )
                yield _found(
                    load, "stale-load", "may return stale data", text, "pass `volatile=True` to the load"
                )


def _stale_accumulator(op: arith.SelectOp) -> Iterator[Finding]:
    loop, arms = op.parent_op(), (op.true_value, op.false_value)
    if (
        not isinstance(loop, scf.ForOp)
        or op.condition.type == op.result.type
        or getattr(op.condition.type, "dims", None)
    ):
        return
    if not is_float(getattr(op.result.type, "element_type", op.condition.type)) or 0 not in map(
        arith.constant_float, arms
    ):
        return
    readers = users(op.result)
    accumulated: list[SSAValue] = [op.result]
    others = len(readers) > 1
    if op.result in loop.yield_op.operands:
        slot = loop.yield_op.operands.index(op.result)
        accumulated.append(loop.iter_args[slot])
        others |= loop.results[slot].first_use is not None
    if others and any(
        isinstance(user, tt.DotOp) and user.c is value for value in accumulated for user in users(value)
    ):
        text = "it replaces this zeroing by a flag on the dot, although the zeros have another reader"
        yield _found(
            op,
            "stale-accumulator",
            "may leave an accumulator unzeroed",
            text,
            "give the dot a `tl.where` of its own, just before it",
        )


def miscompile_findings(module: Operation, target: Target | None) -> list[Finding]:
    findings = list(overclaimed_indices(module))
    for op in nested_ops(module):
        if isinstance(op, tt.ReduceOp):
            findings += (*_regrouped_wrongly(op), *_half_products(op))
        elif isinstance(op, tt.ReshapeOp):
            findings += _reordered_pairs(op)
        elif isinstance(op, scf.ForOp):
            findings += _unrolled_past_the_end(op)
            findings += _pipelined_flags(op) if target and target.is_amd else ()
        elif isinstance(op, tt.ForeignCodeOp):
            findings += _loads_merged_across_assembly(op)
        elif isinstance(op, arith.SelectOp) and target and 100 <= target.capability < 120:
            findings += _stale_accumulator(op)
    return findings
