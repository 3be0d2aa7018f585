from dataclasses import dataclass

from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_hoistable, only_reads
from ttxform.ir.types import TensorType, i1
from ttxform.rewrite.hoisting import invariant_ops, loops_innermost_first
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class TritonLICM(Pass):
    """Moves invariant computations out of loops, and invariant loads out of loops that only read."""

    name = "triton-licm"

    def run(self, module: ModuleOp) -> None:
        for loop in loops_innermost_first(module):
            rewriter = Rewriter(loop)
            reading_loop = loop if isinstance(loop, scf.ForOp) and only_reads(loop) else None
            for op in invariant_ops(loop):
                if is_hoistable(op):
                    rewriter.move_before(op, loop)
                elif reading_loop and isinstance(op, tt.LoadOp) and _takes_mask(op):
                    _mask_unless_loop_runs(op, reading_loop, rewriter)
                    rewriter.move_before(op, loop)


def _takes_mask(load: tt.LoadOp) -> bool:
    """Whether a load can be masked. One through a block pointer cannot."""
    return isinstance(load.ptr.type, TensorType) == isinstance(load.result.type, TensorType)


def _mask_unless_loop_runs(load: tt.LoadOp, loop: scf.ForOp, rewriter: Rewriter) -> None:
    """Masks a hoisted load off if the loop makes no trip, as its address then need not be valid."""
    less = "ult" if loop.unsignedCmp else "slt"
    runs = rewriter.add(arith.CmpIOp(loop.lowerBound, loop.upperBound, predicate=less))
    if isinstance(pointers := load.ptr.type, TensorType):
        runs = rewriter.add(tt.SplatOp(runs, type=pointers.with_element(i1)))
    load.mask = runs if load.mask is None else rewriter.add(arith.AndIOp(runs, load.mask))
