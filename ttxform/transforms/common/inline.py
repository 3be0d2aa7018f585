"""--inline"""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.ir.walk import block_ops
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.inliner import Inliner
from ttxform.transforms.base import Pass

_NO_THRESHOLD = 2**32 - 1


@dataclass(frozen=True)
class Inline(Pass):
    """Inlines calls, canonicalizes every function, and erases private ones that are no longer called."""

    name = "inline"
    default_pipeline: str = "canonicalize"
    max_iterations: int = 4
    inlining_threshold: int = _NO_THRESHOLD
    """The largest callee to inline, in percent of its caller's ops."""

    def run(self, module: ModuleOp) -> None:
        if self.default_pipeline not in ("canonicalize", ""):
            raise TtxformError(f"'default-pipeline' is canonicalize or empty, not {self.default_pipeline!r}")
        for op in block_ops(module.body.block):
            if isinstance(op, ModuleOp):
                self.run(op)
        limited = 0 <= self.inlining_threshold < _NO_THRESHOLD
        simplify = canonicalize if self.default_pipeline else None
        Inliner(module, simplify, self.max_iterations, self.inlining_threshold if limited else None).run()
