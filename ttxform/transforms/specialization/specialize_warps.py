"""The two passes that specialize warps on Hopper: one where the author asks, one where it should pay."""

from dataclasses import dataclass

from ttxform.analysis.pipelining import stages_of
from ttxform.cost.registers import MAXNREG
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.values import users
from ttxform.ir.walk import enclosing, find_all, nested_ops
from ttxform.transforms.base import Pass


def _kernel_with_wgmma_loop(module: ModuleOp) -> tt.FuncOp | None:
    functions, target = tt.defined_functions(module), target_of(module)
    if len(functions) != 1 or target is None or target.capability != 90 or MAXNREG in module.attributes:
        return None
    dots = [op for op in nested_ops(functions[0]) if op.has_trait(WarpGroupDot)]
    is_plain = not any(getattr(dot, "isAsync", False) for dot in dots) and threads_of(functions[0]).ctas == 1
    return functions[0] if is_plain and any(enclosing(dot, scf.ForOp) for dot in dots) else None


def _marked_loops(kernel: tt.FuncOp) -> list[scf.ForOp]:
    return [loop for loop in find_all(kernel, scf.ForOp) if "tt.warp_specialize" in loop.attributes]


def _requested_stages(kernel: tt.FuncOp, default: int) -> int:
    """Those of a loop with `warp_specialize=True`. 0 where Triton ignores the mark, which users count on."""
    stages = max((stages_of(loop, default) for loop in _marked_loops(kernel)), default=0)
    return stages if min(stages, default) > 1 and threads_of(kernel).warps == 4 else 0


def _is_flattened(kernel: tt.FuncOp) -> bool:
    """Whether a marked loop finishes its tiles in a branch. The pipeliner keeps a dot in flight there."""
    dots = (op for loop in _marked_loops(kernel) for op in loop.body.ops if op.has_trait(WarpGroupDot))
    return any(isinstance(user.parent_op(), scf.IfOp) for dot in dots for user in users(dot.results[0]))


@dataclass(frozen=True)
class SpecializeWarps(Pass):
    """Gives the loads of a matrix loop their own warps, and each half of its tile to a warp group."""

    name = "ttx-specialize-warps"
    num_stages: int = 3

    def run(self, module: ModuleOp) -> None:
        if (kernel := _kernel_with_wgmma_loop(module)) is None:
            return
        if (requested := _requested_stages(kernel, self.num_stages)) or not _marked_loops(kernel):
            from ttxform.transforms.specialization.candidates import specialize

            specialize(module, kernel, requested or self.num_stages, is_marked=requested > 0)


@dataclass(frozen=True)
class HopperWarpSpecialization(Pass):
    """Specializes the warps of a kernel that has 4, and a loop with `warp_specialize=True`."""

    name = "nvgpu-warp-specialization"
    num_stages: int = 3
    dump_intermediate_steps: bool = False

    def run(self, module: ModuleOp) -> None:
        kernel = _kernel_with_wgmma_loop(module)
        if kernel and (stages := _requested_stages(kernel, self.num_stages)) and not _is_flattened(kernel):
            from ttxform.transforms.specialization.candidates import specialize

            specialize(module, kernel, stages, is_marked=True, is_plain=True)
