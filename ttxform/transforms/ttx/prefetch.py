"""Asks the L2 cache for what a loop will load next. That takes no registers and cannot change a result."""

from dataclasses import dataclass
from math import prod

from xdsl.ir import SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.axis.info import step_of
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.ir.clone import ValueMap
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.types import dims_of, i32, with_element
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.ttx.lookahead import (
    advanced,
    compute,
    innermost_loops,
    load_width,
    predictable_loads,
)
from ttxform.transforms.ttx.versions import functions_with_bodies

_BYTES_IN_FLIGHT = 13 << 18
"""About what keeps an H100's memory busy. A grid that asks for more in each iteration gains nothing."""
_SECTOR, _LINE = 32, 128
_MAX_PROGRAMS = 1 << 13
_FEWEST_PROGRAMS = 128
_UNROLLED_TRIPS = 16
"""LLVM unrolls a loop this short and starts its loads early, unless it holds a branch."""
_MAX_WARPS = 8
"""Larger programs hide the wait behind their own warps."""


def _prefetch(rewriter: Rewriter, pointers: SSAValue, mask: SSAValue | None, pack: int, line: int) -> None:
    """A thread holds `pack` neighbours. Of the threads that share `line` bytes, the first one asks."""
    words, size = with_element(pointers.type, i32), pack * step_of(pointers.type)
    wanted = rewriter.constant(words, 1) if mask is None else rewriter.add(arith.ExtUIOp(mask, type=words))
    text = (
        f"{{ .reg .pred p; .reg .b32 t; cvt.u32.u64 t, ${pack}; and.b32 t, t, {max(line - size, 0)}; "
        f"setp.lt.u32 p, t, ${2 * pack}; @p prefetch.global.L2 [${pack}]; }}"
    )
    rewriter.insert(
        tt.ElementwiseInlineAsmOp(
            [pointers, wanted],
            type=[words],
            asm_string=text,
            constraints=",".join(["=r"] * pack + ["l"] * pack + ["r"] * pack),
            packed_element=pack,
            pure=False,
        )
    )


def _run_bytes(axes: AxisAnalysis, load: tt.LoadOp) -> int:
    return max(axes[load.ptr].contiguity) * step_of(load.ptr.type)


def _bytes(load: tt.LoadOp) -> int:
    return prod(dims_of(load.ptr.type)) * step_of(load.ptr.type)


@dataclass(frozen=True)
class PrefetchLoads(Pass):
    """Prefetches into NVIDIA's L2 cache what a loop will load later, if the grid is small."""

    name = "ttx-prefetch-loads"
    distance: int = 2

    def run(self, module: ModuleOp) -> None:
        for function in functions_with_bodies(module):
            loops = [
                (loop, loads) for loop in innermost_loops(function) if (loads := predictable_loads(loop))
            ]
            if loops:
                axes = AxisAnalysis(function, Mode.TRITON)
                if any([self._rewrite(loop, loads, axes) for loop, loads in loops]):
                    apply_patterns(function)

    def _rewrite(self, loop: scf.ForOp, loads: list[tt.LoadOp], axes: AxisAnalysis) -> bool:
        if (axes.ranges.trips(loop) or 0) <= _UNROLLED_TRIPS or find_all(loop, tt.AtomicOp):
            return False
        # The assembler unrolls a loop that only loads and adds up, but not with a branch in it.
        only_adds_up = not any(op.regions or effects_of(op) & Effect.WRITES for op in nested_ops(loop))
        if (inherited_int(loop, "ttg.num-warps") or 4) > (_MAX_WARPS // 2 if only_adds_up else _MAX_WARPS):
            return False
        if any(_run_bytes(axes, load) < min(_SECTOR, _bytes(load)) for load in loads):
            return False
        most = min(_MAX_PROGRAMS, _BYTES_IN_FLIGHT // sum(map(_bytes, loads)))
        if most < _FEWEST_PROGRAMS:
            return False
        rewriter = Rewriter(loop)
        x, y, z = (rewriter.add(tt.GetNumProgramsOp(axis=axis)) for axis in "xyz")
        programs = rewriter.add(arith.MulIOp(rewriter.add(arith.MulIOp(x, y)), z))
        few = rewriter.add(arith.CmpIOp(programs, rewriter.constant(i32, most), predicate="ule"))
        rewriter.at_start(loop.body, loads[0].location)
        later: ValueMap = {argument: argument for argument in loop.body.args}
        for _ in range(self.distance):
            later = advanced(rewriter, loop, later)
        runs = rewriter.add(arith.CmpIOp(later[loop.induction_var], loop.upperBound, predicate="slt"))
        branch = rewriter.insert(new_if(rewriter.add(arith.AndIOp(few, runs)), with_else=False))
        rewriter.before(branch.yields[0])
        for load in loads:
            pointers, *mask = compute(rewriter, loop, list(load.operands[:2]), later)
            line = min(_LINE, _run_bytes(axes, load))
            _prefetch(rewriter, pointers, mask[0] if mask else None, load_width(axes, load), line)
        return True
