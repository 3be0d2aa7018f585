"""Follows a fact that the axis analysis lacks back to where it is lost.

A load of 4 f32 needs addresses that count up in runs of 4, start at multiples of 16 bytes, and share their
mask bit. Each is a `Goal` on a value. A goal that fails on `a + b` turns into goals on `a` and `b`; of these,
the ones that fail are followed further, until an op or an argument is itself to blame.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from xdsl.ir import BlockArgument, SSAValue

from ttxform.analysis.axis import HINTS, AxisAnalysis
from ttxform.analysis.axis.hints import hint_vector
from ttxform.analysis.axis.info import extents, step_of
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.origins import handed_over
from ttxform.dialects import arith, scf, tt
from ttxform.explainer import blame
from ttxform.explainer.findings import Cause
from ttxform.ir.traits import Elementwise

_MOST_CAUSES = 4


class Fact(Enum):
    """In the order of the fields of `Axis`."""

    CONSECUTIVE = 0
    MULTIPLE = auto()
    EQUAL = auto()


class Goal(NamedTuple):
    value: SSAValue[Any]
    fact: Fact
    dim: int
    need: int
    subject: str = "the address"
    verb: str = "adds"

    @property
    def role(self) -> str:
        """How a sentence about the value opens."""
        return f"{self.subject} {self.verb}"

    def on(self, value: SSAValue, fact: Fact | None = None, **changes: Any) -> "Goal":
        return self._replace(value=value, fact=fact or self.fact, **changes)


Leads = Iterable[Goal | Cause]
_RULES: dict[str, Callable[[Any, Goal, AxisAnalysis], Leads]] = {}


def _follows(*names: str) -> Callable[[Any], Any]:
    return lambda function: _RULES.update((name, function) for name in names)


def holds(goal: Goal, axes: AxisAnalysis) -> bool:
    known = axes[goal.value].axes[goal.dim][goal.fact.value]
    return known >= goal.need or (goal.fact is Fact.EQUAL and known >= extents(goal.value.type)[goal.dim])


class Tracer:
    """Remembers its answers: in a long kernel each address is often made from the one before."""

    def __init__(self, axes: AxisAnalysis) -> None:
        self.axes = axes
        self._known: dict[Goal, list[Cause]] = {}

    def root_causes(self, start: Goal) -> list[Cause]:
        """Why the goal fails: no cause if it holds, else at least one."""
        if start not in self._known:
            self._known[start] = [] if holds(start, self.axes) else self._search(start) or [_dead_end(start)]
        return self._known[start]

    def _search(self, start: Goal) -> list[Cause]:
        causes: dict[Cause, None] = {}
        pending, seen, axes = [start], set[tuple[object, ...]](), self.axes
        while pending and len(causes) < _MOST_CAUSES:
            if (goal := pending.pop())[:3] in seen:
                continue
            seen.add(goal[:3])
            found = self._known.get(goal) or _leads(goal, axes)
            leads = [lead for lead in found if isinstance(lead, Cause) or not holds(lead, axes)]
            causes.update((lead, None) for lead in leads or [_dead_end(goal)] if isinstance(lead, Cause))
            pending += [lead for lead in reversed(leads) if isinstance(lead, Goal)]
        return list(causes)[:_MOST_CAUSES]


def _dead_end(goal: Goal) -> Cause:
    if goal.fact is Fact.MULTIPLE:
        return blame.not_a_multiple(goal.value, goal.need, goal.role)
    if goal.fact is Fact.CONSECUTIVE:
        return blame.not_consecutive(goal.value, goal.need)
    return blame.not_equal(goal.value, goal.need, goal.subject)


def _leads(goal: Goal, axes: AxisAnalysis) -> Leads:
    value = goal.value
    if isinstance(value, BlockArgument):
        loop = value.block.parent_op()
        if isinstance(loop, scf.ForOp) and value is loop.induction_var:
            return [goal.on(loop.lowerBound), goal.on(loop.step, verb="moves with a loop that steps by")]
        return map(goal.on, handed_over(value))
    op: Any = value.owner
    if op.regions:
        return map(goal.on, handed_over(value))
    hint = hint_vector(op.attributes.get(HINTS[goal.fact.value]), len(extents(value.type)))
    if hint and hint[goal.dim] < goal.need and not isinstance(op, (tt.AddPtrOp, arith.AddIOp)):
        return [blame.hinted(op, HINTS[goal.fact.value], hint[goal.dim])]
    if rule := _RULES.get(op.name):
        return rule(op, goal, axes)
    if goal.fact is Fact.EQUAL and op.has_trait(Elementwise):
        return [goal.on(operand) for operand in op.operands if extents(operand.type) == extents(value.type)]
    return ()


@_follows("ttg.convert_layout", "arith.extsi", "arith.extui", "arith.trunci", "tt.bitcast")
def _unchanged(op: Any, goal: Goal, axes: AxisAnalysis) -> Leads:
    return [goal.on(op.operands[0])]


@_follows("tt.splat")
def _splat(op: tt.SplatOp, goal: Goal, axes: AxisAnalysis) -> Leads:
    return [goal.on(op.src, dim=0)] if goal.fact is Fact.MULTIPLE else ()


@_follows("tt.broadcast")
def _broadcast(op: tt.BroadcastOp, goal: Goal, axes: AxisAnalysis) -> Leads:
    return () if goal.fact is Fact.CONSECUTIVE and op.src.type.dims[goal.dim] == 1 else [goal.on(op.src)]


@_follows("tt.expand_dims")
def _expand_dims(op: tt.ExpandDimsOp, goal: Goal, axes: AxisAnalysis) -> Leads:
    if goal.dim != op.axis:
        return [goal.on(op.src, dim=goal.dim - (goal.dim > op.axis))]
    if goal.fact is not Fact.MULTIPLE:
        return ()
    # Along the new dimension, every element starts a run.
    if min(axes[op.src].contiguity) > 1:
        return [blame.unscaled_index(op.src, goal.need, goal.role)]
    return [goal.on(op.src, dim=axes[op.src].contiguity.index(1))]


@_follows("tt.trans")
def _trans(op: tt.TransOp, goal: Goal, axes: AxisAnalysis) -> Leads:
    return [goal.on(op.src, dim=op.order[goal.dim])]


@_follows("tt.reshape")
def _reshape(op: tt.ReshapeOp, goal: Goal, axes: AxisAnalysis) -> Leads:
    is_last = goal.dim == op.result.type.rank - 1
    return [goal.on(op.src, dim=op.src.type.rank - 1)] if is_last else ()


@_follows("arith.addi", "arith.subi", "tt.addptr")
def _sum(op: Any, goal: Goal, axes: AxisAnalysis) -> Leads:
    a, b = op.operands
    if goal.fact is Fact.MULTIPLE:
        return [goal.on(a), goal.on(b, need=max(goal.need // step_of(a.type), 1))]
    if goal.fact is Fact.EQUAL:
        return [goal.on(a), goal.on(b)]

    def counts(value: SSAValue) -> tuple[int, int]:
        axis = axes[value].axes[goal.dim]
        return axis.contiguity, -axis.constancy

    rising, level = (b, a) if counts(b) >= counts(a) else (a, b)
    if rising is b and isinstance(op, arith.SubIOp):
        return [blame.counts_down(op)]
    return [goal.on(rising), goal.on(level, Fact.EQUAL)]


def _is_fixed_at_launch(value: SSAValue) -> bool:
    made_from = backward_slice([value], lambda op: not isinstance(op, tt.PointerAccessOp))
    leaves = [part for part in made_from if isinstance(part, BlockArgument) or not part.owner.operands]  # pyright: ignore[reportAttributeAccessIssue]
    arguments = [leaf for leaf in leaves if blame.is_argument(leaf)]
    loaded = any(isinstance(part.owner, tt.PointerAccessOp) for part in made_from)
    return (
        bool(arguments)
        and not loaded
        and all(leaf in arguments or arith.constant_value(leaf) for leaf in leaves)
    )


@_follows("arith.muli", "arith.shli")
def _product(op: Any, goal: Goal, axes: AxisAnalysis) -> Leads:
    a, b = op.operands
    if goal.fact is Fact.EQUAL:
        return [goal.on(a), goal.on(b)]
    if goal.fact is Fact.CONSECUTIVE:
        strides = [factor for factor in (b, a) if holds(goal.on(factor, Fact.EQUAL), axes)]
        return [blame.strided(op, strides[0], axes[strides[0]].value)] if strides else ()
    if isinstance(op, arith.ShLIOp):
        return [goal.on(a, need=goal.need >> min(max(axes[b].value or 0, 0), 62))]
    # An index may well be odd. What it is multiplied by is the thing to mend.
    for stride, index in ((b, a), (a, b)):
        if _is_fixed_at_launch(stride):
            need = max(goal.need // axes[index].common_divisor, 1)
            return [goal.on(stride, need=need, verb="steps by")]
    return [goal.on(b if axes[a].value is None else a, verb="steps by")]


@_follows("arith.remsi", "arith.remui", "arith.divsi", "arith.divui")
def _division(op: Any, goal: Goal, axes: AxisAnalysis) -> Leads:
    a, b = op.operands
    kept = Fact.CONSECUTIVE if isinstance(op, (arith.RemSIOp, arith.RemUIOp)) else Fact.EQUAL
    if goal.fact is Fact.MULTIPLE and kept is Fact.CONSECUTIVE:
        return [goal.on(a), goal.on(b, verb="has an index that wraps at")]
    if goal.fact is not kept:
        return ()
    if not holds(goal.on(a, Fact.CONSECUTIVE), axes):
        return [goal.on(a), goal.on(b, Fact.EQUAL)]
    return _edge(
        goal, a, b, f"has an index that {'wraps at' if kept is Fact.CONSECUTIVE else 'is divided by'}"
    )


def _edge(goal: Goal, index: SSAValue, bound: SSAValue, verb: str) -> Leads:
    """An edge falls between vectors if the index counts up from a multiple and the bound is one."""
    starts = goal.on(index, Fact.MULTIPLE, verb="has an index that starts at")
    return [goal.on(bound, Fact.EQUAL), goal.on(bound, Fact.MULTIPLE, verb=verb), starts]


@_follows("arith.cmpi")
def _comparison(op: arith.CmpIOp, goal: Goal, axes: AxisAnalysis) -> Leads:
    index, bound = (op.rhs, op.lhs) if holds(goal.on(op.lhs), axes) else (op.lhs, op.rhs)
    if goal.fact is not Fact.EQUAL or not holds(goal.on(index, Fact.CONSECUTIVE), axes):
        return [goal.on(index), goal.on(bound)] if goal.fact is Fact.EQUAL else ()
    if max(axes[bound].contiguity) > 1:
        return [blame.diagonal_mask(op)]
    if op.predicate[1:] not in (("lt", "ge") if index is op.lhs else ("gt", "le")):
        return [blame.inclusive_bound(op, bound)]
    return _edge(goal, index, bound, "compares with")


@_follows("arith.select", "arith.minsi", "arith.maxsi", "arith.minui", "arith.maxui")
def _choice(op: Any, goal: Goal, axes: AxisAnalysis) -> Leads:
    arms = [goal.on(arm) for arm in op.operands[-2:]]
    if isinstance(op, arith.SelectOp):
        per_element = extents(op.condition.type) == extents(op.result.type) and goal.fact is not Fact.MULTIPLE
        return [*arms, *([goal.on(op.condition, Fact.EQUAL)] if per_element else [])]
    return () if goal.fact is Fact.CONSECUTIVE else arms
