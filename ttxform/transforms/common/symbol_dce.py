from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation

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
            pending += [unreached.pop(name) for name in _references(pending.pop()) if name in unreached]
        for function in unreached.values():
            Rewriter(function).erase(function)


def _references(root: Operation) -> Iterator[str]:
    """Any attribute may name a symbol, not only the callee of a call."""
    pending: list[Attribute] = []
    for op in (root, *nested_ops(root)):
        pending += [*op.properties.values(), *op.attributes.values()]
    while pending:
        attribute = pending.pop()
        if type(attribute) is SymbolRefAttr:
            yield attribute.root_reference.data
        elif type(attribute) is ArrayAttr:
            pending += attribute.data
        elif type(attribute) is DictionaryAttr:
            pending += attribute.data.values()
