"""Whether the trips of an inner loop can be counted before the loop around it starts."""

from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import accesses_global, bases
from ttxform.dialects import scf, tt
from ttxform.ir.concurrency import Rendezvous
from ttxform.ir.effects import Effect, effects_of, is_effect_free, operands_written
from ttxform.ir.types import TensorType, bit_width, element_type, is_int
from ttxform.ir.walk import nested_ops
from ttxform.transforms.pipelining.schedule import body_ops, inputs_of, is_carried, made_in


class InnerBounds(NamedTuple):
    loop: scf.ForOp
    steps: list[Operation]
    """The ops of the outer body that compute the bounds, in order."""
    varies: bool
    """They depend on the outer induction variable."""


def can_count(loop: scf.ForOp) -> bool:
    """Whether a signed integer of at most 64 bits holds the loop's bounds."""
    return is_int(loop.step.type) and bit_width(loop.step.type) + loop.unsignedCmp <= 64


def inner_bounds(outer: scf.ForOp, inner: scf.ForOp) -> InnerBounds | None:
    """None if the bounds depend on a carried value, on a tensor, or on memory that the nest may change."""
    needed = reachable(
        filter(None, (made_in(outer, bound) for bound in inner.bounds)),
        lambda op: filter(None, (made_in(outer, value) for value in inputs_of(op))),
    )
    inputs = [*inner.bounds, *(value for op in needed for value in inputs_of(op))]
    if not can_count(inner) or any(is_carried(outer, x) or isinstance(x.type, TensorType) for x in inputs):
        return None
    if not all(is_effect_free(op) or _reads_the_same(op, outer) for op in needed):
        return None
    return InnerBounds(inner, [op for op in body_ops(outer) if op in needed], outer.induction_var in inputs)


def _reads_the_same(op: Operation, nest: scf.ForOp) -> bool:
    """Whether `op` is a load that gives the same before the nest as in it."""
    if not isinstance(op, tt.LoadOp) or op.isVolatile:
        return False
    return not any(_may_change(other, op) for other in nested_ops(nest))


def _may_change(op: Operation, load: tt.LoadOp) -> bool:
    """Memory that is written through another argument, and as another type, is assumed to lie elsewhere."""
    if op.get_trait(Rendezvous) is not None or getattr(op, "sem", "relaxed") != "relaxed":
        return True
    if isinstance(op, scf.WhileOp):
        return bool(effects_of(op) & Effect.READ_GLOBAL)
    if not accesses_global(op) or not effects_of(op) & Effect.WRITE_GLOBAL:
        return False
    if not (written := operands_written(op)):
        return True
    of = written[0].type
    stored = (
        of.signless_element_type if isinstance(of, tt.TensorDescType) else element_type(tt.pointee_type(of))
    )
    return stored == load.result.type or not set(bases(written[0])).isdisjoint(bases(load.ptr))
