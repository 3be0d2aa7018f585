"""Gives asynchronous copies a layout in which neighbouring threads read neighbouring bytes."""

from dataclasses import dataclass

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.axis.analysis import thread_run
from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    BlockedEncoding,
    SwizzledSharedEncoding,
    distributed_encoding,
    layout_of,
    spread,
)
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import bit_width
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.relayout import convert_tensor_operands
from ttxform.transforms.base import Pass

Copy = ttg.AsyncCopyGlobalToLocalOp


def _is_small(copy: Copy) -> bool:
    """Whether a copy leaves threads idle. Coalescing takes such loads for cheap, and leaves any layout."""
    return copy.src.type.size < threads_of(copy).per_cta and bit_width(copy.result.type.element_type) >= 32


def _one_element_each(copy: Copy, axes: AxisAnalysis) -> BlockedEncoding:
    tensor, threads = copy.src.type, threads_of(copy)
    order, cga = axes.memory_order(copy.src), distributed_encoding(tensor).cga
    return spread(tensor.dims, (1,) * tensor.rank, order, threads.warps, threads.lanes, cga)


def _clipped(copy: Copy) -> BlockedEncoding | None:
    """A thread that holds more than the swizzle keeps together copies it in strided pieces."""
    tensor, buffer = copy.src.type, copy.result.type
    blocked, shared = tensor.encoding, buffer.encoding
    if not isinstance(blocked, BlockedEncoding) or not isinstance(shared, SwizzledSharedEncoding):
        return None
    layout, fastest = layout_of(tensor), blocked.order[0]
    together = consecutive_registers(
        offsets_of(layout, shared.linear_layout(buffer.alloc_shape[-shared.rank :]))
    )
    sizes = list(layout.contiguity_per_thread)
    if sizes[fastest] <= together:
        return None
    sizes[fastest], threads = together, threads_of(copy)
    return spread(tensor.dims, sizes, blocked.order, threads.warps, threads.lanes, blocked.cga)


def _contiguity(copy: Copy, encoding: BlockedEncoding, axes: AxisAnalysis) -> int:
    """1, as in Triton, if the lowering will find the width by itself. Else what the pipeliner knew of it."""
    dim, held = thread_run(copy.src.type.with_encoding(encoding))
    stated, found = min(copy.contiguity, held), axes.alignment(copy.src, dim)
    found = found if copy.mask is None else min(found, axes.mask_alignment(copy.mask, dim))
    return stated if found < stated and dim == thread_run(copy.src.type)[0] else 1


def _relayout(copy: Copy, encoding: BlockedEncoding, axes: AxisAnalysis) -> None:
    copy.contiguity = _contiguity(copy, encoding, axes)
    convert_tensor_operands(copy, encoding)


@dataclass(frozen=True)
class CoalesceAsyncCopy(Pass):
    """Fits the layout of each asynchronous copy to the vectors that its buffer's swizzle allows."""

    name = "tritongpu-coalesce-async-copy"

    def run(self, module: ModuleOp) -> None:
        copies = [copy for copy in find_all(module, Copy) if _is_small(copy) or _clipped(copy)]
        if copies:
            axes = AxisAnalysis(module)
            for copy in copies:
                encoding = _one_element_each(copy, axes) if _is_small(copy) else _clipped(copy)
                if encoding and encoding != copy.src.type.encoding:
                    _relayout(copy, encoding, axes)
        apply_patterns(module)
