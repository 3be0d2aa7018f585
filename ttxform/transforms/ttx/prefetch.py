"""Asks the L2 cache for what a loop will load next. That takes no registers and cannot change a result."""

from dataclasses import dataclass

from xdsl.ir import SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import ValueMap
from ttxform.ir.types import i32, with_element
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.ttx.lookahead import (
    advanced,
    compute,
    innermost_loops,
    load_width,
    only_if,
    predictable_loads,
)
from ttxform.transforms.ttx.versions import functions_with_bodies


def _prefetch(rewriter: Rewriter, pointers: SSAValue, mask: SSAValue, pack: int) -> None:
    """One request for each `pack` elements that a thread holds."""
    words = with_element(pointers.type, i32)
    text = f"{{ .reg .pred p; setp.ne.b32 p, ${2 * pack}, 0; @p prefetch.global.L2 [${pack}]; }}"
    rewriter.insert(
        tt.ElementwiseInlineAsmOp(
            [pointers, rewriter.add(arith.ExtUIOp(mask, type=words))],
            type=[words],
            asm_string=text,
            constraints=",".join(["=r"] * pack + ["l"] * pack + ["r"] * pack),
            packed_element=pack,
            pure=False,
        )
    )


@dataclass(frozen=True)
class PrefetchLoads(Pass):
    """Prefetches into NVIDIA's L2 cache what a loop will load some iterations later."""

    name = "ttx-prefetch-loads"
    distance: int = 2

    def run(self, module: ModuleOp) -> None:
        for function in functions_with_bodies(module):
            loops = [
                (loop, loads) for loop in innermost_loops(function) if (loads := predictable_loads(loop))
            ]
            if loops:
                axes = AxisAnalysis(function, Mode.TRITON)
                for loop, loads in loops:
                    if (axes.ranges.trips(loop) or 0) > self.distance:
                        self._rewrite(loop, loads, axes)
                apply_patterns(function)

    def _rewrite(self, loop: scf.ForOp, loads: list[tt.LoadOp], axes: AxisAnalysis) -> None:
        rewriter = Rewriter(loads[0])
        later: ValueMap = {argument: argument for argument in loop.body.args}
        for _ in range(self.distance):
            later = advanced(rewriter, loop, later)
        runs = rewriter.add(arith.CmpIOp(later[loop.induction_var], loop.upperBound, predicate="slt"))
        for load in loads:
            pointers, *mask = compute(rewriter, loop, list(load.operands[:2]), later)
            _prefetch(
                rewriter,
                pointers,
                only_if(rewriter, runs, pointers, mask[0] if mask else None),
                load_width(axes, load),
            )
