"""Which pointers derive from a function's arguments in a way that can be split into base and offset."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Block, SSAValue

from ttxform.analysis.origins import defined_values
from ttxform.dialects import arith, tt
from ttxform.ir.constants import splat_raw
from ttxform.ir.control_flow import sources
from ttxform.ir.traits import IsolatedFromAbove, Rearranges, producer_with
from ttxform.ir.types import TensorType
from ttxform.ir.values import producer
from ttxform.ir.walk import nested_ops

POINTER_RANGE = "tt.pointer_range"
WINDOW_BYTES = 2**31 - 1
"""How far above its base a buffer op reaches."""


class Origin(NamedTuple):
    small: bool
    """Every argument that it may come from spans under 2 GiB."""
    argument: SSAValue | None
    """The one that it comes from; None if there are several."""


def small_arguments(function: tt.FuncOp) -> dict[SSAValue, bool]:
    """For each pointer argument, whether it is marked as spanning under 2 GiB."""
    return {
        argument: 0 < (splat_raw(attributes.get(POINTER_RANGE)) or 0) <= 32
        for argument, attributes in zip(function.args, function.argument_attributes())
        if isinstance(argument.type, tt.PointerType)
    }


def made_from(value: SSAValue) -> Sequence[SSAValue]:
    """The pointers that `value` is one of, or an offset from."""
    op = value.owner
    if isinstance(op, arith.SelectOp):
        return op.operands[1:]
    if maker := producer(value, tt.AddPtrOp) or producer_with(value, Rearranges):
        return () if getattr(maker, "allow_reorder", False) else maker.operands[:1]
    # A warp partition cannot see the base of a pointer that it captures.
    holder = op.parent_op() if isinstance(op, Block) and op.prev_block is None else None
    return () if holder and holder.has_trait(IsolatedFromAbove) else sources(value)


def _join(value: SSAValue, origins: Sequence[Origin]) -> Origin | None:
    """Joins origins. A choice by element needs one base that never moves, as it chooses only offsets."""
    first = origins[0]
    if any(origin.small != first.small for origin in origins):
        return None
    joined = Origin(first.small, first.argument if all(origin == first for origin in origins) else None)
    per_element = isinstance(value.owner, arith.SelectOp) and isinstance(
        value.owner.condition.type, TensorType
    )
    return None if per_element and not (joined.small and joined.argument) else joined


def track_pointers(function: tt.FuncOp, roots: dict[SSAValue, bool]) -> dict[SSAValue, Origin]:
    """The origin of each pointer whose sources are all tracked. Loops start optimistic."""
    values = defined_values([function, *nested_ops(function)])
    inputs = {value: made_from(value) for value in values if tt.is_pointer(value.type)}
    derived: dict[SSAValue, list[SSAValue]] = {}
    for value, given in inputs.items():
        for source in given:
            derived.setdefault(source, []).append(value)
    origins = {root: Origin(small, root) for root, small in roots.items()}
    lost = {value: None for value, given in inputs.items() if not given and value not in roots}
    pending = [*roots, *lost]
    # A value only moves from unknown to one argument, to several, to lost, so this ends.
    while pending:
        for value in derived.get(pending.pop(), ()):
            if value in lost:
                continue
            known = [origins[source] for source in inputs[value] if source in origins]
            joined = None if any(source in lost for source in inputs[value]) else _join(value, known)
            if joined is None:
                lost[value] = None
                origins.pop(value, None)
            elif origins.get(value) == joined:
                continue
            else:
                origins[value] = joined
            pending.append(value)
    return origins
