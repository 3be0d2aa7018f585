"""The stretches of a kernel that each become one `ttg.warp_specialize`.

A scope runs from the start of a block to the end of the kernel. There are several where the kernel first
branches on a scalar, so that the arms need not hold their buffers at the same time.
"""

from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.dialects import scf, tt
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.effects import is_effect_free, only_reads
from ttxform.ir.traits import Dot
from ttxform.ir.types import TensorType
from ttxform.ir.values import defining_op
from ttxform.ir.walk import ancestors, block_ops, nested_ops


class Unsuitable(Exception):
    """Says why a kernel cannot be specialized."""


def _is_scalar(op: Operation) -> bool:
    values = (value for inner in (op, *nested_ops(op)) for value in (*inner.operands, *inner.results))
    return not any(isinstance(value.type, TensorType) for value in values)


def _acts(op: Operation) -> bool:
    """Whether `op` does more than to give values."""
    if isinstance(op, scf.ForOp | scf.IfOp):
        return any(map(_acts, nested_ops(op)))
    return not (only_reads(op) or isinstance(op, AssumeOp))


class Scope:
    def __init__(self, block: Block, earlier: list[Operation]) -> None:
        self.block = block
        self.body = block_ops(block)[:-1]
        self.ops = [*earlier, *self.body]
        """All that a partition may copy, in order. The earlier ones only read."""
        self.kept = dict.fromkeys(filter(_is_scalar, earlier))
        """The scalar ops that run once before the partitions start, so that all see the same values."""
        outermost, acted = set(self.ops), False
        for op in self.body:
            acted = acted or _acts(op)
            inputs = (defining_op(x) for inner in (op, *nested_ops(op)) for x in inner.operands)
            if (
                _is_scalar(op)
                and (not acted or is_effect_free(op))
                and all(source in self.kept or source is op or source not in outermost for source in inputs)
            ):
                self.kept[op] = None
        self._outermost = outermost

    def is_shared(self, value: SSAValue) -> bool:
        """Whether the partitions take `value` from outside. Plain arithmetic they repeat."""
        op = value.owner
        if isinstance(op, Block):
            if isinstance(op.parent_op(), tt.FuncOp) and isinstance(value.type, TensorType):
                raise Unsuitable("a tensor is passed along a jump")
            return isinstance(op.parent_op(), tt.FuncOp)
        return op in self.kept and (
            bool(op.regions) or isinstance(op, tt.MakeTensorDescOp) or not is_effect_free(op)
        )

    def around(self, op: Operation) -> list[Operation]:
        """The loops and branches of the scope that hold `op`, innermost first."""
        found: list[Operation] = []
        while op not in self._outermost:
            found.append(op := next(ancestors(op)))
        return found

    def walk(self) -> list[Operation]:
        """The ops that only partitions will run, at any depth."""
        return [inner for op in self.ops if op not in self.kept for inner in (op, *nested_ops(op))]


def _scopes_in(block: Block, earlier: list[Operation]) -> list[Scope]:
    body = block_ops(block)[:-1]
    acting = list(filter(_acts, body))
    if not acting:
        return []
    branch = acting[0]
    if len(acting) == 1 and isinstance(branch, scf.IfOp) and not branch.results:
        before = body[: body.index(branch)]
        if not any(inner.has_trait(Dot) for op in before for inner in (op, *nested_ops(op))):
            arms = (arm for region in branch.regions for arm in region.blocks)
            return [scope for arm in arms for scope in _scopes_in(arm, earlier + before)]
    return [Scope(block, earlier)]


def _ends_kernel(block: Block) -> bool:
    end = cast(Operation, block.last_op)
    if end.operands:
        return False
    return all(isinstance(following.first_op, tt.ReturnOp) for following in end.successors)


def scopes_of(kernel: tt.FuncOp) -> list[Scope]:
    scopes: list[Scope] = []
    earlier: list[Operation] = []
    for block in kernel.body.blocks:
        found = _scopes_in(block, earlier)
        if found and not _ends_kernel(block):
            raise Unsuitable("it writes before a jump")
        scopes += found
        earlier = earlier if found else earlier + block_ops(block)[:-1]
    return scopes
