"""Lets a branch that is taken anyway do the choosing of a `select`, which costs an op for each register."""

from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.dominance import Dominance
from ttxform.dialects import arith, scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.types import TensorType
from ttxform.ir.values import users
from ttxform.ir.walk import ancestors, find_all
from ttxform.rewrite.loops import add_if_result
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def _resolve_inside_branches(select: arith.SelectOp) -> None:
    """Replaces the select by its outcome inside each arm of a branch on the same condition."""
    for use in list(select.result.uses):
        inner: Operation = use.operation
        for outer in ancestors(inner):
            if isinstance(outer, scf.IfOp) and outer.condition is select.condition:
                taken = inner.parent_region() is outer.thenRegion
                use.operation.operands[use.index] = select.true_value if taken else select.false_value
                break
            inner = outer


def _host(select: arith.SelectOp, branches: list[scf.IfOp], dominance: Dominance) -> scf.IfOp | None:
    for branch in branches:
        if branch.parent is select.parent and dominance.is_before(select, branch):
            return branch if all(dominance.dominates(branch, user) for user in users(select.result)) else None
    return None


@dataclass(frozen=True)
class CombineTensorSelectAndIf(Pass):
    """Merges each select of tensors into a later scf.if on the same condition."""

    name = "tritongpu-combine-tensor-select-and-if"

    def run(self, module: ModuleOp) -> None:
        branches: dict[object, list[scf.IfOp]] = {}
        found = find_all(module, (scf.IfOp, arith.SelectOp))
        for op in found:
            if isinstance(op, scf.IfOp):
                branches.setdefault(op.condition, []).append(op)
        selects = [op for op in found if isinstance(op, arith.SelectOp) and op.condition in branches]
        for select in selects:
            _resolve_inside_branches(select)
        dominance = Dominance()
        hosts = [
            (select, host)
            for select in selects
            if isinstance(select.result.type, TensorType)
            and (host := _host(select, branches[select.condition], dominance))
        ]
        for select, host in hosts:
            Rewriter(select).replace_with(select, add_if_result(host, select.true_value, select.false_value))
