"""Reads the layout problem off a function."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.analysis.dominance import reverse_post_order
from ttxform.analysis.graphs import reachable
from ttxform.cost.work import INSTRUCTION, LOOP_TRIPS, element_price
from ttxform.dialects import scf, ttg
from ttxform.dialects.encodings import DistributedEncoding
from ttxform.dialects.threads import Threads, target_of, threads_of
from ttxform.ir.control_flow import RegionFlowOp, slots_of
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import IsTerminator
from ttxform.ir.types import TensorType, encoding_of
from ttxform.ir.walk import block_ops
from ttxform.transforms.layouts import legality, pricing, rules
from ttxform.transforms.layouts.problem import Node, Problem, Site, Table, Value, need, placement

_TOP_WEIGHT = 64
_MOST_FREE_WORK = 16 * INSTRUCTION
"""For each element. Up to here, rematerialization costs under half of any conversion that moves data."""

AccessPrices = Callable[[Operation], Table | None]
"""Unpins a memory access, by giving the price of running it in each placement."""


def build_problem(
    function: Operation, *, copies: bool = True, access_prices: AccessPrices | None = None
) -> Problem:
    """States a function's problem. Without `copies`, only ops that take no tensor are rematerialized."""
    builder = _Builder(copies, access_prices)
    builder.add_regions(function, _TOP_WEIGHT, threads_of(function))
    problem, target = builder.finish(), target_of(function)
    if target is not None and target.is_amd:
        pricing.reprice_for_amd(problem.nodes)
    pricing.reprice_fused_products(problem.nodes)
    return problem


def _is_laid_out(value: Any) -> bool:
    of = value.type
    return type(of) is TensorType and isinstance(of.encoding, DistributedEncoding)


def _blocks_in_order(region: Region) -> list[Block]:
    """Definitions before their uses."""
    blocks = list(region.blocks)
    return blocks if len(blocks) < 2 else list(dict.fromkeys(reverse_post_order(region) + blocks))


class _Builder:
    def __init__(self, copies: bool, access_prices: AccessPrices | None) -> None:
        self.copies, self.access_prices = copies, access_prices
        self.nodes: list[Node] = []
        self.conversions: list[ttg.ConvertLayoutOp] = []
        self.values: dict[SSAValue, Value] = {}

    def add_regions(self, op: Operation, weight: int, threads: Threads) -> None:
        structured = isinstance(op, (scf.LoopOp, scf.IfOp))
        for region in op.regions:
            inside = threads.inside(op, region)
            for block in _blocks_in_order(region):
                ops = block_ops(block)
                if structured:
                    ops.pop()
                else:
                    for argument in filter(_is_laid_out, block.args):
                        self.add_node(op, [], [argument], weight)
                for nested in ops:
                    self.add_op(nested, weight, inside)

    def add_op(self, op: Operation, weight: int, threads: Threads) -> None:
        if op.regions and isinstance(op, (scf.LoopOp, scf.IfOp)):
            # An arm counts as less than the code around it, but both arms together as more.
            inner = weight * LOOP_TRIPS if isinstance(op, scf.LoopOp) else max(1, weight * 3 // 4)
            self.add_carried_values(op, weight, inner)
            self.add_regions(op, inner, threads)
            return
        sites = [(op, index) for index, operand in enumerate(op.operands) if _is_laid_out(operand)]
        results = [result for result in op.results if _is_laid_out(result)]
        if sites and results and isinstance(op, ttg.ConvertLayoutOp):
            self.conversions.append(op)
            return
        before = len(self.nodes)
        if op.regions:
            self.add_regions(op, weight, threads)
        if not sites and not results:
            return
        rule = None
        if len(self.nodes) == before:
            rule = legality.rule_of(op, len(sites), len(results), threads.per_cta)
        priced = self.access_prices(op) if rule is None and self.access_prices else None
        if priced is not None:
            rule = legality.shared_rule(rules.FreedAccess, len(sites), len(results))
        node = self.add_node(op, sites, results, weight, rule)
        if priced is not None:
            node.work = priced
        elif rule is not None:
            first: Any = results[0] if results else op.operands[sites[0][1]]
            node.work = pricing.work_prices(op, first.type.dims)
            all_tensors = len(results) == len(op.results) > 0
            node.copyable = all_tensors and (self.copies or not sites) and legality.can_rematerialize(op)

    def add_carried_values(self, op: RegionFlowOp, outer: int, inner: int) -> None:
        for slot in slots_of(op):
            first: Any = slot.receivers[0]
            if not _is_laid_out(first):
                continue
            rule = legality.shared_rule(rules.Carried, len(slot.edges), len(slot.receivers))
            node = self.add_node(op, slot.sites, slot.receivers, outer, rule)
            if isinstance(op, scf.LoopOp):
                node.weight = node.outputs[-1].weight = inner
            node.work = pricing.carrying_prices(first.type.dims)
            if not isinstance(op, scf.WhileOp):
                node.slot, node.copyable = slot, self.copies

    def add_node(
        self,
        op: Operation,
        sites: list[Site],
        outputs: Sequence[Any],
        weight: int,
        rule: rules.LayoutRule | None = None,
    ) -> Node:
        sources: list[Any] = [encoding_of(user.operands[index].type) for user, index in sites]
        results = tuple([output.type.encoding for output in outputs])
        if rule is None:
            fit = legality.pinned_fit(op)
            given = placement(tuple([need(source, fit) for source in sources]), results)
        else:
            given = rule.as_given(sources, results)
        node = Node(op, sites, weight, given, rule)
        for index, output in enumerate(outputs):
            prices = pricing.conversion_prices(output.type)
            value = Value(output, output.type, node, index, weight, prices)
            node.outputs.append(value)
            self.values[output] = value
        self.nodes.append(node)
        return node

    def finish(self) -> Problem:
        values = self.values
        for conversion in self.conversions:
            source: Any = conversion.src
            while source not in values:
                source = source.op.src
            values[conversion.result] = values[source]
        for node in self.nodes:
            node.inputs = [values[user.operands[index]] for user, index in node.sites]
        live = _live_nodes(self.nodes)
        nodes = [node for node in self.nodes if node in live]
        for node in nodes:
            for port, value in enumerate(node.inputs):
                value.uses.append((node, port))
        _mark_free(nodes)
        return Problem(nodes, [node for node in self.nodes if node not in live], self.conversions, values)


def _is_removable(node: Node) -> bool:
    """Whether the node may go once nothing needs its tensors."""
    op = node.op
    if node.copyable or node.slot is not None:
        return True
    if (op.regions and node.rule is None) or isinstance(op, scf.WhileOp) or op.has_trait(IsTerminator):
        return False
    scalars_used = any(result.first_use and not _is_laid_out(result) for result in op.results)
    return not scalars_used and not effects_of(op) & Effect.WRITES


def _live_nodes(nodes: list[Node]) -> dict[Node, None]:
    kept = [node for node in nodes if not _is_removable(node)]
    return reachable(kept, lambda node: [value.node for value in node.inputs])


def _mark_free(nodes: list[Node]) -> None:
    """Marks cheap nodes, mostly index arithmetic, as rematerialized. They are over half of all nodes."""
    work: dict[Node, int] = {}
    for node in nodes:
        if node.copyable and node.slot is None and node.rule is not None and node.rule.gives_any:
            sources = [value.node for value in node.inputs]
            if all([source.free for source in sources]):
                size = node.outputs[0].type.size
                work[node] = size * element_price(node.op) + sum([work[source] for source in set(sources)])
                node.free = work[node] <= size * _MOST_FREE_WORK
