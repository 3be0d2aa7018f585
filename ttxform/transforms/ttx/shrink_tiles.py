"""Cuts off the part of a tile that no store can reach.

When Triton specializes a size to 1, a kernel that tiles it by 16 still computes 16 columns and masks 15.
"""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dimensions import DimensionGroup, DimensionGroups
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.types import dims_of
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.resize import group_ranges, resize
from ttxform.transforms.ttx.tiles import conjuncts, edge_of

_MAX_TRIALS = 32
"""Each runs the range analysis, which in a kernel of any length would take quadratic time."""


def _extents(ops: list[Operation]) -> dict[SSAValue, frozenset[int]]:
    """For each mask, the constant bounds that leave out half of a dimension, as the next powers of two."""
    found: dict[SSAValue, frozenset[int]] = {}
    for op in ops:
        for mask in op.results:
            if inherited := [found[part] for part in conjuncts(mask) if part in found]:
                found[mask] = frozenset[int]().union(*inherited)
            elif (edge := edge_of(mask)) and (bound := arith.constant_int(edge.above)) is not None:
                count = bound + edge.slack
                if 0 < 2 * count <= max(dims_of(mask.type), default=1):
                    found[mask] = frozenset([1 << (count - 1).bit_length()])
    return found


def _is_idle_from(start: int, group: DimensionGroup, function: tt.FuncOp, effects: list[Operation]) -> bool:
    beyond: dict[SSAValue, Interval] = {
        op.result: Interval(op.start + start, op.end - 1) for op in group_ranges(group)
    }
    ranges = RangeAnalysis(function, trust_indices=True, given=beyond)
    for op in effects:
        if count := max(len(group.dims_in(operand)) for operand in op.operands):
            mask = op.access_mask if isinstance(op, tt.PointerAccessOp) else None
            if count > 1 or mask is None or ranges.truth(mask, op) is not False:
                return False
    return True


def _shrink(function: tt.FuncOp) -> bool:
    ops = nested_ops(function)
    extents = _extents(ops)
    masks = {op: op.mask for op in ops if isinstance(op, tt.StoreOp) and op.mask is not None}
    stores = [(op, extents[mask]) for op, mask in masks.items() if mask in extents]
    if not stores or any(getattr(op.ptr.type, "encoding", None) for op, _ in stores):
        return False
    groups, tried, changed = DimensionGroups(function), set(), False
    effects = [op for op in ops if op.operands and not op.regions and effects_of(op) & Effect.WRITES]
    for store, limits in stores:
        for dim in range(len(dims_of(store.ptr.type))):
            group = groups[store.ptr, dim]
            for extent in sorted(limits):
                if group.mixed or extent >= group.extent or (group, extent) in tried:
                    continue
                if len(tried) == _MAX_TRIALS:
                    return changed
                tried.add((group, extent))
                illegal = "" if _is_idle_from(extent, group, function, effects) else "the rest may be written"
                sizes, saved = {"extent": (extent, ())}, 1 - extent / group.extent
                if choose("shrink-tiles", store, sizes, illegal=illegal, saved_elements=saved):
                    resize(group, extent)
                    changed = True
    return changed


@dataclass(frozen=True)
class ShrinkTiles(Pass):
    """Shortens a dimension of a tile if every store masks its end off."""

    name = "ttx-shrink-tiles"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            if _shrink(function):
                apply_patterns(function)
