from dataclasses import dataclass
from math import prod
from typing import Any

from ttxform.cost.banks import WIDEST_ACCESS_BYTES
from ttxform.cost.shared_memory import buffer_bytes
from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import PaddedSharedEncoding, layout_of
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.walk import find_all
from ttxform.rewrite.relayout import convert_tensor_operands
from ttxform.targets import Family, Target
from ttxform.transforms.amd.lds.buffers import Buffer, find_buffers
from ttxform.transforms.amd.lds.padding import best_padding, copy_source, padded_tile
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose

_PAD_BYTES = (4, 8, 16, 32, 64, 128)


def _bytes(buffer: Any, encoding: Any) -> int:
    return buffer_bytes(buffer.with_encoding(encoding))


def _copy_vector(buffer: Buffer, contiguous: int, target: Target) -> int | None:
    """The elements that each lane copies at once now, and so can go on copying."""
    bits = bit_width(buffer.type.element_type)
    tensors = [
        next(value.type for value in copy.operands if isinstance(value.type, TensorType))
        for copy in buffer.copies
    ]
    held = min(layout_of(tensor).run("register", contiguous) for tensor in tensors)
    return max(
        (width // bits for width in target.direct_to_lds_bits if bits <= width <= held * bits), default=None
    )


def _better_encoding(buffer: Buffer, vector: int, target: Target) -> PaddedSharedEncoding | None:
    current, chunk = buffer.type.encoding, vector * target.warp_size
    contiguous, size = current.order[0], max(bit_width(buffer.type.element_type) // 8, 1)
    if prod(buffer.tile) <= chunk:
        return None
    rows = tuple(1 << bit for bit in range(buffer.tile[1 - contiguous].bit_length() - 1))
    plain = padded_tile(buffer.tile, contiguous, rows, chunk, WIDEST_ACCESS_BYTES // size)
    # A pad must keep every access aligned.
    widest = max(buffer.report(held, plain, target).vector_bytes for held in (*buffer.reads, *buffer.writes))
    pads = [pad // size for pad in _PAD_BYTES if max(widest, size) <= pad <= chunk * size // 8]
    if not pads:
        return None
    found = best_padding(
        buffer.tile, contiguous, chunk, pads, lambda encoding: buffer.cycles(encoding, target)
    )
    return found if buffer.cycles(found, target) < buffer.cycles(current, target) else None


def _refill(buffer: Buffer, encoding: PaddedSharedEncoding, vector: int) -> None:
    buffer.set_encoding(encoding)
    for copy in buffer.copies:
        threads = threads_of(copy)
        convert_tensor_operands(copy, copy_source(encoding, vector, threads.lanes, threads.warps))


@dataclass(frozen=True)
class PadLDS(Pass):
    """Pads direct-to-LDS buffers and permutes their rows, where the bank model finds fewer conflicts."""

    name = "ttx-amd-pad-lds"

    def run(self, module: ModuleOp) -> None:
        target = target_of(module)
        allocations = find_all(module, ttg.LocalAllocOp)
        if not allocations or target is None or target.family not in (Family.CDNA3, Family.CDNA4):
            return
        spare = target.shared_memory_bytes - sum(
            _bytes(op.result.type, op.result.type.encoding) for op in allocations
        )
        for buffer in find_buffers(module):
            current = buffer.type.encoding
            if not buffer.copies or all(
                buffer.report(held, current, target).degree == 1 for held in buffer.reads
            ):
                continue
            vector = _copy_vector(buffer, current.order[0], target)
            if vector and (better := _better_encoding(buffer, vector, target)):
                growth = _bytes(buffer.type, better) - _bytes(buffer.type, current)
                illegal = "" if growth <= max(spare, 0) else "the padding does not fit LDS"
                saved = buffer.cycles(current, target) - buffer.cycles(better, target)
                if choose("amd-pad-lds", buffer.copies[0], illegal=illegal, saved_cycles=saved, bytes=growth):
                    spare -= growth
                    _refill(buffer, better, vector)
