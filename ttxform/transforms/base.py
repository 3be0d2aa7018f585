"""The base class of native passes."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import cast

from xdsl.context import Context
from xdsl.dialects import builtin
from xdsl.passes import ModulePass

from ttxform.dialects.builtin import ModuleOp


@dataclass(frozen=True)
class Pass(ModulePass):
    """A frozen dataclass whose fields are the options: `num_warps` is given as `num-warps=8`.

    `name` is the flag. The docstring's first line is shown by `ttxform passes`.
    """

    @abstractmethod
    def run(self, module: ModuleOp) -> None: ...

    def apply(self, ctx: Context, op: builtin.ModuleOp) -> None:
        self.run(cast(ModuleOp, op))
