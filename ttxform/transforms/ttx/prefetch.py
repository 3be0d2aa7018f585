"""Asks the L2 cache for what a loop will load next."""

from dataclasses import dataclass
from itertools import takewhile
from typing import cast

from xdsl.ir import Block

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.memory import bases, grid_axes
from ttxform.cost.accesses import access_of
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.dialects.threads import target_of
from ttxform.ir.clone import ValueMap
from ttxform.ir.traits import Dot
from ttxform.ir.types import dims_of, i32
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import parse_target
from ttxform.transforms import policy
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.l2_prefetch import prefetch, prefetch_estimates
from ttxform.transforms.ttx.lookahead import advanced, compute, loops_with_predictable_loads, only_adds_up


def _misses_operands(loop: scf.ForOp, loads: list[tt.LoadOp]) -> bool:
    """Whether a dot would wait for tiles that cannot be prefetched, as in a sparse matmul."""
    tiles = [op for op in find_all(loop, tt.LoadOp) if dims_of(op.ptr.type)]
    has_dot = any(op.has_trait(Dot) for op in nested_ops(loop))
    return has_dot and not (tiles and set(loads).issuperset(tiles))


def _reads_again(loop: scf.ForOp, loads: list[tt.LoadOp]) -> bool:
    """Whether the loop loads only what an earlier loop or every program does. That is in the cache."""
    before = takewhile(lambda op: op is not loop, block_ops(cast(Block, loop.parent)))
    earlier = [load for op in before if isinstance(op, scf.ForOp) for load in find_all(op, tt.LoadOp)]
    seen = {base for load in earlier for base in bases(load.ptr)}
    return bool(seen) and all(seen.issuperset(bases(load.ptr)) or not grid_axes(load) for load in loads)


@dataclass(frozen=True)
class PrefetchLoads(Pass):
    """Prefetches into NVIDIA's L2 cache what a loop will load later, if the grid is small."""

    name = "ttx-prefetch-loads"
    distance: int = policy.PREFETCH_DISTANCE

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            loops = loops_with_predictable_loads(function)
            if loops:
                axes = AxisAnalysis(function, Mode.TRITON)
                if any([self._rewrite(loop, loads, axes) for loop, loads in loops]):
                    apply_patterns(function)

    def _rewrite(self, loop: scf.ForOp, loads: list[tt.LoadOp], axes: AxisAnalysis) -> bool:
        target = target_of(loop) or parse_target("cuda:90")
        most = policy.prefetching_programs(target, sum(access_of(load).tile_bytes for load in loads))
        candidate = choose(
            "prefetch-loads",
            loop,
            {"distance": (self.distance, (1, 2, 3, 4, 6, 8))},
            guard=f"the grid has at most {most} programs",
            trips=axes.ranges.trips(loop) or 0,
            atomics=len(find_all(loop, tt.AtomicOp)),
            warps=inherited_int(loop, "ttg.num-warps") or 4,
            misses_the_operands=_misses_operands(loop, loads),
            only_adds_up=only_adds_up(loop),
            likely_cached=lambda: _reads_again(loop, loads),
            programs_per_sm=most / target.saturating_programs,
            **prefetch_estimates(axes, loads),
        )
        if not candidate:
            return False
        rewriter = Rewriter(loop)
        x, y, z = (rewriter.add(tt.GetNumProgramsOp(axis=axis)) for axis in "xyz")
        programs = rewriter.add(arith.MulIOp(rewriter.add(arith.MulIOp(x, y)), z))
        few = rewriter.add(arith.CmpIOp(programs, rewriter.constant(i32, most), predicate="ule"))
        rewriter.at_start(loop.body, loads[0].location)
        later: ValueMap = {argument: argument for argument in loop.body.args}
        for _ in range(candidate.parameters["distance"]):
            later = advanced(rewriter, loop, later)
        runs = rewriter.add(arith.CmpIOp(later[loop.induction_var], loop.upperBound, predicate="slt"))
        branch = rewriter.insert(new_if(rewriter.add(arith.AndIOp(few, runs)), with_else=False))
        rewriter.before(branch.yields[0])
        for load in loads:
            prefetch(rewriter, axes, load, compute(rewriter, loop, list(load.operands[:2]), later))
        return True
