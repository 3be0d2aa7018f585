from dataclasses import dataclass

from ttxform.analysis.matrix_cores import choose_dot_mfma, choose_wmma
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import BlockedEncoding
from ttxform.errors import TtxformError
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Target
from ttxform.transforms.amd.architecture import amd_target
from ttxform.transforms.amd.matrix.chains import role_of
from ttxform.transforms.amd.matrix.plain import rewrite_to_mfma, rewrite_to_scalar, rewrite_to_wmma, sizes_of
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class AccelerateMatmul(Pass):
    """Gives each dot the best matrix instruction of the AMD target, and that instruction's layouts."""

    name = "tritonamdgpu-accelerate-matmul"
    gfx_arch: str = ""
    matrix_instruction_size: int = 0
    kPack: int = 1

    def run(self, module: ModuleOp) -> None:
        if self.kPack < 1 or self.kPack.bit_count() != 1:
            raise TtxformError(f"kPack is a power of two, not {self.kPack}")
        target = amd_target(module, self.gfx_arch, self.name)
        for scaled in find_all(module, tt.DotScaledOp):
            if isinstance(scaled.d.type.encoding, BlockedEncoding):
                from ttxform.transforms.amd.matrix.scaled import rewrite_scaled_dot

                rewrite_scaled_dot(scaled, Rewriter(scaled), target, self.matrix_instruction_size)
        for dot in find_all(module, tt.DotOp):
            if isinstance(dot.d.type.encoding, BlockedEncoding):
                self._accelerate(dot, target)
        apply_patterns(module)

    def _accelerate(self, dot: tt.DotOp, target: Target) -> None:
        a, b = dot.a.type.element_type, dot.b.type.element_type
        sizes, tf32 = sizes_of(dot), dot.inputPrecision == "tf32"
        if target.mfma_version and (
            found := choose_dot_mfma(a, b, tf32, target, sizes, self.matrix_instruction_size)
        ):
            rewrite_to_mfma(dot, Rewriter(dot), role_of(dot), target, found, self.kPack)
        elif target.wmma_version and (found := choose_wmma(dot, target, sizes)):
            rewrite_to_wmma(dot, Rewriter(dot), role_of(dot), target, found)
        else:
            rewrite_to_scalar(dot, Rewriter(dot), target)
