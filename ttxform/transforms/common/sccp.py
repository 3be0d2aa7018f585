"""--sccp"""

from collections.abc import Hashable
from dataclasses import dataclass

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_dead
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.traits import ConstantLike
from ttxform.ir.walk import block_ops
from ttxform.rewrite.constants import constant_key, keeps_its_constants
from ttxform.rewrite.folding import Constant, constant_op
from ttxform.rewrite.propagation import ConstantPropagation
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class SCCP(Pass):
    """Propagates constants through branches, loops and calls of private functions."""

    name = "sccp"

    def run(self, module: ModuleOp) -> None:
        known = ConstantPropagation(module).known
        for op in block_ops(module.body.block):
            if isinstance(op, ModuleOp):
                self.run(op)
            else:
                _rewrite_isolated(op, known)


def _rewrite_isolated(op: Operation, known: dict[SSAValue, Constant]) -> None:
    for region in op.regions:
        if region.first_block:
            _Substitution(region.first_block, known, Rewriter(op)).rewrite(region)


class _Substitution:
    """Each constant goes to the very front of the entry block when it is first met."""

    def __init__(self, entry: Block, known: dict[SSAValue, Constant], rewriter: Rewriter) -> None:
        self.entry, self.known, self.rewriter = entry, known, rewriter
        self.made: dict[Hashable, SSAValue] = {}

    def rewrite(self, region: Region) -> None:
        pending = list(reversed(region.blocks))
        while pending:
            block = pending.pop()
            for op in block_ops(block):
                if op.results and all([self.substitute(result) for result in op.results]) and is_dead(op):
                    self.rewriter.erase(op)
                elif op.regions and keeps_its_constants(op):
                    _rewrite_isolated(op, self.known)
                else:
                    for nested in op.regions:
                        pending += reversed(nested.blocks)
            for argument in block.args:
                self.substitute(argument)

    def substitute(self, value: SSAValue) -> bool:
        if (constant := self.known.get(value)) is None:
            return False
        if (key := constant_key(constant, value.type)) not in self.made:
            new, old = constant_op(constant, value.type), value.owner
            if isinstance(old, Operation) and old.has_trait(ConstantLike):
                new.attributes = old.attributes
            self.rewriter.location = old.location if isinstance(old, Operation) else UNKNOWN
            self.made[key] = self.rewriter.at_start(self.entry).add(new)
        self.rewriter.replace_all_uses_with(value, self.made[key])
        return True
