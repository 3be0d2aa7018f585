from dataclasses import dataclass

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import DenseAttr, dense, raw_attr
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, dims_of, element_type
from ttxform.rewrite.canonical import views
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import RuleSet, rule
from ttxform.transforms.base import Pass

_RUN_LENGTHS = ("tt.contiguity", "tt.constancy")


@rule
def compute_before_repeating(op: Operation, rewriter: Rewriter) -> None:
    """f(splat a, splat b) -> splat f(a, b), and f(broadcast a, splat b) -> broadcast f(a, splat b)"""
    if not op.has_trait(Elementwise) or not op.operands:
        return
    small: TensorType | None = None
    for operand in op.operands:
        if isinstance(view := operand.owner, tt.BroadcastOp):
            small = small or view.src.type
            if view.src.type.dims != small.dims or view.src.type.encoding != small.encoding:
                return
        elif not _is_splat(operand):
            return
    size = small.size if small else 1
    if not is_effect_free(op) or size % getattr(op, "packed_element", 1):
        return
    shrunk = op.create(
        operands=[_shrink(operand, small, rewriter) for operand in op.operands],
        result_types=[_resized(result.type, small) for result in op.results],
        properties=op.properties,
        attributes=_fitted_hints(op.attributes, small),
    )
    repeat = tt.BroadcastOp if small else tt.SplatOp
    rewriter.insert(shrunk)
    rewriter.replace_with(
        op, *[rewriter.add(repeat(new, type=old.type)) for old, new in zip(op.results, shrunk.results)]
    )


def _is_splat(value: SSAValue) -> bool:
    if isinstance(value.owner, tt.SplatOp):
        return not isinstance(value.owner.src.type, TensorType)
    return isinstance(constant := arith.constant_value(value), DenseAttr) and constant.is_splat


def _resized(of: Attribute, small: TensorType | None) -> Attribute:
    return small.with_element(element_type(of)) if small else element_type(of)


def _shrink(operand: SSAValue, small: TensorType | None, rewriter: Rewriter) -> SSAValue:
    """The same elements in the shape of `small`, or as a scalar."""
    wanted = _resized(operand.type, small)
    if isinstance(constant := arith.constant_value(operand), DenseAttr):
        return rewriter.add(arith.ConstantOp.of(raw_attr(wanted, constant.raw[0])))
    view = operand.owner
    assert isinstance(view, (tt.SplatOp, tt.BroadcastOp))
    return (
        rewriter.add(tt.SplatOp(view.src, type=wanted))
        if small and isinstance(view, tt.SplatOp)
        else view.src
    )


def _fitted_hints(attributes: dict[str, Attribute], small: TensorType | None) -> dict[str, Attribute]:
    """Fits hints to the smaller shape: one entry for each dimension, and no run longer than that."""
    fitted, extents = dict(attributes), dims_of(small) if small else (1,)
    for name in ("tt.divisibility", *_RUN_LENGTHS):
        if not isinstance(hint := attributes.get(name), DenseAttr):
            continue
        numbers = hint.elements() if small else (max(hint.raw),)
        if name in _RUN_LENGTHS:
            numbers = tuple(map(min, numbers, extents))
        fitted[name] = dense(hint.type.with_dims([len(numbers)]), numbers)
    return fitted


_RULES = RuleSet([*views.RULES, compute_before_repeating])


@dataclass(frozen=True)
class ReorderBroadcast(Pass):
    """Does elementwise work before a splat or broadcast, where there are fewer elements."""

    name = "triton-reorder-broadcast"

    def run(self, module: ModuleOp) -> None:
        apply_patterns(module, _RULES)
