"""`--triton-nvidia-gpu-remove-tmem-tokens`. The work is done in `tmem/tokens.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class RemoveTMEMTokens(Pass):
    """Drops the tokens that order the accesses to tensor memory."""

    name = "triton-nvidia-gpu-remove-tmem-tokens"

    def run(self, module: ModuleOp) -> None:
        for function in find_all(module, tt.FuncOp):
            if (entry := function.body.first_block) is None:
                continue
            poison = Rewriter(function).at_start(entry).add(PoisonOp(type=ttg.ASYNC_TOKEN))
            if uses_tensor_memory(function):
                from ttxform.transforms.nvidia.tmem.tokens import remove_tokens

                remove_tokens(function, poison)
