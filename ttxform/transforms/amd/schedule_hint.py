from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of, threads_of
from ttxform.errors import TtxformError, suggest
from ttxform.ir.constants import string_attr
from ttxform.ir.diagnostics import warn_at
from ttxform.ir.walk import find_all
from ttxform.targets import Family
from ttxform.transforms.base import Pass

STRATEGIES = ("iterative-ilp", "iterative-maxocc", "iterative-minreg", "max-ilp", "max-memory-clause")
_KEY = string_attr("amdgpu-sched-strategy")
# Triton 3.6 and 3.7 hand the first on to LLVM, and later releases the second. Each ignores the other.
_CARRIERS = ("passthrough", "llvm.passthrough")


def _sets_strategy(entry: Attribute) -> bool:
    return isinstance(entry, ArrayAttr) and entry.data[:1] == (_KEY,)


@dataclass(frozen=True)
class ScheduleHint(Pass):
    """Chooses the instruction scheduler with which LLVM compiles each kernel for AMD."""

    name = "ttx-amd-schedule-hint"
    strategy: str

    def __post_init__(self) -> None:
        # LLVM ignores a name that it does not know.
        if self.strategy not in STRATEGIES:
            hint = suggest(self.strategy, STRATEGIES) or f"; there are {', '.join(STRATEGIES)}"
            raise TtxformError(f"unknown scheduling strategy '{self.strategy}'{hint}")

    def run(self, module: ModuleOp) -> None:
        for kernel in (function for function in find_all(module, tt.FuncOp) if function.is_public):
            for carrier in _CARRIERS:
                old = kernel.attributes.get(carrier)
                others = (
                    [entry for entry in old.data if not _sets_strategy(entry)]
                    if isinstance(old, ArrayAttr)
                    else []
                )
                kernel.attributes[carrier] = ArrayAttr(
                    [*others, ArrayAttr([_KEY, string_attr(self.strategy)])]
                )
            target = target_of(kernel)
            if target and target.family is Family.GFX1250 and threads_of(kernel).warps <= 4:
                warn_at(
                    kernel,
                    "Triton 3.9 overrides this on gfx1250 with up to 4 warps; use its llvm_fn_attrs",
                )
