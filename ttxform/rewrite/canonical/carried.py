"""Drops the values that loops and branches pass around needlessly, and loops that do not repeat."""

from xdsl.ir import SSAValue

from ttxform.dialects import scf
from ttxform.ir.control_flow import RegionFlowOp, slots_of
from ttxform.ir.walk import is_defined_inside
from ttxform.rewrite.loops import known_trips
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.rewrite.slots import drop_slots

Handovers = dict[SSAValue, tuple[SSAValue, ...]]
"""For each result and block argument of an op, the values that control flow may give it."""


def _handovers(op: RegionFlowOp) -> Handovers:
    handovers: Handovers = {}
    runs = isinstance(op, scf.ForOp) and known_trips(op)
    for edge in reversed(op.edges()):
        if not (runs and edge.op is op and edge.target is None):
            for receiver, value in zip(edge.receivers, edge.values):
                handovers[receiver] = (value, *handovers.get(receiver, ()))
    return handovers


def _origins(handovers: Handovers) -> dict[SSAValue, SSAValue | None]:
    """The one value that each can be a copy of; None if there are several."""
    takers: dict[SSAValue, list[SSAValue]] = {}
    pending: list[tuple[SSAValue, SSAValue | None]] = []
    for value, sources in handovers.items():
        for source in sources:
            if source in handovers:
                takers.setdefault(source, []).append(value)
            else:
                pending.append((value, source))
    origins: dict[SSAValue, SSAValue | None] = {}
    for value, origin in pending:
        if value in origins and (origins[value] is None or origins[value] is origin):
            continue
        origins[value] = None if value in origins else origin
        pending += [(taker, origins[value]) for taker in takers.get(value, ())]
    return origins


@rule
def bypass_copies(op: scf.ForOp | scf.WhileOp | scf.IfOp, rewriter: Rewriter) -> None:
    """Uses the outside value that a carried one always equals, or the first of two that are fed alike."""
    if not op.results and not isinstance(op, scf.WhileOp):
        return
    handovers = _handovers(op)
    origins = _origins(handovers)
    firsts: dict[object, SSAValue] = {}
    for value, sources in handovers.items():
        first = firsts.setdefault((value.owner, sources), value)
        if value.first_use is not None:
            origin = origins.get(value)
            outside = origin is not None and not is_defined_inside(origin, op)
            rewriter.replace_all_uses_with(value, origin if outside else first)


@rule
def drop_unused_values(op: RegionFlowOp, rewriter: Rewriter) -> None:
    """Drops the slots that nothing receives. One that only feeds its own update stays, as in Triton."""
    edges = op.edges()
    if all(value.first_use for edge in edges for value in edge.receivers):
        return
    if unused := [slot for slot in slots_of(op) if not any(value.first_use for value in slot.receivers)]:
        for sender in dict.fromkeys(edge.op for edge in edges):
            rewriter.revisit_producers(sender)
        drop_slots(unused)
        rewriter.notify_op_modified(op)


@rule
def inline_short_loop(op: scf.ForOp, rewriter: Rewriter) -> None:
    trips = known_trips(op)
    if trips == 0:
        rewriter.replace_with(op, *op.initArgs)
    elif trips == 1:
        rewriter.replace_with(op, *rewriter.inline_body(op.body, op, [op.lowerBound, *op.initArgs]))


RULES = [bypass_copies, drop_unused_values, inline_short_loop]
