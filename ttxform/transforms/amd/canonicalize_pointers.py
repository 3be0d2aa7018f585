from dataclasses import dataclass

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_dead
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.blocks import erase_unreachable_blocks
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.pointers.splitting import Splitter
from ttxform.transforms.amd.pointers.tracking import small_arguments, track_pointers
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class CanonicalizePointers(Pass):
    """Rewrites accesses as a scalar base plus offsets, the form that buffer ops take."""

    name = "tritonamdgpu-canonicalize-pointers"
    enable_large_tensor_ptr_canon: bool = False

    def run(self, module: ModuleOp) -> None:
        for function in find_all(module, tt.FuncOp):
            arguments = small_arguments(function).items()
            roots = {
                argument: small
                for argument, small in arguments
                if small or self.enable_large_tensor_ptr_canon
            }
            if not roots:
                continue
            erase_unreachable_blocks(function.body)
            splitter = Splitter(function, track_pointers(function, roots))
            splitter.run()
            for op in reversed(nested_ops(function)):
                if is_dead(op) and not op.regions:
                    Rewriter(op).erase(op)
            if splitter.slots:
                canonicalize(function)
