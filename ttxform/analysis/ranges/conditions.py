"""Comparisons that are known to hold in some part of a function."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.analysis.dominance import immediate_dominators
from ttxform.dialects import arith, cf, scf
from ttxform.dialects.arith import NEGATED_PREDICATES, SWAPPED_PREDICATES
from ttxform.dialects.intrinsics import AssumeOp

_MAX_SCOPE = 128
"""Of the blocks that lead to an op. A long run of early returns would else take quadratic time."""


class Relation(NamedTuple):
    """`lhs predicate rhs`"""

    lhs: SSAValue
    predicate: str
    rhs: SSAValue


def relations(condition: SSAValue, outcome: bool = True) -> list[Relation]:
    """The comparisons that follow from a condition having this outcome."""
    found: list[Relation] = []
    seen, pending = {condition}, [condition]
    while pending:
        op = pending.pop().owner
        if isinstance(op, arith.CmpIOp):
            found.append(
                Relation(op.lhs, op.predicate if outcome else NEGATED_PREDICATES[op.predicate], op.rhs)
            )
        elif isinstance(op, arith.AndIOp if outcome else arith.OrIOp):
            pending += [operand for operand in op.operands if operand not in seen]
            seen.update(op.operands)
    return found


class Conditions:
    """Relations from assumptions and, with `branches`, from the tests that lead to a block.

    An assumption covers its whole block, earlier ops included, and every block that this dominates.
    """

    def __init__(self, ops: list[Operation], branches: bool) -> None:
        self.about: dict[SSAValue, dict[Block, list[Relation]]] = {}
        self._scopes: dict[Block, dict[Block, None]] = {}
        self._dominators: dict[Region, dict[Block, Block]] = {}
        for op in ops:
            if isinstance(op, AssumeOp):
                self._add(op.parent, op.cond, True)
            elif branches and isinstance(op, scf.IfOp):
                self._add(op.thenRegion.first_block, op.condition, True)
                self._add(op.elseRegion.first_block, op.condition, False)
            elif branches and isinstance(op, cf.CondBranchOp):
                for target, outcome in zip(op.successors, (True, False)):
                    if target.has_one_use():
                        self._add(target, op.condition, outcome)

    def _add(self, block: Block | None, condition: SSAValue, outcome: bool) -> None:
        for lhs, predicate, rhs in relations(condition, outcome) if block else ():
            assert block is not None
            for relation in (
                Relation(lhs, predicate, rhs),
                Relation(rhs, SWAPPED_PREDICATES[predicate], lhs),
            ):
                if arith.constant_int(relation.lhs) is None:
                    self.about.setdefault(relation.lhs, {}).setdefault(block, []).append(relation)

    def holding(self, value: SSAValue, block: Block) -> list[Relation]:
        """What is known in `block` with `value` on the left."""
        known = self.about.get(value, {})
        return [relation for where in reversed(self._scope(block)) for relation in known.get(where, ())]

    def _scope(self, block: Block) -> dict[Block, None]:
        """The blocks that have been entered whenever `block` runs."""
        if (scope := self._scopes.get(block)) is None:
            scope = self._scopes[block] = {}
            current: Block | None = block
            while current is not None and (region := current.parent) is not None and len(scope) < _MAX_SCOPE:
                scope[current] = None
                if current is region.first_block:
                    current = region.parent and region.parent.parent
                    continue
                if region not in self._dominators:
                    self._dominators[region] = immediate_dominators(region)
                current = self._dominators[region].get(current)
        return scope
