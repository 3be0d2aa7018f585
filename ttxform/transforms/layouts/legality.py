"""In which layouts an op may run, and whether it may exist twice.

A `Rule` completes a placement from one of its ends. An op without a rule is pinned.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from xdsl.ir import Operation

from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import (
    BlockedEncoding,
    DotOperandEncoding,
    MmaEncoding,
    SliceEncoding,
    equivalent,
    inference,
)
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.constants import splat_raw
from ttxform.ir.effects import only_reads
from ttxform.ir.traits import Elementwise, LayoutDependent
from ttxform.linear import Shape
from ttxform.transforms.layouts.problem import Fit, Layout, Need, Placement, need, placement


def meets(layout: Layout, wanted: Need, shape: Shape) -> bool:
    """Whether a tensor in `layout` can be used without a conversion."""
    if layout is wanted.layout:
        return True
    if wanted.fit is Fit.EXACT or layout.is_generic:
        return False
    if wanted.fit is Fit.EQUIVALENT:
        return equivalent(layout, wanted.layout, shape)
    if wanted.fit is Fit.SAME_HOLDERS:
        return inference.broadcast_compatible(layout.linear_layout(shape), wanted.layout)
    if wanted.fit is Fit.RELABELLED:
        return inference.relabel_compatible(layout.linear_layout(shape), wanted.layout.linear_layout(shape))
    return True


@cache
def _dot_operand_in(layout: Layout) -> DotOperandEncoding | None:
    while isinstance(layout, SliceEncoding):
        layout = layout.parent
    return layout if isinstance(layout, DotOperandEncoding) else None


@dataclass(frozen=True, eq=False)
class Rule:
    """All inputs and outputs share one layout. Subclasses relate the two sides in other ways."""

    inputs: int
    outputs: int

    fit: ClassVar[Fit] = Fit.EXACT
    takes_generic: ClassVar[bool] = True
    takes_dot_operands: ClassVar[bool] = True
    gives_any: ClassVar[bool] = True
    """Every layout of the result can be had, from some layout of the operands."""

    def result(self, source: Layout) -> Layout | None:
        return source

    def source(self, result: Layout) -> Layout | None:
        return result

    def forward(self, port: int, layout: Layout, current: Placement) -> Placement | None:
        """The placement that takes input `port` in `layout`."""
        return _from_source(self, layout)

    def backward(self, layout: Layout, current: Placement) -> Placement | None:
        """The placement that gives its outputs in `layout`."""
        return _from_result(self, layout)

    def allows(self, layout: Layout) -> bool:
        if operand := _dot_operand_in(layout):
            # An operand of an FMA dot holds all of K in every thread: nothing is computed in it.
            return self.takes_dot_operands and isinstance(operand.parent, MmaEncoding)
        return self.takes_generic or not layout.is_generic

    def between(self, source: Layout, result: Layout) -> Placement:
        return placement((need(source, self.fit),) * self.inputs, (result,) * self.outputs)

    def as_given(self, sources: list[Layout], results: tuple[Layout, ...]) -> Placement:
        return placement(tuple([need(source, self.fit) for source in sources]), results)


@cache
def _from_source(rule: Rule, source: Layout) -> Placement | None:
    result = rule.result(source) if rule.allows(source) else None
    return None if result is None else rule.between(source, result)


@cache
def _from_result(rule: Rule, result: Layout) -> Placement | None:
    source = rule.source(result) if rule.allows(result) else None
    return None if source is None else rule.between(source, result)


class Source(Rule):
    """Makes a tensor of no other, in any layout at all."""

    def allows(self, layout: Layout) -> bool:
        return True


class Carried(Rule):
    takes_generic = False


class Access(Rule):
    """A load, store or atomic whose layout was freed."""

    takes_generic = takes_dot_operands = gives_any = False


class Broadcast(Rule):
    fit = Fit.SAME_HOLDERS


class Scan(Rule):
    gives_any = False

    def allows(self, layout: Layout) -> bool:
        return isinstance(layout, BlockedEncoding)


class Sink(Rule):
    """Takes its operand in any layout."""

    fit = Fit.ANY


@dataclass(frozen=True, eq=False)
class ExpandDims(Rule):
    axis: int

    def result(self, source: Layout) -> Layout | None:
        return inference.expand_dims_result(source, self.axis)

    def source(self, result: Layout) -> Layout | None:
        return inference.expand_dims_source(result, self.axis)


@dataclass(frozen=True, eq=False)
class Reduce(Rule):
    axis: int
    takes_generic = takes_dot_operands = gives_any = False

    def result(self, source: Layout) -> Layout | None:
        return inference.reduce_result(source, self.axis) or source

    def source(self, result: Layout) -> Layout | None:
        return inference.reduce_source(result, self.axis)


@dataclass(frozen=True, eq=False)
class Reshape(Rule):
    old: Shape
    new: Shape
    fit = Fit.EQUIVALENT

    def result(self, source: Layout) -> Layout | None:
        return inference.reshape_result(source, self.old, self.new)

    def source(self, result: Layout) -> Layout | None:
        return inference.reshape_result(result, self.new, self.old)


class ReorderingReshape(Reshape):
    fit = Fit.RELABELLED


@dataclass(frozen=True, eq=False)
class Trans(Reshape):
    order: tuple[int, ...]

    def result(self, source: Layout) -> Layout | None:
        return inference.trans_result(source, self.old, self.order)

    def source(self, result: Layout) -> Layout | None:
        return inference.trans_source(result, self.new, self.order)


@dataclass(frozen=True, eq=False)
class Join(Rule):
    half: Shape
    gives_any = False

    def result(self, source: Layout) -> Layout | None:
        return inference.join_result(source, self.half)

    def source(self, result: Layout) -> Layout | None:
        return inference.split_result(result, (*self.half, 2))

    def backward(self, layout: Layout, current: Placement) -> Placement | None:
        """The new dimension may lie at any register, so the operands can often stay as they are."""
        half = current.needs[0].layout
        if inference.splits_into(layout.linear_layout((*self.half, 2)), half.linear_layout(self.half)):
            return self.between(half, layout)
        return super().backward(layout, current)


@dataclass(frozen=True, eq=False)
class Split(Rule):
    half: Shape
    fit = Fit.EQUIVALENT

    def result(self, source: Layout) -> Layout | None:
        return inference.split_result(source, (*self.half, 2))

    def source(self, result: Layout) -> Layout | None:
        return inference.join_result(result, self.half)

    def forward(self, port: int, layout: Layout, current: Placement) -> Placement | None:
        half = current.gives[0]
        if inference.splits_into(layout.linear_layout((*self.half, 2)), half.linear_layout(self.half)):
            return self.between(layout, half)
        return super().forward(port, layout, current)


@dataclass(frozen=True, eq=False)
class Unpack(Reshape):
    axis: int
    gives_any = False

    def result(self, source: Layout) -> Layout | None:
        return inference.fp4_to_fp_result(source, self.old, self.axis)

    def source(self, result: Layout) -> Layout | None:
        return inference.fp4_to_fp_source(result, self.new, self.axis)


class Gather(Rule):
    """The indices and the result share a layout; the source may have any."""

    takes_generic = takes_dot_operands = gives_any = False

    def forward(self, port: int, layout: Layout, current: Placement) -> Placement | None:
        return self.backward(layout, current) if port else None

    def backward(self, layout: Layout, current: Placement) -> Placement | None:
        return self.as_given([current.needs[0].layout, layout], (layout,)) if self.allows(layout) else None

    def as_given(self, sources: list[Layout], results: tuple[Layout, ...]) -> Placement:
        return placement((need(sources[0], Fit.ANY), need(sources[1], Fit.EXACT)), results)


class Histogram(Rule):
    """The operands share a layout, and the result has its own."""

    takes_generic = takes_dot_operands = gives_any = False

    def forward(self, port: int, layout: Layout, current: Placement) -> Placement | None:
        return self.checked(layout, current.gives[0])

    def backward(self, layout: Layout, current: Placement) -> Placement | None:
        return self.checked(current.needs[0].layout, layout)

    def checked(self, source: Layout, result: Layout) -> Placement | None:
        return self.between(source, result) if self.allows(source) and self.allows(result) else None


@dataclass(frozen=True, eq=False)
class Cat(Histogram):
    """Likewise, if the result has the registers of both operands."""

    old: Shape
    new: Shape

    def checked(self, source: Layout, result: Layout) -> Placement | None:
        fits = inference.cat_compatible(source.linear_layout(self.old), result.linear_layout(self.new))
        return super().checked(source, result) if fits else None


@cache
def shared_rule(kind: type[Rule], *fields: Any) -> Rule:
    """Like ops get one rule object, and so share its inferences."""
    return kind(*fields)


def may_exist_twice(op: Any) -> bool:
    """Not if it has an effect, such as a volatile load, nor if two copies could give different values."""
    return only_reads(op) and not (op.has_trait(LayoutDependent) and op.depends_on_layout())


def rule_of(op: Operation, inputs: int, outputs: int, threads: int) -> Rule | None:
    """`inputs` and `outputs` count the op's tensors, and `threads` those of its CTA."""
    if op.has_trait(Elementwise):
        return shared_rule(Rule, inputs, outputs)
    if isinstance(op, (tt.LoadOp, tt.StoreOp)):
        # With a pointer or more for each thread, the layout was chosen to coalesce the access.
        is_small = op.ptr.type.size < max(threads, 2)  # pyright: ignore[reportAttributeAccessIssue]
        return shared_rule(Rule, inputs, outputs) if is_small else None
    found = _KINDS[type(op)](op) if type(op) in _KINDS else None
    return found and shared_rule(found[0], inputs, outputs, *found[1:])


# For each op, the class of its rule followed by that rule's own fields.
_KINDS: dict[type[Operation], Callable[[Any], tuple[Any, ...] | None]] = {
    arith.ConstantOp: lambda op: (Source,) if splat_raw(op.value) is not None else None,
    PoisonOp: lambda op: (Source,),
    tt.SplatOp: lambda op: (Source,),
    tt.MakeRangeOp: lambda op: (Source,),
    ttg.LocalLoadOp: lambda op: (Source,),
    ttg.LocalAllocOp: lambda op: (Sink,),
    ttg.LocalStoreOp: lambda op: (Sink,),
    tt.AssertOp: lambda op: (Sink,),
    tt.UnsplatOp: lambda op: (Sink,),
    tt.MapElementwiseOp: lambda op: (Carried,) if op.pack == 1 else None,
    tt.BroadcastOp: lambda op: (Broadcast,),
    tt.ExpandDimsOp: lambda op: (ExpandDims, op.axis),
    tt.ReduceOp: lambda op: (Reduce, op.axis),
    tt.ScanOp: lambda op: (Scan,),
    tt.HistogramOp: lambda op: (Histogram,),
    tt.GatherOp: lambda op: None if op.efficient_layout else (Gather,),
    tt.JoinOp: lambda op: (Join, op.lhs.type.dims),
    tt.SplitOp: lambda op: (Split, op.outLHS.type.dims),
    tt.CatOp: lambda op: (Cat, op.lhs.type.dims, op.result.type.dims),
    tt.TransOp: lambda op: (Trans, op.src.type.dims, op.result.type.dims, tuple(op.order)),
    ttg.Fp4ToFpOp: lambda op: (Unpack, op.src.type.dims, op.result.type.dims, op.axis),
    tt.ReshapeOp: lambda op: (
        None
        if op.efficient_layout
        else (ReorderingReshape if op.allow_reorder else Reshape, op.src.type.dims, op.result.type.dims)
    ),
}


def pinned_fit(op: Operation) -> Fit:
    """What a pinned op asks of its operands."""
    if isinstance(op, tt.ReshapeOp):
        return Fit.RELABELLED if op.allow_reorder else Fit.EQUIVALENT
    return Fit.EXACT
