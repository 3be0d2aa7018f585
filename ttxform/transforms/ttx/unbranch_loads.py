"""Takes the loads that feed a dot out of a branch in a loop, so that they can be pipelined.

if c: acc += dot(load(p), b)    ->    a = load(p, mask=c); if c: acc += dot(a, b)
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.memory import accesses_global, is_write
from ttxform.analysis.pipelining import may_be_pipelined, stages_of
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import effects_of, is_hoistable
from ttxform.ir.traits import Dot, producer_with
from ttxform.ir.types import TensorType, i1
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose


def _inputs_in(branch: scf.IfOp, load: Operation) -> list[Operation]:
    """The load, after the ops of the branch that it needs."""

    def inputs(op: Operation) -> Sequence[Operation]:
        owners = (operand.owner for operand in op.operands)
        return [x for x in owners if isinstance(x, Operation) and x.parent_op() is branch]

    return inputs_first([load], inputs)


def _can_leave(op: Operation) -> bool:
    return not op.isVolatile if isinstance(op, tt.LoadOp) else not op.regions and is_hoistable(op)


def _is_range_test(condition: SSAValue, loop: scf.ForOp) -> bool:
    """Whether it only orders counters and invariants, as a causal or a bounds check does."""
    parts = [x.owner for x in backward_slice([condition], loop.is_ancestor)]
    inside = [op for op in parts if isinstance(op, Operation) and loop.is_ancestor(op)]
    return not any(
        effects_of(op) or getattr(op, "predicate", "") in ("eq", "ne") or isinstance(op, arith.TruncIOp)
        for op in inside
    )


def _hoist(ops: list[Operation], branch: scf.IfOp) -> None:
    from ttxform.transforms.pipelining.guards import guard

    rewriter = Rewriter(branch)
    condition: SSAValue = branch.condition
    if ops[-1].parent_region() is branch.elseRegion:
        condition = rewriter.add(arith.XOrIOp(condition, rewriter.constant(i1, 1)))
    for op in ops:
        rewriter.move_before(op, branch)
        guard(op, condition)


def _unbranch(loop: scf.ForOp) -> None:
    from ttxform.transforms.pipelining.legality import ordered_throughout

    if ordered_throughout(loop):
        return
    ops = nested_ops(loop)
    factors = [x for op in ops if op.get_trait(Dot) is not None for x in op.operands[:2]]
    feeding = backward_slice(factors, loop.is_ancestor)
    writes = sum(accesses_global(op) and is_write(op) for op in ops)
    for branch in [op for op in block_ops(loop.body) if isinstance(op, scf.IfOp)]:
        loads = [x for x in find_all(branch, tt.LoadOp) if x.parent_op() is branch and x.result in feeding]
        for load in loads:
            if load.parent_op() is not branch or not isinstance(load.result.type, TensorType):
                continue
            moving = _inputs_in(branch, load)
            needed = backward_slice([branch.condition, *load.operands], loop.is_ancestor)
            if not all(map(_can_leave, moving)) or any(
                x.owner is branch or producer_with(x, Dot) for x in needed
            ):
                continue
            illegal = "the loop writes to memory" if writes else ""
            if choose(
                "unbranch-loads",
                load,
                illegal=illegal,
                may_be_rare=not _is_range_test(branch.condition, loop),
            ):
                _hoist(moving, branch)


@dataclass(frozen=True)
class UnbranchLoads(Pass):
    """Moves the loads for a dot out of a loop's branches, into masks, so that they are pipelined."""

    name = "ttx-unbranch-loads"
    num_stages: int = 3

    def run(self, module: ModuleOp) -> None:
        for loop in dict.fromkeys(branch.parent_op() for branch in find_all(module, scf.IfOp)):
            if (
                isinstance(loop, scf.ForOp)
                and may_be_pipelined(loop)
                and stages_of(loop, self.num_stages) > 1
            ):
                _unbranch(loop)
