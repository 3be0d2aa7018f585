"""Drops the values that loops and branches pass around needlessly, and loops that do not repeat."""

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import scf
from ttxform.ir.walk import is_defined_inside
from ttxform.rewrite.loops import drop_carried, drop_if_results, drop_while_values, known_trips
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule

Handovers = dict[SSAValue, tuple[SSAValue, ...]]
"""For each result and block argument of an op, the values that control flow may give it."""


def _handovers(op: Operation) -> Handovers:
    if isinstance(op, scf.ForOp):
        yielded = op.yield_op.operands
        both = list(zip(op.operands[3:], yielded))
        leaving = zip(yielded) if known_trips(op) else both
        return dict([*zip(op.iter_args, both), *zip(op.results, leaving)])
    if isinstance(op, scf.WhileOp):
        forwarded = list(zip(op.condition_op.args))
        table: Handovers = dict(zip(op.before.block.args, zip(op.operands, op.yield_op.operands)))
        return table | dict(zip(op.after.block.args, forwarded)) | dict(zip(op.results, forwarded))
    assert isinstance(op, scf.IfOp)
    return dict(zip(op.results, zip(*(end.operands for end in op.yields))))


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


def _unused(*rows: tuple[SSAValue, ...]) -> list[int]:
    return [at for at, column in enumerate(zip(*rows)) if all(value.first_use is None for value in column)]


@rule
def drop_unused_values(op: scf.ForOp | scf.WhileOp | scf.IfOp, rewriter: Rewriter) -> None:
    """A carried value that only feeds its own update stays, as in Triton."""
    entering: list[int] = []
    if isinstance(op, scf.WhileOp):
        entering, leaving = _unused(op.before.block.args), _unused(op.after.block.args, op.results)
    else:
        leaving = _unused(op.results, op.iter_args) if isinstance(op, scf.ForOp) else _unused(op.results)
    if not entering and not leaving:
        return
    ends = [block.last_op for region in op.regions for block in region.blocks if block.last_op]
    for user in (op, *ends):
        rewriter.revisit_producers(user)
    if isinstance(op, scf.WhileOp):
        drop_while_values(op, entering, leaving)
    elif isinstance(op, scf.ForOp):
        drop_carried(op, leaving)
    else:
        drop_if_results(op, leaving)
    rewriter.notify_op_modified(op)


@rule
def inline_short_loop(op: scf.ForOp, rewriter: Rewriter) -> None:
    trips = known_trips(op)
    if trips == 0:
        rewriter.replace_with(op, *op.initArgs)
    elif trips == 1:
        rewriter.replace_with(op, *rewriter.inline_body(op.body, op, [op.lowerBound, *op.initArgs]))


RULES = [bypass_copies, drop_unused_values, inline_short_loop]
