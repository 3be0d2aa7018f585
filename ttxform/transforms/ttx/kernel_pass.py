"""The base class of the passes that `-O` runs on TTIR, where no layout tells the threads yet."""

from abc import abstractmethod
from dataclasses import dataclass

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class KernelPass(Pass):
    """A pass on TTIR that weighs its rewrites by what each thread will have to do."""

    num_warps: int = 4
    threads_per_warp: int = 32

    @property
    def threads(self) -> int:
        return max(1, self.num_warps * self.threads_per_warp)

    @abstractmethod
    def rewrite(self, function: tt.FuncOp) -> bool:
        """Tells whether it left anything to fold."""

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            if self.rewrite(function):
                apply_patterns(function)
