"""The base class of the passes that `-O` runs on TTIR, where no layout tells the threads yet."""

from abc import abstractmethod
from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.cost.accesses import GlobalAccess, access_of
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.types import dims_of
from ttxform.rewrite.driver import apply_patterns
from ttxform.targets import parse_target
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class KernelPass(Pass):
    """A pass on TTIR that weighs its rewrites by what each thread will have to do."""

    num_warps: int = 4
    threads_per_warp: int = 32
    target: str = "cuda:90"

    @property
    def threads(self) -> int:
        return max(1, self.num_warps * self.threads_per_warp)

    def accesses(self, ops: list[Operation]) -> list[GlobalAccess]:
        """The loads, stores and read-modify-write atomics of tensors among `ops`."""
        found = [op for op in ops if isinstance(op, (tt.LoadOp, tt.StoreOp, tt.AtomicRMWOp))]
        return [
            access_of(op, parse_target(self.target), self.threads) for op in found if dims_of(op.ptr.type)
        ]

    @abstractmethod
    def rewrite(self, function: tt.FuncOp) -> bool:
        """Rewrites one function, and tells whether it left anything to fold."""

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            if self.rewrite(function):
                apply_patterns(function)
