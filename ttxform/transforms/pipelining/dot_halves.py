"""Splits a `wgmma` whose A is in registers along K, so that one half runs while the other's A is computed."""

from typing import Any, cast

from xdsl.ir import SSAValue

from ttxform.dialects import tt, ttg, ttng
from ttxform.dialects.encodings import NvidiaMmaEncoding
from ttxform.ir.clone import clone
from ttxform.ir.types import TensorType
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.buffer_slices import can_slice, slice_of

_NEVER = 1 << 30
"""As `maxNumImpreciseAcc`: no partial sums are set aside."""


def _halves_in_registers(a: SSAValue[Any], rewriter: Rewriter) -> list[SSAValue]:
    rows, depth = a.type.dims
    stacked = rewriter.add(tt.ReshapeOp(a, type=tt.ReshapeOp.result_type(a.type, (rows, 2, depth // 2))))
    split = rewriter.insert(tt.SplitOp(rewriter.add(tt.TransOp(stacked, order=(0, 2, 1)))))
    half = TensorType(a.type.element_type, (rows, depth // 2), a.type.encoding)
    return [rewriter.add(ttg.ConvertLayoutOp(part, type=half)) for part in split.results]


def split_in_halves(dot: ttng.WarpGroupDotOp) -> list[ttng.WarpGroupDotOp]:
    """Returns the dots that now do the work of `dot`: two, or itself."""
    a, mma = dot.a.type, cast(NvidiaMmaEncoding, dot.d.type.encoding)
    if not isinstance(a, TensorType) or a.rank != 2 or a.dims[1] <= mma.instr_shape[2]:
        return [dot]
    # Halves would set their partial sums aside at other points, and so round differently.
    if 0 < dot.maxNumImpreciseAcc <= a.dims[1] or not can_slice(dot.b, 0, a.dims[1] // 2):
        return [dot]
    rewriter = Rewriter(dot)
    lefts = _halves_in_registers(dot.a, rewriter)
    rights = [rewriter.add(slice_of(dot.b, 0, half, a.dims[1] // 2, read_only=True)) for half in (0, 1)]
    if dot.maxNumImpreciseAcc:
        dot.maxNumImpreciseAcc = _NEVER
    first = rewriter.insert(clone(dot))
    first.a, first.b = lefts[0], rights[0]
    dot.a, dot.b, dot.c, dot.useC = lefts[1], rights[1], first.d, None
    return [first, dot]
