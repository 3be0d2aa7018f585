"""Folds of Triton's own ops."""

from ttxform.dialects import tt
from ttxform.ir.constants import DenseAttr, number_attr, raw_attr, splat_raw
from ttxform.ir.values import producer, types_of
from ttxform.rewrite.folding import Constant, Folded, folds, normalizes
from ttxform.rewrite.folds.evaluation import splat_float


def _resplat(op: tt.SplatOp | tt.UnaryViewOp, source: Constant) -> Folded:
    raw = splat_raw(source)
    return None if raw is None else DenseAttr(op.result.type, (raw,))


@folds(tt.AddPtrOp)
def _add_to_pointer(op: tt.AddPtrOp, pointer: Constant, offset: Constant) -> Folded:
    return op.ptr if offset is not None and splat_raw(offset) == 0 else None


@folds(tt.SplatOp)
def _splat(op: tt.SplatOp, source: Constant) -> Folded:
    return None if source is None else _resplat(op, source)


@folds(tt.MakeRangeOp)
def _range(op: tt.MakeRangeOp) -> Folded:
    return raw_attr(op.result.type, op.start) if op.result.type.size == 1 else None


@folds(tt.ExpandDimsOp)
def _expand(op: tt.ExpandDimsOp, source: Constant) -> Folded:
    return DenseAttr(op.result.type, source.raw) if isinstance(source, DenseAttr) else None


@folds(tt.BroadcastOp)
def _broadcast(op: tt.BroadcastOp, source: Constant) -> Folded:
    return op.src if op.src.type is op.result.type else _resplat(op, source)


@folds(tt.ReshapeOp)
def _reshape(op: tt.ReshapeOp, source: Constant) -> Folded:
    if op.src.type is op.result.type and not op.allow_reorder:
        return op.src
    return DenseAttr(op.result.type, source.raw) if isinstance(source, DenseAttr) else None


@folds(tt.TransOp)
def _transpose(op: tt.TransOp, source: Constant) -> Folded:
    if op.src.type is op.result.type and list(op.order) == sorted(op.order):
        return op.src
    return _resplat(op, source)


@normalizes(tt.TransOp)
def _merge_transposes(op: tt.TransOp) -> bool:
    if inner := producer(op.src, tt.TransOp):
        op.src, op.order = inner.src, tuple(inner.order[axis] for axis in op.order)
    return inner is not None


@folds(tt.SplitOp)
def _split(op: tt.SplitOp, source: Constant) -> Folded:
    join = producer(op.src, tt.JoinOp)
    return list(join.operands) if join and types_of(join.operands) == types_of(op.results) else None


@folds(tt.JoinOp)
def _join(op: tt.JoinOp, lhs: Constant, rhs: Constant) -> Folded:
    split = producer(op.lhs, tt.SplitOp)
    if split and op.operands == list(split.results) and split.src.type is op.result.type:
        return split.src
    return None


@folds(tt.BitcastOp)
def _bitcast(op: tt.BitcastOp, source: Constant) -> Folded:
    return op.src if op.src.type == op.result.type else None


@folds(tt.FpToFpOp)
def _convert_float(op: tt.FpToFpOp, source: Constant) -> Folded:
    """Folds no constant but zero, as the rounding of others depends on the target."""
    if op.src.type == op.result.type:
        return op.src
    number = splat_float(source, op.src.type)
    return number_attr(op.result.type, number) if number is not None and number == 0 else None
