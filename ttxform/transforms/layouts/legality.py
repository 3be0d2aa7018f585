"""Which rule each op has, and whether it may be rematerialized. An op without a rule is pinned."""

from collections.abc import Callable
from functools import cache
from typing import Any

from xdsl.ir import Operation

from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.history import release_of
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.dialects.threads import target_of
from ttxform.ir.constants import splat_raw
from ttxform.ir.effects import Effect, effects_of, only_reads
from ttxform.ir.traits import Elementwise, LayoutDependent, SharesScales, UnpacksNibbles
from ttxform.releases import Lowering
from ttxform.targets import Family
from ttxform.transforms.layouts import rules
from ttxform.transforms.layouts.problem import Fit
from ttxform.transforms.layouts.rules import LayoutRule


@cache
def shared_rule(kind: type[LayoutRule], *fields: Any) -> LayoutRule:
    """The one rule object of like ops, which so share its inferences."""
    return kind(*fields)


def can_rematerialize(op: Any) -> bool:
    """Whether `op` may be rematerialized: it has no effect, and two copies give the same values."""
    return only_reads(op) and not (op.has_trait(LayoutDependent) and op.depends_on_layout())


def rule_of(op: Operation, inputs: int, outputs: int, threads: int) -> LayoutRule | None:
    """`inputs` and `outputs` count the op's tensors, and `threads` those of its CTA."""
    if op.has_trait(Elementwise):
        if op.has_trait(SharesScales):
            return _scaling(op, inputs, outputs)
        return shared_rule(LayoutRule, inputs, outputs)
    if isinstance(op, (tt.LoadOp, tt.StoreOp)):
        # With a pointer or more for each thread, the layout was chosen to coalesce the access.
        is_small = op.ptr.type.size < max(threads, 2)  # pyright: ignore[reportAttributeAccessIssue]
        return shared_rule(LayoutRule, inputs, outputs) if is_small else None
    kind = _unpacking if op.has_trait(UnpacksNibbles) else _KINDS.get(type(op))
    found = kind(op) if kind else None
    return shared_rule(found[0], inputs, outputs, *found[1:]) if found else None


def _scaling(op: Any, inputs: int, outputs: int) -> LayoutRule | None:
    """The op does not name the axis of its blocks. That is the one along which its registers lie now."""
    result = op.results[0].type
    for axis in range(result.rank):
        if rules.are_consecutive(result.encoding, result.dims, axis, rules.Scale.registers):
            return shared_rule(rules.Scale, inputs, outputs, result.dims, axis)
    return None


def _unpacking(op: Any) -> tuple[Any, ...] | None:
    """Scales that are fewer than the results have a layout of their own, and pin the op."""
    (packed, *scales), result = (operand.type for operand in op.operands), op.results[0].type
    if any(scale.with_element(result.element_type) != result for scale in scales):
        return None
    kind = rules.ScaledUnpack if scales else rules.Unpack
    if scales and release_of(op).has(Lowering.CONSECUTIVE_UPCAST_ON_CDNA4):
        target = target_of(op)
        kind = rules.ConsecutiveUnpack if target and target.family is Family.CDNA4 else kind
    return kind, packed.dims, result.dims, op.axis


# For each op, the class of its rule followed by that rule's own fields.
_KINDS: dict[type[Operation], Callable[[Any], tuple[Any, ...] | None]] = {
    arith.ConstantOp: lambda op: (rules.Source,) if splat_raw(op.value) is not None else None,
    PoisonOp: lambda op: (rules.Source,),
    tt.SplatOp: lambda op: (rules.Source,),
    tt.MakeRangeOp: lambda op: (rules.Source,),
    ttg.LocalLoadOp: lambda op: (rules.BufferLoad,),
    ttg.LocalAllocOp: lambda op: (rules.Sink,),
    ttg.LocalStoreOp: lambda op: (rules.Sink,),
    tt.AssertOp: lambda op: (rules.Sink,),
    tt.UnsplatOp: lambda op: (rules.Sink,),
    tt.MapElementwiseOp: lambda op: (rules.Carried,) if op.pack == 1 else None,
    tt.BroadcastOp: lambda op: (
        rules.Broadcast if release_of(op).has(Lowering.RELAXED_LAYOUT_RULES) else LayoutRule,
    ),
    tt.ExpandDimsOp: lambda op: (rules.ExpandDims, op.axis),
    tt.ReduceOp: lambda op: (rules.Reduce, op.axis),
    tt.ScanOp: lambda op: (rules.Scan, op.axis),
    tt.HistogramOp: lambda op: (rules.Histogram,),
    tt.GatherOp: lambda op: None if op.efficient_layout else (rules.Gather,),
    tt.JoinOp: lambda op: (rules.Join, op.lhs.type.dims),
    tt.SplitOp: lambda op: (rules.Split, op.outLHS.type.dims),
    tt.CatOp: lambda op: (rules.Cat, op.lhs.type.dims, op.result.type.dims),
    tt.TransOp: lambda op: (rules.Trans, op.src.type.dims, op.result.type.dims, tuple(op.order)),
    # Only a reshape that may reorder has a layout worth keeping. The scales of a dot must follow its operand.
    tt.ReshapeOp: lambda op: (
        None
        if op.efficient_layout and op.allow_reorder
        else (
            rules.ReorderingReshape if op.allow_reorder else rules.Reshape,
            op.src.type.dims,
            op.result.type.dims,
        )
    ),
}


def pinned_fit(op: Operation) -> Fit:
    """What a pinned op asks of its operands."""
    if isinstance(op, tt.ReshapeOp):
        return Fit.RELABELLED if op.allow_reorder else Fit.EQUIVALENT
    overwrites = effects_of(op) == Effect.WRITE_TMEM
    return Fit.TENSOR_MEMORY if overwrites and not op.regions else Fit.EXACT
