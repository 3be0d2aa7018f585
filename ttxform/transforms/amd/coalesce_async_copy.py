from dataclasses import dataclass
from typing import cast

from ttxform.analysis.axis import AxisAnalysis
from ttxform.dialects import scf, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    BlockedEncoding,
    DistributedEncoding,
    PaddedSharedEncoding,
    SharedEncoding,
    SwizzledSharedEncoding,
    layout_of,
    spread,
)
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import bit_width
from ttxform.ir.walk import ancestors, find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.loops import known_trips
from ttxform.rewrite.relayout import convert_tensor_operands
from ttxform.targets import Family, Target
from ttxform.transforms.amd.architecture import amd_target
from ttxform.transforms.amd.lds.direct import common_run, legal_vector, writes_in_lane_order
from ttxform.transforms.amd.lds.padding import copy_source
from ttxform.transforms.base import Pass

Copy = ttg.AsyncCopyGlobalToLocalOp


def _in_lane_order(copy: Copy, blocked: BlockedEncoding, vector: int) -> DistributedEncoding | None:
    tensor, threads = copy.src.type, threads_of(copy)
    shared = cast(SharedEncoding, copy.result.type.encoding)
    if isinstance(shared, PaddedSharedEncoding):
        fills_a_warp = shared.layout.size("offset") >= vector * threads.lanes
        return copy_source(shared, vector, threads.lanes, threads.warps) if fills_a_warp else None
    sizes = list(layout_of(tensor).contiguity_per_thread)
    sizes[blocked.order[0]] = vector
    dealt = spread(tensor.dims, sizes, shared.order, threads.warps, threads.lanes, blocked.cga)
    return dealt.replace(order=blocked.order)


def _coalesce(copy: Copy, provable: int, target: Target) -> None:
    tensor, buffer = copy.src.type, copy.result.type
    blocked, shared, bits = tensor.encoding, buffer.encoding, bit_width(buffer.element_type)
    if not isinstance(blocked, BlockedEncoding):
        return
    if not isinstance(shared, (SwizzledSharedEncoding, PaddedSharedEncoding)):
        return
    run = common_run(tensor, buffer)
    # A pad cannot fall inside the chunk of a warp.
    widest = min(provable, run, *(interval // target.warp_size for interval, _ in shared.padding))
    if not (vector := legal_vector(widest, bits, target)):
        return
    if run >= provable and writes_in_lane_order(tensor, buffer, vector):
        return
    if encoding := _in_lane_order(copy, blocked, vector):
        copy.contiguity = vector
        convert_tensor_operands(copy, encoding)


def _may_run(copy: Copy) -> bool:
    """Peeling leaves loops of no trips behind, which `canonicalize` removes."""
    return all(known_trips(loop) != 0 for loop in ancestors(copy) if isinstance(loop, scf.ForOp))


@dataclass(frozen=True)
class CoalesceAsyncCopy(Pass):
    """Lays out the pointers of each direct-to-LDS copy so that a warp writes one unbroken chunk."""

    name = "tritonamdgpu-coalesce-async-copy"
    gfx_arch: str = ""

    def run(self, module: ModuleOp) -> None:
        target = amd_target(module, self.gfx_arch, self.name)
        if target.family not in (Family.CDNA3, Family.CDNA4):
            return
        if copies := list(filter(_may_run, find_all(module, Copy))):
            axes = AxisAnalysis(module)
            for copy, provable in [(copy, axes.vector_width(copy.src, copy.mask)) for copy in copies]:
                _coalesce(copy, provable, target)
        apply_patterns(module)
