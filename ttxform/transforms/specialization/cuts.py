"""Cutting tensors into equal parts along one dimension, and laying them out for fewer warps.

Rows of a product need only the same rows of A, but all of B:

    d[64:128] = a[64:128] @ b + c[64:128]        so `operand_cuts(dot, 0)` is [0, None, 0]
"""

from math import prod
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation

from ttxform.analysis.axis.hints import hint_vector
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import (
    BlockedEncoding,
    DotOperandEncoding,
    LinearEncoding,
    NvidiaMmaEncoding,
    SliceEncoding,
)
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.constants import dense, splat_raw
from ttxform.ir.effects import is_pointwise
from ttxform.ir.traits import Dot, WarpGroupDot
from ttxform.ir.types import TensorType, i32
from ttxform.transforms.specialization.scopes import Unsuitable

Cut = int | None
"""The dimension along which a value is cut. None stands for all of it."""

_SHAPED = (TensorType, ttg.MemDescType)
_KEEP_PLACES = (
    tt.PointerAccessOp,
    tt.DescriptorWriteOp,
    tt.MakeRangeOp,
    tt.SplatOp,
    tt.MapElementwiseOp,
    ttg.ConvertLayoutOp,
    ttg.LocalAllocOp,
    ttg.LocalLoadOp,
    PoisonOp,
)


def _source_cut(op: Any, cut: int) -> Cut:
    match op:
        case tt.ExpandDimsOp():
            return cut - (cut > op.axis)
        case tt.BroadcastOp():
            return cut if op.src.type.dims[cut] > 1 else None
        case tt.TransOp() | ttg.MemDescTransOp():
            return op.order[cut]
        case tt.ReduceOp():
            return cut + (cut >= op.axis)
        case tt.ScanOp() if cut != op.axis:
            return cut
        case tt.ReshapeOp() if not op.allow_reorder:
            old, outer = op.src.type.dims, prod(op.result.type.dims[:cut])
            for dim, extent in enumerate(old):
                if prod(old[:dim]) == outer and extent > 1:
                    return dim
        case tt.SplitOp():
            return cut
        case tt.JoinOp() if cut < op.lhs.type.rank:
            return cut
        case arith.ConstantOp() if splat_raw(op.value) is not None:
            return None
        case _ if getattr(op, "pack", 1) == 1 and (isinstance(op, _KEEP_PLACES) or is_pointwise(op)):
            return cut
    raise Unsuitable(f"'{op.name}' mixes the rows that would be cut apart")


def operand_cuts(op: Operation, cut: Cut) -> list[Cut]:
    """The part of each operand that a part of the results needs, or a part of a store."""
    if cut is None:
        return [None] * len(op.operands)
    if op.has_trait(Dot):
        if cut != 0 or not op.has_trait(WarpGroupDot):
            raise Unsuitable("only the rows of a wgmma can be cut")
        return [0, None, 0, None][: len(op.operands)]
    source = _source_cut(op, cut)
    return [source if isinstance(operand.type, _SHAPED) else None for operand in op.operands]


def _halved(counts: tuple[int, ...], slowest_first: Any) -> tuple[int, ...]:
    dim = next(dim for dim in slowest_first if counts[dim] > 1)
    return (*counts[:dim], counts[dim] // 2, *counts[dim + 1 :])


def _for_half_the_warps(encoding: Attribute | None) -> Any:
    """It does not look at the shape, so tensors that had one encoding still do."""
    match encoding:
        case BlockedEncoding():
            return encoding.replace(warps_per_cta=_halved(encoding.warps_per_cta, encoding.order[::-1]))
        case NvidiaMmaEncoding():
            dims = reversed(range(encoding.rank))
            return encoding.replace(warps_per_cta=_halved(encoding.warps_per_cta, dims))
        case SliceEncoding() | DotOperandEncoding():
            return encoding.replace(parent=_for_half_the_warps(encoding.parent))
        case LinearEncoding():
            layout = encoding.layout
            dropped = layout.bases("warp")[-1]
            shape = [extent >> bool(gone) for extent, gone in zip(layout.shape, dropped)]
            closed = layout.with_columns(warp=layout.warp[:-1]).map(
                shape, lambda basis: [x >> (0 < gone < x) for x, gone in zip(basis, dropped)]
            )
            return LinearEncoding(closed)
        case _:
            raise Unsuitable(f"{encoding} cannot be laid out for fewer warps")


class Share(NamedTuple):
    """Which of the parts a partition computes, and how many times fewer warps than the kernel it has."""

    part: int = 0
    parts: int = 1
    fewer_warps: int = 1

    def dims(self, dims: tuple[int, ...], cut: Cut) -> tuple[int, ...]:
        return tuple(extent // self.parts if dim == cut else extent for dim, extent in enumerate(dims))

    def type(self, of: Attribute, cut: Cut) -> Any:
        if isinstance(of, ttg.MemDescType):
            return of.replace(dims=self.dims(of.dims, cut), alloc_shape=self.dims(of.alloc_shape, cut))
        if not isinstance(of, TensorType):
            return of
        encoding = of.encoding
        for _ in range(self.fewer_warps.bit_length() - 1):
            encoding = _for_half_the_warps(encoding)
        return TensorType(of.element_type, self.dims(of.dims, cut), encoding)


def limit_hints(op: Operation, dims: tuple[int, ...], cut: int) -> None:
    """Keeps the hints of `op` true of any part, which has the extents `dims`."""
    for name in tt.HINTS:
        if vector := hint_vector(op.attributes.pop(name, None), len(dims)):
            limited = [min(x, dims[dim]) if dim == cut else x for dim, x in enumerate(vector)]
            op.attributes[name] = dense(TensorType(i32, (len(dims),)), limited)
