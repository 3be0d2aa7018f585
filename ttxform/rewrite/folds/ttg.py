"""Folds of shared-memory buffers and their views."""

from ttxform.dialects import ttg
from ttxform.ir.values import producer
from ttxform.rewrite.folding import Constant, Folded, folds, normalizes


@folds(ttg.LocalAllocOp)
def _allocate(op: ttg.LocalAllocOp, *constants: Constant) -> Folded:
    load = producer(op.src, ttg.LocalLoadOp)
    return load.src if load and load.src.type is op.result.type and not op.result.type.mutable else None


@folds(ttg.MemDescReinterpretOp)
def _reinterpret(op: ttg.MemDescReinterpretOp, source: Constant) -> Folded:
    return op.src if op.src.type is op.result.type else None


@folds(ttg.MemDescTransOp)
def _transpose(op: ttg.MemDescTransOp, source: Constant) -> Folded:
    return op.src if list(op.order) == sorted(op.order) and op.src.type is op.result.type else None


@normalizes(ttg.MemDescTransOp)
def _merge_transposes(op: ttg.MemDescTransOp) -> bool:
    if inner := producer(op.src, ttg.MemDescTransOp):
        op.src, op.order = inner.src, tuple(inner.order[axis] for axis in op.order)
    return inner is not None


@normalizes(ttg.MemDescSubsliceOp)
def _merge_subslices(op: ttg.MemDescSubsliceOp) -> bool:
    if inner := producer(op.src, ttg.MemDescSubsliceOp):
        op.src, op.offsets = inner.src, tuple(map(sum, zip(inner.offsets, op.offsets)))
    return inner is not None
