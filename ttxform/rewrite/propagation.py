"""Finds the values that are constant, assuming the best: that a path never runs until it is shown to."""

from collections.abc import Iterable, Sequence
from typing import cast

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ttxform.analysis.symbols import symbols_named_by
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import splat_raw
from ttxform.ir.control_flow import Edge, edges_from
from ttxform.ir.traits import ConstantLike
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, nested_ops, successors_of
from ttxform.rewrite.folding import Constant, constant_of, fold
from ttxform.rewrite.loops import trips_allow


class ConstantPropagation:
    """`known` holds a constant, or None for a value that varies. A value that is never computed is absent.

    A value changes at most twice, so the time is linear.
    """

    def __init__(self, module: ModuleOp) -> None:
        self.known: dict[SSAValue, Constant] = {}
        self._reached: set[Block] = set()
        self._pending: dict[Operation, None] = {}
        self._watchers: dict[SSAValue, dict[Operation, None]] = {}
        self._functions = tt.functions_of(module)
        self._callers: dict[Operation, dict[Operation, None]] = {}
        escaping: set[str] = set()
        if not all(function.is_public for function in self._functions.values()):
            escaping.update(symbols_named_by(op for op in nested_ops(module) if type(op) is not tt.CallOp))
        for name, function in self._functions.items():
            if function.is_public or name in escaping:
                self._enter(function.body)
        while self._pending:
            op = self._pending.popitem()[0]
            if op.parent in self._reached:
                self._visit(op)

    def _merge(self, value: SSAValue, constant: Constant) -> None:
        if value in self.known:
            old = self.known[value]
            if old is None or old is constant or old == constant:
                return
            constant = None
        self.known[value] = constant
        for user in users(value):
            self._pending[user] = None
        if value in self._watchers:
            self._pending.update(self._watchers[value])

    def _vary(self, values: Iterable[SSAValue]) -> None:
        for value in values:
            self._merge(value, None)

    def _pass(self, sources: Iterable[SSAValue], targets: Iterable[SSAValue]) -> None:
        for source, target in zip(sources, targets):
            if source in self.known:
                self._merge(target, self.known[source])

    def _reach(self, block: Block | None, sources: Sequence[SSAValue] | None) -> None:
        """`sources` feed the block's last arguments; None stands for anything."""
        if block is None:
            return
        if block not in self._reached:
            self._reached.add(block)
            self._pending.update(dict.fromkeys(reversed(block_ops(block))))
        fed = len(block.args) - len(sources or ())
        self._vary(block.args[:fed])
        self._pass(sources or (), block.args[fed:])

    def _enter(self, region: Region, sources: Sequence[SSAValue] | None = None) -> None:
        self._reach(region.first_block, sources)

    def _can_take(self, edge: Edge) -> bool:
        if edge.when is not None:
            condition = edge.op.operands[0]
            truth = splat_raw(self.known.get(condition))
            return condition in self.known and (truth is None or bool(truth) == edge.when)
        loop = edge.op if edge.op.regions else edge.op.parent_op()
        return not isinstance(loop, scf.ForOp) or trips_allow(edge, loop)

    def _visit(self, op: Operation) -> None:
        if type(op) is tt.CallOp:
            self._visit_call(op)
        elif op.regions or op.next_op is None:
            self._visit_control_flow(op)
        elif op.results:
            self._visit_computation(op)

    def _visit_computation(self, op: Operation) -> None:
        if op.has_trait(ConstantLike):
            return self._merge(op.results[0], constant_of(op.results[0]))
        try:
            constants = [self.known[operand] for operand in op.operands]
        except KeyError:
            return  # The op is visited again when that operand is computed.
        if (folded := fold(op, constants)) is None:
            return self._vary(op.results)
        for result, equal in zip(op.results, folded):
            if isinstance(equal, Attribute):
                self._merge(result, equal)
            else:
                # It may be no operand, as a in (a - b) + b.
                self._watchers.setdefault(equal, {})[op] = None
                self._pass([equal], [result])

    def _visit_call(self, call: tt.CallOp) -> None:
        callee = self._functions.get(call.callee)
        if callee is None or callee.body.first_block is None:
            return self._vary(call.results)
        self._callers.setdefault(callee, {})[call] = None
        self._enter(callee.body, call.operands)
        for end in callee.returns():
            if end.parent in self._reached:
                self._pass(end.operands, call.results)

    def _visit_control_flow(self, op: Operation) -> None:
        if edges := edges_from(op):
            for edge in filter(self._can_take, edges):
                if edge.target is None:
                    self._pass(edge.values, edge.receivers)
                else:
                    self._reach(edge.target, edge.values)
        elif isinstance(op, tt.ReturnOp):
            for call in self._callers.get(cast(Operation, op.parent_op()), ()):
                self._pass(op.operands, call.results)
        else:
            for block in (*successors_of(op), *(region.first_block for region in op.regions)):
                self._reach(block, None)
            self._vary(op.results)
