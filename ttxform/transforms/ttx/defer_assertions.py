"""Assertions about loaded indices, as Inductor puts one before each gather.

Each is a branch and a barrier, which no load passes, and it keeps a loop from being batched. Here it waits
for the end of a loop that writes nothing. Meanwhile its condition masks the loads that depend on what it
tests. Outside loops that did not pay: the conditions take registers, and a sampler fell to 0.6x.
"""

from dataclasses import dataclass
from typing import Any, cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import Effect, effects_of, is_hoistable, is_pointwise
from ttxform.ir.types import dims_of
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.checked_indices import use_asserted_range

_MAX_ASSERTIONS = 16
"""Each has its condition traced."""


def _writes(op: Operation) -> bool:
    return not op.regions and not isinstance(op, tt.AssertOp) and bool(effects_of(op) & ~Effect.READ_GLOBAL)


def _suspects(check: tt.AssertOp) -> dict[SSAValue, None]:
    """The loaded values that it tests, and all that is computed from them."""
    parts = backward_slice([check.condition], lambda op: not isinstance(op, tt.LoadOp))
    tested = [x for x in parts if isinstance(x.owner, tt.LoadOp)]
    return reachable(tested, lambda x: [result for op in users(x) for result in op.results])


def _can_pass(check: tt.AssertOp, op: Operation, is_suspect: bool) -> bool:
    """A bad element may spoil only such results as the condition at their place covers."""
    if isinstance(op, tt.LoadOp):
        shape, dims = dims_of(check.condition.type), dims_of(op.ptr.type)
        covered = len(dims) == len(shape) and all(a in (1, b) for a, b in zip(shape, dims))
        return not op.isVolatile and (covered or not is_suspect)
    keeps_places = is_pointwise(op) or isinstance(op, tt.BroadcastOp)
    harmless = is_hoistable(op) and not op.regions and (keeps_places or not is_suspect)
    return harmless or isinstance(op, tt.AssertOp)


def _can_outlast(loop: scf.ForOp) -> bool:
    """Whether it holds no loop, and carries no bad index into a trip whose condition would not mask it."""
    if find_all(loop, scf.LoopOp):
        return False
    addresses = backward_slice([x for op in find_all(loop, tt.LoadOp) for x in op.operands], lambda op: True)
    carried = backward_slice([x for x in loop.iter_args if x in addresses], lambda op: True)
    return not any(isinstance(x.owner, tt.LoadOp) for x in carried)


def _mask(load: tt.LoadOp, condition: SSAValue[Any]) -> None:
    rewriter, kind = Rewriter(load), condition.type.with_dims(dims_of(load.ptr.type))
    safe = condition if kind == condition.type else rewriter.add(tt.BroadcastOp(condition, type=kind))
    load.mask = safe if load.mask is None else rewriter.add(arith.AndIOp(load.mask, safe))


def _masked_loads(check: tt.AssertOp) -> list[tt.LoadOp] | None:
    """The later loads of its block that depend on what it tests; None if it cannot wait for the end."""
    suspects, later = _suspects(check), block_ops(cast(Block, check.parent))[:-1]
    later = later[later.index(check) + 1 :]
    dependent = [op for op in later if any(x in suspects for x in op.operands)]
    if not suspects or not all(_can_pass(check, op, op in dependent) for op in later):
        return None
    return [op for op in dependent if isinstance(op, tt.LoadOp)]


def _defer(check: tt.AssertOp, loop: scf.ForOp) -> None:
    loads = _masked_loads(check) if _can_outlast(loop) else None
    illegal = "the loop could do harm with a bad index" if loads is None else ""
    if not choose("defer-assertions", check, illegal=illegal):
        return
    condition = check.condition
    for load in loads or ():
        _mask(load, condition)
    so_far, check.operands[0] = add_carried(loop, Rewriter(loop).constant(condition.type, 1))
    loop.yield_op.operands[-1] = Rewriter(loop.yield_op).add(arith.AndIOp(so_far, condition))
    Rewriter(check).move_after(check, loop)


def _before_all_writes(function: tt.FuncOp) -> list[scf.ForOp]:
    """The outermost loops in which no barrier orders a write before a load."""
    found: list[scf.ForOp] = []
    for op in block_ops(function.body.blocks[0]):
        if any(map(_writes, (op, *nested_ops(op)))):
            break
        found += [op] if isinstance(op, scf.ForOp) else []
    return found


@dataclass(frozen=True)
class DeferAssertions(Pass):
    """Uses the range that an assertion gives an index, and moves the assertion out of its loop."""

    name = "ttx-defer-assertions"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            checks = find_all(function, tt.AssertOp)[:_MAX_ASSERTIONS]
            for check in checks:
                use_asserted_range(check, function)
            for loop in _before_all_writes(function) if checks and function.is_public else ():
                for check in reversed(checks):
                    if check.parent is loop.body and dims_of(check.condition.type):
                        _defer(check, loop)
