"""A path without masks for tiles that lie wholly inside their bounds.

`offsets < n` can change between any two elements if nothing is known of `n`, so every access under it
moves one element at a time. Yet only the last tile reaches `n`. A loop has the iterations with
ragged tiles peeled off its end; straight code is copied under a test of the tile's last element.
"""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.axis.info import constant_info, extents
from ttxform.analysis.induction import Slope, slice_in, slope_of
from ttxform.analysis.ranges import Interval
from ttxform.analysis.versions import RARE, is_rare
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import UNIT
from ttxform.ir.types import i64
from ttxform.ir.walk import ancestors, block_ops, enclosing, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import parse_target
from ttxform.transforms import policy
from ttxform.transforms.choices import Candidate, choose
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.dividends import assumed_divisions, sign_tests
from ttxform.transforms.ttx.divisions import SIGNED_DIVISIONS
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.tiles import Edge, edges, full_tile_tests, is_moving, most_programs, room_of
from ttxform.transforms.ttx.versions import add_fast_path, all_of, ops_under, outlives_block, why_not_copied

_MAX_COPIES = 8


def _closing_speed(edge: Edge, loop: scf.ForOp) -> int | None:
    """By how much each iteration shrinks the room."""
    below, above = slope_of(edge.below, loop), slope_of(edge.above, loop)
    if below is None or above is None or below.amount is None or above.amount is None:
        return None
    return below.amount - above.amount


def _may_wrap(edge: Edge, loop: scf.ForOp) -> list[SSAValue]:
    """The values that have to keep within their types for the room to shrink evenly.

    Two sides that move toward each other stay between where they started. But a sum may wrap and be widened.
    """
    below, above = (cast(Slope, slope_of(side, loop)).amount or 0 for side in (edge.below, edge.above))
    casts = [x.owner for x in slice_in(loop, [edge.below, edge.above]) if isinstance(x.owner, arith.ExtSIOp)]
    widened = [op.src for op in casts if slope_of(op.src, loop) != Slope(0)]
    return widened if below >= 0 >= above else [*widened, edge.below, edge.above]


def _drop_edges(found: list[Edge], copies: ValueMap, scope: Operation) -> None:
    """Within `scope`, takes each comparison or its copy as true."""
    for edge in found:
        mask = copies.get(edge.comparison.result, edge.comparison.result)
        for use in list(mask.uses):
            if scope.regions[0].is_ancestor(use.operation):
                use.operation.operands[use.index] = Rewriter(use.operation).constant(mask.type, 1)


@dataclass(frozen=True)
class VersionFullTiles(KernelPass):
    """Runs full tiles without their masks, where that widens accesses; splits off a loop's ragged end."""

    name = "ttx-version-full-tiles"

    def rewrite(self, function: tt.FuncOp) -> bool:
        tried: set[Block] = set()
        for _ in range(_MAX_COPIES):
            if not self._add_next_path(function, tried):
                break
        return bool(tried)

    def _add_next_path(self, function: tt.FuncOp, tried: set[Block]) -> bool:
        """Tries the first block not tried yet in which masks cost enough. Tells whether there was one."""
        masked = [x for x in self.accesses(nested_ops(function)) if x.mask and not is_rare(x.op)]
        if not masked:
            return False
        axes = AxisAnalysis(function, Mode.SHARP)
        for access in masked:
            block = self._scope(access.op)
            if block in tried or access.width(axes) == access.width(axes, masked=False):
                continue
            tried.add(block)
            ops = [op for op in ops_under(block) if not is_rare(op)]
            candidate, found = self._choose(access.op, axes, ops)
            if candidate:
                loop = block.parent_op()
                peeled = isinstance(loop, scf.ForOp) and self._split_loop(loop, found, axes, tried)
                if not peeled and (reason := self._copy_tail(block, found, axes, tried)):
                    candidate.refuse(reason)
                return True
            if len(tried) > 2 * _MAX_COPIES:
                break
        return False

    @staticmethod
    def _scope(access: Operation) -> Block:
        loop = enclosing(access, scf.ForOp)
        return loop.body if loop else cast(Block, access.parent)

    def _choose(
        self, at: Operation, axes: AxisAnalysis, ops: list[Operation]
    ) -> tuple[Candidate, list[Edge]]:
        """The candidate, and the moving edges that keep accesses among `ops` narrow."""
        if illegal := why_not_copied(ops):
            return choose("version-full-tiles", at, illegal=illegal), []
        accesses = self.accesses(ops)
        found = {
            edge.comparison.result: edge
            for x in accesses
            if x.width(axes) < x.width(axes, masked=False)
            for edge in edges(x.op)
            if is_moving(edge)
        }

        def cost(masks: list[SSAValue]) -> int:
            guessed = axes.assuming({mask: constant_info(-1, extents(mask.type)) for mask in masks})
            return sum(x.instructions(guessed) for x in accesses)

        least, before = cost(list(found)), cost([])
        candidate = choose(
            "version-full-tiles",
            at,
            illegal="" if least < before else "no mask that keeps an access narrow is about a last tile",
            guard="the tile lies inside its bounds",
            saved_accesses=(before - least) / before,
            waves=self._waves(at, list(found.values())),
        )
        for mask in list(found) if candidate and len(found) > 1 else ():
            if cost([other for other in found if other is not mask]) == least:
                del found[mask]
        return candidate, list(found.values())

    def _waves(self, at: Operation, found: list[Edge]) -> float | None:
        """Of the grid, if that is known and its last program would run the old code throughout."""
        loop, function = enclosing(at, scf.ForOp), enclosing(at, tt.FuncOp)
        if not function or not loop or all(_closing_speed(edge, loop) != 0 for edge in found):
            return None
        programs = most_programs(nested_ops(function))
        return programs and policy.waves(parse_target(self.target), programs, self.num_warps)

    def _split_loop(self, loop: scf.ForOp, found: list[Edge], axes: AxisAnalysis, tried: set[Block]) -> bool:
        step, speeds = arith.constant_int(loop.step), [_closing_speed(edge, loop) for edge in found]
        if not step or step < 0 or loop.unsignedCmp or any(speed is None or speed < 0 for speed in speeds):
            return False
        bounds = Bounds(loop, axes.ranges, {loop: 0})
        rewriter, combine, constant = bounds.rewriter, bounds.combine, bounds.constant
        try:
            length = combine(arith.SubIOp, bounds.of(loop.upperBound).low, bounds.of(loop.lowerBound).low)
            # Rounding down keeps the split point below the upper bound, where it cannot overflow.
            full = combine(arith.DivSIOp, length, constant(step))
            for edge, speed in zip(found, speeds):
                room = room_of(bounds, edge)
                if speed:
                    room = combine(
                        arith.DivSIOp, combine(arith.AddIOp, room, constant(speed - 1)), constant(speed)
                    )
                    full = combine(arith.MinSIOp, full, room)
                else:
                    full = full._replace(needs=full.needs + bounds.compare("sgt", room, constant(0)))
            full = bounds.confine(full, Interval(1, 2**63 - 1))
            throughout = Bounds(loop, axes.ranges)
            exact = [test for edge in found for x in _may_wrap(edge, loop) for test in throughout.of(x).needs]
        except UnboundedError:
            return False
        tests = [*full.needs, *exact, *sign_tests(throughout, assumed_divisions(axes, nested_ops(loop)))]
        count = rewriter.add(arith.SelectOp(all_of(rewriter, tests), full.value, constant(0).value))
        if loop.step.type != i64:
            count = rewriter.add(arith.TruncIOp(count, type=loop.step.type))
        if find_all(loop, SIGNED_DIVISIONS):
            # Shows that the last loop's counter keeps the sign of the first one's.
            count = rewriter.add(arith.MaxSIOp(count, rewriter.constant(count.type, 0)))
        split = rewriter.add(arith.AddIOp(loop.lowerBound, rewriter.add(arith.MulIOp(count, loop.step))))
        copies: ValueMap = {}
        main = rewriter.insert(clone(loop, copies))
        main.operands[1] = split
        loop.operands = [split, *loop.operands[1:3], *main.results]
        loop.attributes[RARE] = UNIT
        _drop_edges(found, copies, main)
        tried.add(main.body)
        return True

    def _copy_tail(self, block: Block, found: list[Edge], axes: AxisAnalysis, tried: set[Block]) -> str:
        """Versions the block from its first masked access on, or tells why it cannot."""
        masks = {edge.comparison for edge in found}
        masked = [
            x.op for x in self.accesses(ops_under(block)) if masks & {e.comparison for e in edges(x.op)}
        ]
        outermost = {outer for op in masked for outer in (op, *ancestors(op))}
        start = next(op for op in block_ops(block) if op in outermost)
        if outlives_block(start):
            return "a later block uses its results"
        bounds = Bounds(start, axes.ranges)
        try:
            tests = full_tile_tests(bounds, found)
        except UnboundedError:
            return "no guard can bound the indices"
        tests += sign_tests(bounds, assumed_divisions(axes, ops_under(block)))
        copies: ValueMap = {}
        branch = add_fast_path(start, all_of(bounds.rewriter, tests), copies, rare=True)
        _drop_edges(found, copies, branch)
        tried.add(branch.thenRegion.block)
        return ""
