"""Loads and stores a buffer by halves, where a kernel splits or joins its columns."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt, ttg, ttng
from ttxform.dialects.encodings import TensorMemoryEncoding
from ttxform.dialects.history import release_of
from ttxform.ir.values import producer
from ttxform.releases import Lowering
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.mma.operands import behind
from ttxform.transforms.nvidia.tmem.accesses import default_registers

_SWAP_INNER = (0, 2, 1)
_NARROWEST_HALF = 8


def _can_halve(access: Any, buffer: Any, half: Any) -> bool:
    """Whether an access without tokens can become two, of tensors of the type `half`."""
    (rows, columns), encoding = buffer.type.dims, buffer.type.encoding
    if access.dep is not None or access.token is not None or not isinstance(encoding, TensorMemoryEncoding):
        return False
    whole_rows = encoding.shape_per_cta((rows, columns)) == (128, columns) and encoding.block_m == 128
    return whole_rows and half.dims == (rows, columns // 2) and columns // 2 >= _NARROWEST_HALF


def _half(buffer: Any, which: int, at: Operation, rewriter: Rewriter) -> SSAValue[Any]:
    whole = buffer.type
    rows, width, encoding = whole.dims[0], whole.dims[1] // 2, whole.encoding
    if not release_of(at).has(Lowering.SUBSLICE_KEEPS_ENCODING):
        encoding = encoding.replace(block_n=min(encoding.block_n, width))
    part = whole.replace(dims=(rows, width), encoding=encoding)
    return rewriter.add(ttng.TMEMSubSliceOp(buffer, offset=which * width, type=part))


def _reshape_in_order(value: SSAValue) -> tt.ReshapeOp | None:
    reshape = producer(value, tt.ReshapeOp)
    return reshape if reshape and not reshape.allow_reorder else None


@rule
def load_halves(op: tt.SplitOp, rewriter: Rewriter) -> None:
    """split(trans(reshape(load(m)))) -> load(left half of m), load(right half of m)"""
    swap = producer(behind(op.src, ttg.ConvertLayoutOp), tt.TransOp)
    reshape = swap and swap.order == _SWAP_INNER and _reshape_in_order(swap.src)
    load = reshape and producer(behind(reshape.src, ttg.ConvertLayoutOp), ttng.TMEMLoadOp)
    tensor, halves = op.outLHS.type, []
    if not load or not _can_halve(load, load.src, tensor):
        return
    rewriter.before(load)
    for which in (0, 1):
        part = _half(load.src, which, load, rewriter)
        held = tensor.with_encoding(default_registers(part.type, load))
        loaded = rewriter.add(ttng.TMEMLoadOp(part, type=[held, None, None]))
        halves.append(converted(rewriter, loaded, tensor.encoding))
    rewriter.replace_with(op, *halves)


@rule
def store_halves(op: ttng.TMEMStoreOp, rewriter: Rewriter) -> None:
    """store(reshape(trans(join(x, y))), m) -> store(x, left half of m); store(y, right half of m)"""
    reshape = _reshape_in_order(behind(op.src, ttg.ConvertLayoutOp))
    swap = reshape and producer(reshape.src, tt.TransOp)
    join = swap and swap.order == _SWAP_INNER and producer(swap.src, tt.JoinOp)
    if not join or not _can_halve(op, op.dst, join.lhs.type):
        return
    for which, value in enumerate(join.operands):
        part = _half(op.dst, which, op, rewriter)
        held = converted(rewriter, value, default_registers(part.type, op))
        rewriter.insert(ttng.TMEMStoreOp(part, None, held, op.pred, type=[]))
    rewriter.erase(op)


RULES = [load_halves, store_halves]
