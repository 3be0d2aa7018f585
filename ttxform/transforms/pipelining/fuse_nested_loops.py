"""Chooses the loop nests to flatten, and sees to it that their inner loop has a trip. See `flattening.py`."""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.dialects import arith, scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.clone import clone
from ttxform.ir.effects import is_hoistable
from ttxform.ir.traits import Dot
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all, holder_in
from ttxform.rewrite.hoisting import invariant_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.pipelining.flattening import flatten
from ttxform.transforms.pipelining.inner_bounds import InnerBounds, can_count, inner_bounds
from ttxform.transforms.pipelining.schedule import body_ops


@dataclass(frozen=True)
class FuseNestedLoops(Pass):
    """Turns a loop marked `tt.flatten` and the loop in it into one, so that one pipeline spans all tiles."""

    name = "tritongpu-fuse-nested-loops"

    def run(self, module: ModuleOp) -> None:
        for outer in reversed(find_all(module, scf.ForOp)):
            if isinstance(outer.parent_op(), scf.ForOp):
                continue
            if "ttg.always-fuse" in outer.attributes:
                _fuse_all_levels(outer)
            elif "tt.flatten" in outer.attributes:
                inner = _loops_in(outer)
                if len(inner) == 1 and not _loops_in(inner[0]):
                    _fuse_pair(outer, inner[0])


def _loops_in(loop: scf.ForOp) -> list[scf.ForOp]:
    return [op for op in body_ops(loop) if isinstance(op, scf.ForOp)]


def _fuse_all_levels(outer: scf.ForOp) -> scf.ForOp:
    """Flattens any number of inner loops, from the leaves up. Their bodies stay under a condition."""
    inner = [_fuse_all_levels(loop) for loop in _loops_in(outer)]
    found = [bounds for loop in inner if (bounds := inner_bounds(outer, loop))]
    if not found or not can_count(outer):
        return outer
    for bounds in found:
        _hoist(bounds, outer)
    return flatten(outer, found, never_empty=False)


def _fuse_pair(outer: scf.ForOp, inner: scf.ForOp) -> None:
    for op in filter(is_hoistable, invariant_ops(outer)):
        Rewriter(outer).move_before(op, outer)
    _sink_below(inner)
    bounds = inner_bounds(outer, inner)
    assumed = _is_assumed_to_run(inner)
    if bounds is None or not can_count(outer) or (bounds.varies and not assumed):
        return
    _hoist(bounds, outer)
    if not assumed:
        _branch_on_empty(outer, inner)
    flatten(outer, [bounds], never_empty=True)


def _sink_below(inner: scf.ForOp) -> None:
    """Moves what only the code after `inner` needs down there, so that the fused loop need not carry it."""
    body = inner.parent
    ops = block_ops(cast(scf.ForOp, inner.parent_op()).body)
    position = ops.index(inner)
    below: set[Operation | None] = set(ops[position + 1 :])
    for op in reversed(ops[:position]):
        needed_by = (holder_in(body, user) for result in op.results for user in users(result))
        if is_hoistable(op) and not op.has_trait(Dot) and below.issuperset(needed_by):
            Rewriter(op).move_after(op, inner)
            below.add(op)


def _is_assumed_to_run(loop: scf.ForOp) -> bool:
    """Whether a `tl.assume` before the loop compares its very bounds."""
    lower, upper, sign = loop.lowerBound, loop.upperBound, "u" if loop.unsignedCmp else "s"
    spellings = (f"{sign}gt", upper, lower), (f"{sign}lt", lower, upper)
    return any(
        isinstance(user, AssumeOp) and Dominance().dominates(user, loop)
        for test in users(upper)
        if isinstance(test, arith.CmpIOp) and (test.predicate, test.lhs, test.rhs) in spellings
        for user in users(test.result)
    )


def _comparison(loop: scf.ForOp, relation: str) -> arith.CmpIOp:
    sign = "u" if loop.unsignedCmp else "s"
    return arith.CmpIOp(loop.lowerBound, loop.upperBound, predicate=sign + relation)


def _move_into(branch: scf.IfOp, arm: int, loop: scf.ForOp) -> None:
    """Makes `loop` give the results of one arm of `branch`, and `branch` those that `loop` gave."""
    rewriter, end = Rewriter(branch), branch.yields[arm]
    branch.set_result_types(loop.result_types)
    for old, new in zip(loop.results, branch.results):
        rewriter.replace_all_uses_with(old, new)
    rewriter.move_before(loop, end)
    end.operands = loop.results


def _hoist(bounds: InnerBounds, outer: scf.ForOp) -> None:
    """Computes invariant bounds before the nest. A load or a division runs only if the nest does."""
    if bounds.varies:
        return
    rewriter, steps = Rewriter(outer), [op for op in bounds.steps if op.parent is outer.body]
    if not all(map(is_hoistable, steps)):
        runs = rewriter.add(_comparison(outer, "lt"))
        _move_into(rewriter.build_if(runs, lambda: None, lambda: list(outer.initArgs)), 0, outer)
    for op in steps:
        rewriter.move_before(op, outer)


def _branch_on_empty(outer: scf.ForOp, inner: scf.ForOp) -> None:
    """Leaves `outer` for the case that `inner` has a trip, beside a copy that lacks `inner`."""
    rewriter = Rewriter(outer)
    rewriter.location = inner.location

    def without_inner() -> list[SSAValue]:
        copy = rewriter.insert(clone(outer))
        copy.attributes.pop("tt.warp_specialize", None)
        (empty,) = _loops_in(copy)
        rewriter.replace_with(empty, *empty.initArgs)
        return list(copy.results)

    is_empty = rewriter.add(_comparison(inner, "ge"))
    _move_into(rewriter.build_if(is_empty, without_inner, lambda: None), 1, outer)
