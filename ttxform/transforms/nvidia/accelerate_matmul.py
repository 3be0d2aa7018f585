"""Moves dots onto NVIDIA's tensor cores."""

from dataclasses import dataclass

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.analysis.tensor_cores import (
    NATIVE_FP8,
    Mma,
    choose_mma,
    choose_scaled_mma,
    multiplies_fp8_in_mma_sync,
)
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import BlockedEncoding, NvidiaMmaEncoding
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import bit_width, f16, is_int, with_element
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.targets import Target
from ttxform.transforms.base import Pass
from ttxform.transforms.ttgir.scaled_dots import decompose_scaled_dot, transpose_scaled_dot


def _nvidia_target(op: Operation) -> Target:
    target = target_of(op)
    if target is None or not target.is_nvidia:
        raise error_at(op, f"{AccelerateMatmul.name} needs a 'ttg.target' such as \"cuda:90\" on the module")
    return target


@rule
def accelerate_dot(op: tt.DotOp, rewriter: Rewriter) -> None:
    if not isinstance(op.d.type.encoding, BlockedEncoding):
        return
    from ttxform.transforms.nvidia.mma import sync, tcgen05, warp_group

    warps = threads_of(op).warps
    if mma := choose_mma(op, _nvidia_target(op), warps).mma:
        {Mma.SYNC: sync, Mma.WARP_GROUP: warp_group, Mma.TCGEN05: tcgen05}[mma].rewrite_dot(
            op, rewriter, warps
        )


@rule
def accelerate_scaled_dot(op: tt.DotScaledOp, rewriter: Rewriter) -> None:
    if not isinstance(op.d.type.encoding, BlockedEncoding):
        return
    from ttxform.transforms.nvidia.mma import sync, tcgen05

    target, warps = _nvidia_target(op), threads_of(op).warps
    mma = choose_scaled_mma(op, target, warps).mma
    if mma is Mma.TCGEN05:
        tcgen05.rewrite_scaled_dot(op, rewriter, target, warps)
    elif mma is Mma.SYNC:
        sync.rewrite_scaled_dot(op, rewriter, warps)
    else:
        decompose_scaled_dot(op, rewriter)


def _widened(rewriter: Rewriter, value: SSAValue, element: Attribute) -> SSAValue:
    cast = arith.ExtSIOp if is_int(element) else tt.FpToFpOp if bit_width(value.type) == 8 else arith.ExtFOp
    return rewriter.add(cast(value, type=with_element(value.type, element)))


def _widen_operands(dot: tt.DotOp) -> None:
    """Widens operands for scalar multiply-adds, which need one type, and where `mma.sync` is slow on fp8."""
    element, encoding = dot.a.type.element_type, dot.d.type.encoding
    if isinstance(encoding, NvidiaMmaEncoding):
        if element not in NATIVE_FP8 or encoding.is_hopper or multiplies_fp8_in_mma_sync(_nvidia_target(dot)):
            return
        wide = f16
    else:
        wide = dot.d.type.element_type
    if bit_width(element) < bit_width(wide) and is_int(element) == is_int(wide):
        rewriter = Rewriter(dot)
        for index in (0, 1):
            dot.operands[index] = _widened(rewriter, dot.operands[index], wide)


@dataclass(frozen=True)
class AccelerateMatmul(Pass):
    """Gives each dot the best matrix instruction of the NVIDIA target, and that instruction's layouts."""

    name = "tritongpu-accelerate-matmul"

    def run(self, module: ModuleOp) -> None:
        dots = find_all(module, tt.AnyDotOp)
        for dot in dots:
            if isinstance(dot, tt.DotScaledOp) and dot.a_scale is None and dot.b_scale is not None:
                transpose_scaled_dot(dot, Rewriter(dot))
        apply_patterns(module, [accelerate_dot, accelerate_scaled_dot])
        for dot in find_all(module, tt.DotOp) if dots else ():
            _widen_operands(dot)
