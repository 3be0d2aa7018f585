from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import to_signed
from ttxform.ir.locations import merged_location
from ttxform.ir.types import bit_width, f32
from ttxform.ir.values import users
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import RuleSet, rule
from ttxform.transforms.base import Pass

_ADDRESS_FACTS = ("tt.divisibility", "tt.contiguity", "tt.constancy", "tt.pointee_type")
_SMALLEST_DOT_SIDE = 16
# Where every pointer of a chain is used, each gets its own sum of all earlier steps: quadratic growth.
_MAX_REPEATED_STEPS = 32


def _scalar_of(value: SSAValue) -> SSAValue:
    """Looks through a splat. The driver works upwards, so one of a constant may not be folded yet."""
    return value.owner.src if isinstance(value.owner, tt.SplatOp) else value


def _is_long_sum(offset: SSAValue) -> bool:
    for _ in range(_MAX_REPEATED_STEPS):
        if not isinstance(offset.owner, arith.AddIOp):
            return False
        offset = offset.owner.rhs
    return True


@rule
def merge_addptr(op: tt.AddPtrOp, rewriter: Rewriter) -> None:
    """addptr(addptr(p, a), b) -> addptr(p, a + b)

    Each offset is sign-extended on its own, so the sum must not wrap: two i32 steps of 2**30 go
    forward, but their sum is negative. A 64-bit sum wraps as the address does.
    """
    if not isinstance(inner := op.ptr.owner, tt.AddPtrOp) or inner.offset.type != op.offset.type:
        return
    if (width := bit_width(op.offset.type)) != 64:
        a, b = (arith.constant_int(_scalar_of(step.offset)) for step in (inner, op))
        if a is None or b is None or to_signed(a + b, width) != a + b:
            return
    if not op.ptr.has_one_use() and _is_long_sum(op.offset):
        return
    rewriter.location = op.location = merged_location(op.location, inner.location)
    op.operands = [inner.ptr, rewriter.add(arith.AddIOp(inner.offset, op.offset))]
    op.attributes = {name: fact for name, fact in op.attributes.items() if name in _ADDRESS_FACTS}
    rewriter.notify_op_modified(op)
    rewriter.notify_op_modified(inner)


def _is_zero(value: SSAValue) -> bool:
    value = _scalar_of(value)
    return arith.constant_float(value) == 0 or arith.constant_int(value) == 0


@rule
def accumulate_in_dot(op: arith.AddFOp | arith.AddIOp, rewriter: Rewriter) -> None:
    """dot(a, b, 0) + c -> dot(a, b, c)

    Not where the dot may accumulate at reduced precision, which would then hit `c` too.
    """
    for product, addend in ((op.rhs, op.lhs), (op.lhs, op.rhs)):
        dot = product.owner
        if not isinstance(dot, tt.AnyDotOp) or not product.has_one_use() or not _is_zero(dot.c):
            continue
        if isinstance(op, arith.AddFOp) and isinstance(dot, tt.DotOp) and dot.maxNumImpreciseAcc:
            continue
        rewriter.set_operand(dot, 2, addend)
        rewriter.move_before(dot, op)
        rewriter.replace_with(op, product)
        return


def _exists_at(value: SSAValue, earlier: Operation, user: Operation) -> bool:
    """Whether an operand of `user` is already defined at an op that runs before `user`."""
    if earlier.parent is not user.parent:
        return Dominance().dominates(value, earlier)
    between: Operation | None = earlier
    while between is not None and between is not user and between is not value.owner:
        between = between.next_op
    return between is user


@rule
def fill_masked_load(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """select(c, load(p, splat(c)), f) -> load(p, splat(c), f)

    The load stays where it is, as a store may lie between the two; so `f` must exist there.
    """
    load = op.true_value.owner
    if not isinstance(load, tt.LoadOp) or load.mask is None or not op.true_value.has_one_use():
        return
    if not isinstance(mask := load.mask.owner, tt.SplatOp) or mask.src is not op.condition:
        return
    if _exists_at(op.false_value, load, op):
        load.other = op.false_value
        rewriter.notify_op_modified(load)
        rewriter.replace_with(op, load.result)


@rule
def sum_products_with_dot(op: tt.ReduceOp, rewriter: Rewriter) -> None:
    """sum(broadcast(a: MxKx1) * broadcast(b: 1xKxN), axis 1) -> dot(a, b, 0)

    Only for f32: in a narrower type each product is rounded, which a dot does not do.
    """
    product, cube = op.srcs[0].owner, op.srcs[0].type
    if not isinstance(product, arith.MulFOp) or cube.rank != 3 or op.axis != 1:
        return
    m, k, n = cube.dims
    if cube.element_type != f32 or cube.encoding is not None or min(m, n) < _SMALLEST_DOT_SIDE:
        return
    broadcasts = [factor.owner for factor in product.operands]
    factors = {view.src.type.dims: view.src for view in broadcasts if isinstance(view, tt.BroadcastOp)}
    if factors.keys() != {(m, k, 1), (1, k, n)} or not isinstance(op.single_combiner(), arith.AddFOp):
        return
    a = rewriter.add(tt.ReshapeOp(factors[m, k, 1], type=cube.with_dims((m, k))))
    b = rewriter.add(tt.ReshapeOp(factors[1, k, n], type=cube.with_dims((k, n))))
    rewriter.replace(op, tt.DotOp(a, b, rewriter.constant(op.results[0].type, 0)))


def _ignores_order(user: Operation, flat: SSAValue) -> bool:
    return isinstance(user, (tt.ReduceOp, tt.HistogramOp)) and all(value is flat for value in user.operands)


@rule
def reorder_before_reduction(op: tt.ReshapeOp, rewriter: Rewriter) -> None:
    """Lets a reshape reorder if its flat result is only summed up or counted.

    Not if another operand pairs with it by position: the indices of an argmax, the mask of a histogram.
    """
    if op.allow_reorder or op.result.type.rank != 1:
        return
    if all(_ignores_order(user, op.result) for user in users(op.result)):
        op.allow_reorder = True
        rewriter.notify_op_modified(op)


@rule
def load_without_unit_dims(op: tt.ReshapeOp, rewriter: Rewriter) -> None:
    """reshape(descriptor_load: 1xMxN to MxN) -> descriptor_load: MxN"""
    old, new = op.src.type, op.result.type
    if not isinstance(op.src.owner, tt.DescriptorLoadOp) or not op.src.has_one_use():
        return
    if 0 < new.rank < old.rank and old.dims[-new.rank :] == new.dims:
        rewriter.replace_with(op, rewriter.replace_value_with_new_type(op.src, new))


_RULES = RuleSet(
    [
        merge_addptr,
        accumulate_in_dot,
        fill_masked_load,
        sum_products_with_dot,
        reorder_before_reduction,
        load_without_unit_dims,
    ]
)


@dataclass(frozen=True)
class Combine(Pass):
    """Fuses pointer steps, additions into dots, selects into loads, and sums of products into dots."""

    name = "triton-combine"

    def run(self, module: ModuleOp) -> None:
        apply_patterns(module, _RULES)
