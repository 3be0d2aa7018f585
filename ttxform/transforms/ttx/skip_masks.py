"""Masks only the tiles that a mask cuts: under a causal one, those on the diagonal.

A comparison and a select for each score are a fifth of a softmax. One scalar test of the tile's corner tells
when they change nothing. A branch, unlike a second loop, neither restarts the pipeline nor copies the dots.
"""

from dataclasses import dataclass
from functools import cache, partial

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import inputs_first, reachable
from ttxform.analysis.induction import is_invariant, slice_in
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.analysis.trends import most_trips
from ttxform.cost.work import per_thread
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import threads_of
from ttxform.ir.traits import Dot, Elementwise, Spreads
from ttxform.ir.types import dims_of
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.tiles import Edge, conjuncts, edge_of, full_tile_tests
from ttxform.transforms.ttx.versions import all_of


def _masks_scores(select: arith.SelectOp, loop: scf.ForOp) -> bool:
    """Whether it chooses, element by element, among what a dot of this iteration gave."""

    def inputs(op: Operation) -> list[Operation]:
        return [
            x.owner for x in op.operands if isinstance(x.owner, Operation) and x.owner.parent is loop.body
        ]

    return bool(dims_of(select.operands[0].type)) and any(
        op.has_trait(Dot) for op in reachable([select], inputs)
    )


def _kept_and_edges(select: arith.SelectOp) -> tuple[SSAValue, list[Edge]] | None:
    """The arm that is no constant, and the comparisons under which `select` takes it."""
    mask, if_true, if_false = select.operands
    found = [edge_of(part) for part in inputs_first([mask], conjuncts) if not conjuncts(part)]
    edges = [edge for edge in found if edge]
    fills = [arith.constant_value(arm) is not None for arm in (if_true, if_false)]
    if len(edges) < len(found) or fills[0] == fills[1]:
        return None
    if fills[1]:
        return if_true, edges
    # One comparison that fails everywhere is enough.
    return if_false, [Edge(edges[0].comparison, edges[0].above, edges[0].below, 1 - edges[0].slack)]


def _branch_around(select: arith.SelectOp, loop: scf.ForOp, guard: SSAValue, kept: SSAValue) -> None:
    rewriter = Rewriter(select)
    branch = rewriter.insert(new_if(guard, [kept.type]))
    rewriter.replace_all_uses_with(select.results[0], branch.results[0])
    whole, cut = branch.yields
    whole.operands, cut.operands = [kept], list(select.results)
    rewriter.move_before(select, cut)
    first: Operation = select
    for value in reversed(slice_in(loop, [select.operands[0]])):
        op = value.owner
        if (
            isinstance(op, Operation)
            and (op.has_trait(Spreads) or op.has_trait(Elementwise))
            and op.dialect_name() in ("arith", "tt")
            and len(op.results) == 1
            and dims_of(value.type)
            and all(user.parent is cut.parent for user in users(value))
        ):
            rewriter.move_before(op, first)
            first = op


def _skip(select: arith.SelectOp, loop: scf.ForOp, masks: int, ranges: RangeAnalysis) -> None:
    if not (found := _kept_and_edges(select)):
        return
    candidate = choose(
        "skip-masks",
        select,
        guard="the mask keeps the whole tile",
        elements=per_thread(select.results[0], threads_of(select).per_cta or 1),
        trips=most_trips(loop),
        masks_in_loop=masks,
    )
    if not candidate:
        return
    bounds = Bounds(select, ranges)
    try:
        tests = full_tile_tests(bounds, found[1])
    except UnboundedError:
        return candidate.refuse("no guard can bound the indices")
    _branch_around(select, loop, all_of(bounds.rewriter, tests), found[0])


@dataclass(frozen=True)
class SkipMasks(Pass):
    """In a loop of dots, branches around a mask wherever it keeps the whole tile."""

    name = "ttx-skip-masks"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            ranges = cache(partial(RangeAnalysis, function))
            for loop in find_all(function, scf.ForOp):
                selects = [
                    op
                    for op in block_ops(loop.body)
                    if isinstance(op, arith.SelectOp)
                    and _masks_scores(op, loop)
                    and not is_invariant(op.operands[0], loop)
                ]
                for select in selects:
                    _skip(select, loop, len(selects), ranges())
