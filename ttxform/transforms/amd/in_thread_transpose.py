from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    AMDRotatingSharedEncoding,
    AMDWmmaEncoding,
    BlockedEncoding,
    DotOperandEncoding,
    LinearEncoding,
    operand_swizzle,
    spread,
)
from ttxform.dialects.threads import threads_of
from ttxform.ir.control_flow import edges_from, sources
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import find_all
from ttxform.rewrite.relayout import convert_result, convert_tensor_operands, converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass

_WRITE_BITS = 64
"""What a thread writes to LDS at once, along K."""
_WRITES = (ttg.LocalAllocOp, ttg.LocalStoreOp)
_ACCESSES = (ttg.LocalLoadOp, ttg.LocalStoreOp, ttg.LocalDeallocOp, ttg.MemDescIndexOp)


def _same_buffer(view: SSAValue) -> Iterator[SSAValue]:
    """The values that control flow or `memdesc_index` ties to `view`, in either direction."""
    yield from [view.owner.src] if isinstance(view.owner, ttg.MemDescIndexOp) else sources(view)
    for user in users(view):
        if isinstance(user, ttg.MemDescIndexOp):
            yield user.result
        for edge in edges_from(user):
            yield from (receiver for sent, receiver in zip(edge.values, edge.receivers) if sent is view)


def _is_understood(view: SSAValue) -> bool:
    made = isinstance(view.owner, (ttg.LocalAllocOp, ttg.MemDescIndexOp)) or bool(sources(view))
    return made and all(isinstance(user, _ACCESSES) or edges_from(user) for user in users(view))


def _loads_behind(writes: list[Any]) -> list[Any]:
    """The loads whose results are written, if nothing else but constants is."""
    history = reachable([write.src for write in writes], sources)
    loads = [value.owner for value in history if not sources(value) and arith.constant_value(value) is None]
    return loads if all(isinstance(load, tt.LoadOp) for load in loads) else []


def _transposable(tensor: TensorType, k_dim: int, read: Operation) -> BlockedEncoding | None:
    """The loads' encoding with a run along K in each thread. None if K is fastest already, or too short."""
    old = tensor.encoding
    if not isinstance(old, BlockedEncoding) or tensor.rank != 2 or old.order[0] == k_dim:
        return None
    room = tensor.dims[k_dim] // (old.threads_per_warp[k_dim] * old.warps_per_cta[k_dim])
    if room < 2:
        return None
    sizes, threads = list(old.size_per_thread), threads_of(read)
    sizes[k_dim] = min(room, _WRITE_BITS // bit_width(tensor))
    return spread(tensor.dims, sizes, old.order, threads.warps, threads.lanes, old.cga)


def _transpose_before(write: Any, encoding: BlockedEncoding) -> None:
    from ttxform.dialects import amdg

    rewriter, tensor = Rewriter(write), write.src.type
    turned = tensor.with_encoding(LinearEncoding(amdg.transposed_in_thread(encoding, tensor.dims)))
    write.src = rewriter.add(amdg.InThreadTransposeOp(converted(rewriter, write.src, encoding), type=turned))


def _transpose_buffer_of(read: ttg.LocalLoadOp) -> None:
    operand = read.result.type.encoding
    if not isinstance(operand, DotOperandEncoding):
        return
    if not isinstance(operand.parent, (AMDMfmaEncoding, AMDWmmaEncoding)):
        return
    views: list[Any] = list(reachable([read.src], _same_buffer))
    if not all(map(_is_understood, views)):
        return
    around = dict.fromkeys(op for view in views for op in (view.owner, *users(view)))
    writes: list[Any] = [op for op in around if isinstance(op, _WRITES) and op.src is not None]
    loads = _loads_behind(writes)
    if len({load.result.type for load in loads}) != 1:
        return
    tensor = loads[0].result.type
    if (encoding := _transposable(tensor, operand.k_dim, read)) is None:
        return
    for load in loads:
        convert_tensor_operands(load, encoding)
        convert_result(load, 0, encoding)
    for write in writes:
        _transpose_before(write, encoding)
    order = (operand.k_dim, 1 - operand.k_dim)
    swizzle = operand_swizzle(operand, tensor.dims, order, bit_width(tensor), encoding.cga)
    rotating = AMDRotatingSharedEncoding(
        swizzle.vec, swizzle.per_phase, swizzle.max_phase, order, swizzle.cga
    )
    for view in views:
        set_type(view, view.type.replace(encoding=rotating))


@dataclass(frozen=True)
class InThreadTranspose(Pass):
    """Transposes a dot's operand in registers on its way to LDS, so that K is contiguous there."""

    name = "tritonamdgpu-in-thread-transpose"

    def run(self, module: ModuleOp) -> None:
        for read in find_all(module, ttg.LocalLoadOp):
            _transpose_buffer_of(read)
