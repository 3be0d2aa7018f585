from dataclasses import dataclass

from ttxform.analysis.symbols import symbols_named_by
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class SymbolDCE(Pass):
    """Erases private functions that no public function can reach."""

    name = "symbol-dce"

    def run(self, module: ModuleOp) -> None:
        ops = block_ops(module.body.block)
        for op in ops:
            if isinstance(op, ModuleOp):
                self.run(op)
        unreached = {op.sym_name: op for op in ops if isinstance(op, tt.FuncOp) and not op.is_public}
        pending = [op for op in ops if not isinstance(op, tt.FuncOp) or op.is_public]
        while pending and unreached:
            root = pending.pop()
            names = symbols_named_by([root, *nested_ops(root)])
            pending += [unreached.pop(name) for name in names if name in unreached]
        for function in unreached.values():
            Rewriter(function).erase(function)
