"""Reverses the program ids where later programs run longer, as under a causal mask.

The GPU starts programs in the order of their ids. If the longest come last, most SMs idle while those end.
"""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.softmax import is_decay_factor
from ttxform.analysis.trends import Trend, together, trend_of, trend_of_trips
from ttxform.analysis.versions import MERGED, REVERSED
from ttxform.analysis.waiting import programs_may_wait
from ttxform.dialects import arith, scf, tt, ttng
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import int_attr
from ttxform.ir.types import i32
from ttxform.ir.walk import ancestors, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose


def _trend_of_work(loop: scf.ForOp, axis: str) -> Trend:
    """A table of trips is taken to rise only for an online softmax, whose usual mask is causal."""
    trend = trend_of_trips(loop, axis)
    if Trend.TABULATED in trend and any(is_decay_factor(x) for op in nested_ops(loop) for x in op.results):
        trend = trend & Trend.EITHER or Trend.RISING
    branches = (op for op in ancestors(loop) if isinstance(op, scf.IfOp))
    return Trend.EITHER if any(trend_of(op.operands[0], axis) for op in branches) else trend


def _reads_the_real_id(op: Operation) -> bool:
    if isinstance(op, tt.ElementwiseInlineAsmOp):
        return op.may_read_special_registers
    return isinstance(op, (tt.CallOp, tt.PrintOp, tt.AssertOp, ttng.CLCGetProgramIdOp))


def _why_illegal(function: tt.FuncOp) -> str:
    if any(map(_reads_the_real_id, nested_ops(function))):
        return "a call, a message or assembly may show the real id"
    if MERGED in function.attributes or programs_may_wait(function):
        return "programs may wait or work for each other"
    return ""


def _reverse(function: tt.FuncOp, axis: str) -> None:
    for op in find_all(function, tt.GetProgramIdOp):
        if op.axis == axis:
            rewriter = Rewriter(op)
            add, count = rewriter.add, rewriter.add(tt.GetNumProgramsOp(axis=axis))
            last = add(arith.SubIOp(count, rewriter.constant(i32, 1)))
            mirrored = add(arith.SubIOp(last, add(tt.GetProgramIdOp(axis=axis))))
            # Tells the range analyses, ours and LLVM's, what they knew of the id.
            rewriter.replace_with(op, add(arith.MaxSIOp(mirrored, rewriter.constant(i32, 0))))
    function.attributes[REVERSED] = int_attr("xyz".index(axis))


@dataclass(frozen=True)
class LongestFirst(Pass):
    """Starts the programs with the most iterations first, where their number grows with the id."""

    name = "ttx-longest-first"

    def run(self, module: ModuleOp) -> None:
        called = {call.callee for call in find_all(module, tt.CallOp)}
        for function in tt.defined_functions(module):
            loops = find_all(function, scf.ForOp)
            if not loops or REVERSED in function.attributes or function.sym_name in called:
                continue
            for axis in "zyx":
                if together(_trend_of_work(loop, axis) for loop in loops) == Trend.RISING:
                    if choose("longest-first", loops[0], illegal=_why_illegal(function)):
                        _reverse(function, axis)
                    break
