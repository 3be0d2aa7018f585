"""How the layouts of an op's operands and results hang together.

A `LayoutRule` completes a placement from one of its ends, and answers None where that end is not legal.
"""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from ttxform.dialects.encodings import (
    BlockedEncoding,
    DotOperandEncoding,
    MmaEncoding,
    SliceEncoding,
    equivalent,
    inference,
)
from ttxform.linear import LinearLayout, Shape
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
    if wanted.fit is Fit.TENSOR_MEMORY:
        return _stores_alike(layout.linear_layout(shape), wanted.layout.linear_layout(shape))
    return True


def _stores_alike(layout: LinearLayout, storable: LinearLayout) -> bool:
    """Whether `tcgen05.st` takes both. 8 warps split the columns by warp group or by half of a warp."""
    if layout == storable:
        return True
    lanes, warps, row = storable.lane, storable.warp, storable.stride(0)
    if len(warps) != 3 or (*lanes, *warps[:2]) != tuple(row << bit for bit in range(7)):
        return False
    return layout == storable.with_columns(lane=(*lanes[:4], warps[2]), warp=(*warps[:2], lanes[4]))


@cache
def _dot_operand_in(layout: Layout) -> DotOperandEncoding | None:
    while isinstance(layout, SliceEncoding):
        layout = layout.parent
    return layout if isinstance(layout, DotOperandEncoding) else None


@dataclass(frozen=True, eq=False)
class LayoutRule:
    """All inputs and outputs share one layout. Subclasses relate the two sides in other ways."""

    inputs: int
    outputs: int

    fit: ClassVar[Fit] = Fit.EXACT
    takes_generic: ClassVar[bool] = True
    takes_dot_operands: ClassVar[bool] = True
    gives_any: ClassVar[bool] = True
    """Every layout of the result can be had, from some layout of the operands, so the op can be free."""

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
def _from_source(rule: LayoutRule, source: Layout) -> Placement | None:
    result = rule.result(source) if rule.allows(source) else None
    return None if result is None else rule.between(source, result)


@cache
def _from_result(rule: LayoutRule, result: Layout) -> Placement | None:
    source = rule.source(result) if rule.allows(result) else None
    return None if source is None else rule.between(source, result)


class Source(LayoutRule):
    """Makes a tensor of no other, in any layout at all."""

    def allows(self, layout: Layout) -> bool:
        return True


class BufferLoad(Source):
    """Never free: what it costs depends on the banks that a layout hits."""

    gives_any = False


class Carried(LayoutRule):
    takes_generic = False


class FreedAccess(LayoutRule):
    """A load, store or atomic whose layout was freed."""

    takes_generic = takes_dot_operands = gives_any = False


class Broadcast(LayoutRule):
    fit = Fit.SAME_HOLDERS


def _splits_ctas(layout: Layout, axis: int) -> bool:
    return any(basis[axis] for basis in layout.cga)


@dataclass(frozen=True, eq=False)
class Scan(LayoutRule):
    axis: int
    gives_any = False

    def allows(self, layout: Layout) -> bool:
        return isinstance(layout, BlockedEncoding) and not _splits_ctas(layout, self.axis)


class Sink(LayoutRule):
    """Takes its operand in any layout."""

    fit = Fit.ANY
    takes_generic = False


@dataclass(frozen=True, eq=False)
class ExpandDims(LayoutRule):
    axis: int

    def result(self, source: Layout) -> Layout | None:
        return inference.expand_dims_result(source, self.axis)

    def source(self, result: Layout) -> Layout | None:
        return inference.expand_dims_source(result, self.axis)


@dataclass(frozen=True, eq=False)
class Reduce(LayoutRule):
    axis: int
    takes_generic = takes_dot_operands = gives_any = False

    def result(self, source: Layout) -> Layout | None:
        """The layout of the result. A scalar has none, so any stands in for it."""
        return (
            None if _splits_ctas(source, self.axis) else inference.reduce_result(source, self.axis) or source
        )

    def source(self, result: Layout) -> Layout | None:
        source = inference.reduce_source(result, self.axis)
        return None if source is None or _splits_ctas(source, self.axis) else source


@dataclass(frozen=True, eq=False)
class Reshape(LayoutRule):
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
class Join(LayoutRule):
    half: Shape
    gives_any = False

    def result(self, source: Layout) -> Layout | None:
        return inference.join_result(source, self.half)

    def source(self, result: Layout) -> Layout | None:
        return inference.split_result(result, (*self.half, 2))

    def backward(self, layout: Layout, current: Placement) -> Placement | None:
        """Keeps the operands' layout where it can: the new dimension may lie at any register."""
        half = current.needs[0].layout
        if inference.splits_into(layout.linear_layout((*self.half, 2)), half.linear_layout(self.half)):
            return self.between(half, layout)
        return super().backward(layout, current)


@dataclass(frozen=True, eq=False)
class Split(LayoutRule):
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
        enough = inference.can_unpack(source, self.old)
        return inference.fp4_to_fp_result(source, self.old, self.axis) if enough else None

    def source(self, result: Layout) -> Layout | None:
        found = inference.fp4_to_fp_source(result, self.new, self.axis)
        return found if found is not None and inference.can_unpack(found, self.old) else None


def are_consecutive(layout: Layout, shape: Shape, axis: int, registers: int) -> bool:
    """Whether each so many registers hold consecutive elements along `axis`."""
    held, bits = layout.linear_layout(shape), registers.bit_length() - 1
    steps = tuple(held.stride(axis) << bit for bit in range(bits))
    return shape[axis] >= registers and held.register[:bits] == steps


@dataclass(frozen=True, eq=False)
class Scale(LayoutRule):
    """One instruction converts 4 registers of fp8 with the first one's scale."""

    shape: Shape
    axis: int
    registers: ClassVar[int] = 4
    gives_any = False

    def allows(self, layout: Layout) -> bool:
        return super().allows(layout) and are_consecutive(layout, self.shape, self.axis, self.registers)


class ScaledUnpack(Unpack):
    """The second input has the result's layout.

    One instruction converts 8 registers with the first one's scale, so they must lie in one block of 32.
    """

    fit = Fit.EXACT

    def _shares_scales(self, result: Layout) -> bool:
        layout = result.linear_layout(self.new)
        steps = {layout.stride(self.axis) << bit for bit in range(5) if 1 << bit < self.new[self.axis]}
        return len(steps.intersection(layout.register[:3])) == 3

    def result(self, source: Layout) -> Layout | None:
        found = super().result(source)
        return found if found is not None and self._shares_scales(found) else None

    def source(self, result: Layout) -> Layout | None:
        return super().source(result) if self._shares_scales(result) else None

    def forward(self, port: int, layout: Layout, current: Placement) -> Placement | None:
        return self.backward(layout, current) if port else super().forward(port, layout, current)

    def between(self, source: Layout, result: Layout) -> Placement:
        return placement((need(source, self.fit), need(result, self.fit)), (result,))


class ConsecutiveUnpack(ScaledUnpack):
    def _shares_scales(self, result: Layout) -> bool:
        return are_consecutive(result, self.new, self.axis, 8)


class Gather(LayoutRule):
    """The indices and the result share a layout; the source may have any."""

    takes_generic = takes_dot_operands = gives_any = False

    def forward(self, port: int, layout: Layout, current: Placement) -> Placement | None:
        return self.backward(layout, current) if port else None

    def backward(self, layout: Layout, current: Placement) -> Placement | None:
        return self.as_given([current.needs[0].layout, layout], (layout,)) if self.allows(layout) else None

    def as_given(self, sources: list[Layout], results: tuple[Layout, ...]) -> Placement:
        return placement((need(sources[0], Fit.ANY), need(sources[1], Fit.EXACT)), results)


class Histogram(LayoutRule):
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
