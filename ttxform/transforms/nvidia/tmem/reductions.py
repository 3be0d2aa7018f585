"""Lets a load of tensor memory find each row's minimum or maximum on the way."""

from ttxform.dialects import arith, tt, ttg, ttng
from ttxform.dialects.encodings import SliceEncoding, distributed_encoding, layout_of
from ttxform.ir.types import TensorType, f32
from ttxform.ir.values import producer
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.mma.operands import behind

# The kind of reduction, and whether NaN wins.
_COMBINERS: dict[type, tuple[str, bool | None]] = {
    arith.MaxNumFOp: ("max", None),
    arith.MinNumFOp: ("min", None),
    arith.MaximumFOp: ("max", True),
    arith.MinimumFOp: ("min", True),
}


@rule
def reduce_in_load(op: tt.ReduceOp, rewriter: Rewriter) -> None:
    found = _COMBINERS.get(type(op.single_combiner()))
    load = producer(behind(op.srcs[0], ttg.ConvertLayoutOp), ttng.TMEMLoadOp)
    if not found or op.axis != 1 or not load or load.red is not None:
        return
    tensor, wanted = load.result.type, op.results[0].type
    layout = layout_of(tensor)
    spread = any(basis & layout.mask(1) for basis in (*layout.lane, *layout.warp, *layout.block))
    if spread or tensor.element_type != f32 or tensor.dims[1] < 2 or not isinstance(wanted, TensorType):
        return
    rows = wanted.with_encoding(SliceEncoding(1, distributed_encoding(tensor)))
    types = [tensor, load.token and load.token.type, rows]
    fused = ttng.TMEMLoadOp(load.src, load.dep, redOp=ttng.RedOpAttr(found[0]), NaN=found[1], type=types)
    rewriter.replace(load, fused, fused.results[:-1])
    reduced = fused.results[-1]
    rewriter.replace_with(op, reduced if rows == wanted else converted(rewriter, reduced, wanted.encoding))
