"""Rewrites a function to an answer, in one go."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith
from ttxform.ir.clone import clone
from ttxform.ir.values import set_type
from ttxform.rewrite.slots import copy_slot, drop_slots
from ttxform.transforms.layouts.connect import Connector
from ttxform.transforms.layouts.problem import (
    Answer,
    Fit,
    Need,
    Node,
    Placement,
    Problem,
    Site,
    Value,
    price_of,
)


def apply_answer(problem: Problem, answer: Answer) -> None:
    answer = with_free_nodes(problem, answer)
    copies: dict[Value, list[SSAValue]] = {}
    uses: dict[Value, list[tuple[Site, Need]]] = {}
    for node in problem.nodes:
        placements = answer[node]
        if len(placements) > 1 and node.given in placements:
            placements = (node.given, *[made for made in placements if made is not node.given])
        sites, outputs = node.sites, [value.ssa for value in node.outputs]
        for count, made in enumerate(placements):
            if count:
                sites, outputs = _copy(node)
            if made is not node.given:
                _retype(outputs, made)
            for value, output in zip(node.outputs, outputs):
                copies.setdefault(value, []).append(output)
            for value, site, wanted in zip(node.inputs, sites, made.needs):
                uses.setdefault(value, []).append((site, wanted))
    connector = Connector(problem)
    for value, wanted_at in uses.items():
        connector.connect(value, copies[value], wanted_at)
    _erase(connector.unused_conversions(), problem.dead)


def with_free_nodes(problem: Problem, answer: Answer) -> Answer:
    """The answer, with each free node placed in every layout that is needed of it."""
    answer = dict(answer)
    for node in reversed(problem.nodes):
        if not node.free or node.rule is None:
            continue
        placements: list[Placement] = []
        needs = [
            (value, used.needs[port])
            for value in node.outputs
            for user, port in value.uses
            for used in answer[user]
        ]
        if len(needs) > 1:
            needs.sort(key=lambda pair: pair[1].fit is not Fit.EXACT)
        for value, wanted in needs:
            if placements and not price_of(value, placements, wanted):
                continue
            if not value.prices[node.given.gives[value.index], wanted]:
                placements.append(node.given)
            elif made := node.rule.backward(wanted.layout, node.given):
                placements.append(made)
        answer[node] = tuple(placements) or (node.given,)
    return answer


def _copy(node: Node) -> tuple[list[Site], list[SSAValue]]:
    """Copies a node right next to the original, so that a load crosses no write."""
    op = node.op
    if node.slot is not None:
        slot = copy_slot(node.slot, op.location)
        return slot.sites, list(slot.receivers)
    assert op.parent is not None
    copy = clone(op)
    op.parent.insert_op_after(copy, op)
    return [(copy, index) for _, index in node.sites], list(copy.results)


def _retype(outputs: Sequence[Any], made: Placement) -> None:
    for output, layout in zip(outputs, made.gives):
        set_type(output, output.type.with_encoding(layout))
        if isinstance(constant := getattr(output, "op", None), arith.ConstantOp):
            value: Any = constant.value
            constant.value = type(value)(output.type, value.raw)


def _erase(conversions: list[Operation], dead: list[Node]) -> None:
    """Erases ops and carried values all at once: they may use each other, in cycles through loops too."""
    for op in (*conversions, *(node.op for node in dead if node.slot is None)):
        op.detach()
        op.drop_all_references()
    drop_slots(node.slot for node in dead if node.slot is not None)
