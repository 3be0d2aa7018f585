"""Why each conversion of a function is there, and which two ops force it."""

from dataclasses import dataclass
from enum import StrEnum

from xdsl.ir import Operation

from ttxform.dialects import ttg
from ttxform.transforms.layouts.apply import with_free_nodes
from ttxform.transforms.layouts.build import build_problem
from ttxform.transforms.layouts.dot_hoist import require_operand_hoists
from ttxform.transforms.layouts.optimize import functions_with_conversions
from ttxform.transforms.layouts.problem import Layout, Node, Value, needs_of, price_of
from ttxform.transforms.layouts.solve import solve

_FARTHEST = 2000
"""Values searched on each side of a conversion."""


class Cause(StrEnum):
    FIXED_ENDS = "fixed-ends"
    """Two pinned ops want different layouts."""
    NO_LAYOUT_FITS = "no-layout-fits"
    """The other side's layout cannot pass through an op."""
    NOT_COPYABLE = "not-copyable"
    """The value is needed in two layouts, and comes from an op that cannot be rematerialized."""
    CHEAPER = "cheaper"
    """Converting costs less than computing in the other layout."""
    AVOIDABLE = "avoidable"
    """The optimizer would move or remove it."""


@dataclass(frozen=True)
class Reason:
    conversion: ttg.ConvertLayoutOp
    cause: Cause
    source_op: Operation
    """The op that decides the layout of the operand."""
    result_op: Operation
    """The op that decides the layout of the result."""
    message: str


def conversion_reasons(module: Operation) -> list[Reason]:
    """One for each conversion whose result is used, in program order. The IR is not changed."""
    reasons: list[Reason] = []
    for function in functions_with_conversions(module):
        problem = build_problem(function)
        require_operand_hoists(problem)
        best = with_free_nodes(problem, solve(problem))
        for op in problem.conversions:
            value = problem.values[op.result]
            layout: Layout = op.result.type.encoding  # pyright: ignore[reportAssignmentType]
            users = [user for user, port in value.uses if user.given.needs[port].layout is layout]
            if not users:
                continue
            unmet = [need.layout for need in needs_of(value, best) if price_of(value, best[value.node], need)]
            reasons.append(_reason(op, value, layout, users, layout in unmet))
    return reasons


def _reason(op: ttg.ConvertLayoutOp, value: Value, layout: Layout, users: list[Node], stays: bool) -> Reason:
    held = value.node.given.gives[value.index]
    source, source_cause = _holder([(value.node, None, layout)], value)
    ends = [(user, port) for user, port in value.uses if user in users]
    result, result_cause = _holder([(user, port, held) for user, port in ends], value)
    first, second = source.op.name, result.op.name
    if not stays:
        cause, message = Cause.AVOIDABLE, "--tritongpu-remove-layout-conversions would move or remove it"
    elif source_cause is Cause.NO_LAYOUT_FITS:
        cause, message = source_cause, f"{first} cannot give the layout that {second} needs"
    elif result_cause is Cause.NO_LAYOUT_FITS:
        cause, message = result_cause, f"{second} cannot take the layout that {first} gives"
    elif source_cause is result_cause is Cause.FIXED_ENDS:
        cause, message = Cause.FIXED_ENDS, f"{first} and {second} each fix a layout, and the two differ"
    elif source_cause is Cause.NOT_COPYABLE:
        cause, message = source_cause, f"{first} must not exist twice, and {second} needs another layout"
    else:
        cause, message = (
            Cause.CHEAPER,
            f"recomputing it for {second} costs more than converting what suits {first}",
        )
    return Reason(op, cause, source.op, result.op, message)


def _holder(pending: list[tuple[Node, int | None, Layout]], converted: Value) -> tuple[Node, Cause]:
    """Carries the other side's layout away from a conversion, until an op refuses it.

    Each entry is a node, the input at which the layout arrives (None for an output) and the layout.
    Producers are asked before fellow users, since a copy of a producer would do.
    """
    seen = {node for node, _, _ in pending}
    single: Node | None = None
    fellows: list[tuple[Node, int | None, Layout]] = []
    for queue in (pending, fellows):
        for node, port, layout in queue:
            if node.rule is None:
                if queue is pending:
                    return node, Cause.FIXED_ENDS
                return (single, Cause.NOT_COPYABLE) if single else (node, Cause.CHEAPER)
            rule, given = node.rule, node.given
            made = rule.backward(layout, given) if port is None else rule.forward(port, layout, given)
            if made is None:
                return node, Cause.NO_LAYOUT_FITS
            if len(seen) > _FARTHEST:
                break
            if port is None and not node.copyable:
                single = single or node
            for value, old, new in zip(node.inputs, given.needs, made.needs):
                held = value.node.given.gives[value.index]
                follows = not value.prices[held, old] and value.prices[held, new]
                if follows and value is not converted and not value.node.free and value.node not in seen:
                    seen.add(value.node)
                    queue.append((value.node, None, new.layout))
            for value, old, new in zip(node.outputs, given.gives, made.gives):
                for user, at in value.uses:
                    wanted = user.given.needs[at]
                    if user not in seen and not value.prices[old, wanted] and value.prices[new, wanted]:
                        seen.add(user)
                        (fellows if port is None else queue).append((user, at, new))
    return single or pending[0][0], Cause.CHEAPER
